// The body of the sharing sheet: the three levels and the two lists.

import { fill, h, icon, identity } from "../dom.js";
import { targetPicker } from "../picker.js";
import { t } from "../strings.js";
import { LEVEL_ICONS, levelName } from "./badge.js";
import { ruleFor, ruleName } from "./draft.js";
import { endControls } from "./end.js";

/**
 * @typedef {import("./draft.js").Rule} Rule
 * @typedef {import("./draft.js").Level} Level
 * @typedef {import("./draft.js").Effect} Effect
 * @typedef {object} Editing
 * @property {import("./draft.js").Saved} saved
 * @property {import("./draft.js").Draft} draft Changed in place.
 * @property {{publish: boolean, push: boolean, liftDenies: boolean}} may
 * @property {boolean} shelvable Whether a share can be put on people's shelves.
 * @property {() => void} changed
 */

/** @type {Level[]} */
const LEVELS = ["everyone", "restricted", "private"];
const RULES_SHOWN = 20;

/** @param {Editing} editing */
export function editor(editing) {
  const allow = ruleList(editing, "allow");
  const showAllow = () => allow.toggleAttribute("hidden", editing.draft.level !== "restricted");
  showAllow();
  const levels = h(
    "fieldset",
    { onchange: showAllow },
    h("legend", { class: "visually-hidden" }, t("visibility")),
    h(
      "div",
      { class: "choices" },
      LEVELS.map((level) => levelChoice(editing, level)),
    ),
  );
  return [levels, h("div", { class: "sheet-lists" }, allow, ruleList(editing, "deny"))];
}

/**
 * Marks the people under "Can use it" who could not, all the same.
 * @param {Element} body
 * @param {{id: string, step: string}[]} blocked
 */
export function markBlocked(body, blocked) {
  const steps = new Map(blocked.map(({ id, step }) => [id, step]));
  for (const row of body.querySelectorAll("[data-effect=allow] [data-listed-person]")) {
    const step = steps.get(row.getAttribute("data-listed-person") ?? "");
    row.querySelector(".blocked")?.remove();
    if (!step) continue;
    const mark = h("small", { class: "blocked" }, icon("hidden"), t(`sheet-blocked-${step}`));
    row.querySelector(".name")?.parentElement?.append(mark);
  }
}

/**
 * @param {Editing} editing
 * @param {Level} level
 */
function levelChoice({ saved, draft, may, changed }, level) {
  const barred = {
    everyone: !may.publish && saved.level !== "everyone",
    restricted: false,
    private: !saved.owner,
  }[level];
  const id = `level-${level}`;
  const radio = h("input", {
    type: "radio",
    name: "level",
    checked: draft.level === level,
    disabled: barred,
    "aria-labelledby": id,
    "aria-describedby": `${id}-hint`,
    onchange: () => {
      draft.level = level;
      changed();
    },
  });
  return h(
    "label",
    { class: "choice" },
    radio,
    h("strong", { id }, icon(LEVEL_ICONS[level]), levelName(level, saved.owner)),
    h("span", { id: `${id}-hint`, class: "hint" }, t(`${id}-${barred ? "barred" : "hint"}`)),
  );
}

/**
 * @param {Editing} editing
 * @param {Effect} effect
 */
function ruleList(editing, effect) {
  const { draft, saved, may } = editing;
  const rows = h("ul", { class: "rows plain" });
  const coming = effect === "deny" ? comingRules(saved) : [];
  let folded = draft[effect].length > RULES_SHOWN;
  const onclick = () => {
    folded = false;
    draw();
    editing.changed();
    picker.focus();
  };
  const draw = () => {
    const { owner } = saved;
    const all = draft[effect];
    // What this person has just added is never folded away.
    const shown = all.filter((rule, index) => !folded || index < RULES_SHOWN || rule.detail);
    const more = t("sheet-show-all", { count: all.length });
    fill(
      rows,
      effect === "allow" &&
        owner &&
        h("li", { "data-listed-person": owner.id }, identity("person", owner.name, t("owner"))),
      coming.map((rule) => ruleRow(editing, effect, rule)),
      shown.map((rule) => ruleRow(editing, effect, rule, remove)),
      shown.length < all.length &&
        h("li", {}, h("button", { class: "button small", onclick }, more)),
    );
    rows.hidden = rows.childElementCount === 0;
  };
  const update = (/** @type {Rule[]} */ rules) => {
    draft[effect] = rules;
    draw();
    editing.changed();
  };
  const remove = (/** @type {Rule} */ rule) => {
    update(draft[effect].filter((other) => other !== rule));
    picker.focus();
  };
  const picker = targetPicker(t(`sheet-${effect}-add`), (named) => {
    const pushed = effect === "allow" && may.push;
    update([...draft[effect], { pushed, ...ruleFor(saved[effect], named), ...named }]);
  });
  picker.exclude = (named) => Boolean(ruleFor([...coming, ...draft[effect]], named));
  draw();
  const hint = [
    t(`sheet-${effect}-hint`),
    effect === "deny" && !may.liftDenies && t("sheet-deny-lasting"),
  ];
  return h(
    "section",
    { class: "stack tight", "data-effect": effect, "aria-labelledby": `sheet-${effect}` },
    h(
      "div",
      {},
      h(
        "h3",
        { id: `sheet-${effect}` },
        icon(effect === "allow" ? "eye" : "hidden"),
        t(`sheet-${effect}`),
      ),
      h("p", { class: "hint" }, hint.filter(Boolean).join(" ")),
    ),
    picker,
    rows,
  );
}

/**
 * The deny rules that the server adds once the resource is shared.
 * @param {Editing["saved"]} saved
 */
function comingRules({ standing, deny }) {
  const rules = standing.map((terms) => terms.deny);
  return rules.filter((rule) => ruleFor(rules, rule) === rule && !ruleFor(deny, rule));
}

/**
 * Which standing deny a rule is from, if any.
 * @param {Editing["saved"]} saved
 * @param {Rule} rule
 */
function origin({ standing }, rule) {
  const terms = standing.find(({ deny }) => ruleFor([deny], rule));
  if (!terms) return rule.standing && t("standing-origin-earlier");
  if (!terms.owners) return t("standing-origin-all");
  return t("standing-origin", { name: ruleName(terms.owners) });
}

/**
 * @param {Editing} editing
 * @param {Effect} effect
 * @param {Rule} rule
 * @param {(rule: Rule) => void} [remove] Without it, the rule is locked for everyone.
 */
function ruleRow(editing, effect, rule, remove) {
  const { saved, may, shelvable } = editing;
  const locked = effect === "deny" && !may.liftDenies && ruleFor(saved.deny, rule);
  const notes = [
    effect === "deny" && origin(saved, rule),
    rule.deleted && t(`sheet-deleted-${rule.kind}`),
  ];
  const detail = notes.filter(Boolean).join(". ") || (rule.detail ?? t(`kind-${rule.kind}`));
  const end = effect === "allow" ? endControls(rule, editing.changed) : undefined;
  const label = t("sheet-remove", { name: ruleName(rule) });
  return h(
    "li",
    { "data-listed-person": rule.kind === "person" && rule.id },
    identity(rule.kind, rule.name, detail),
    effect === "allow" && shelvable && arrival(editing, rule),
    end?.toggle,
    locked || !remove
      ? h("span", { class: "badge" }, icon("lock"), t("sheet-locked"))
      : h(
          "button",
          { class: "button quiet small square", "aria-label": label, onclick: () => remove(rule) },
          icon("close"),
        ),
    end?.field,
  );
}

/**
 * Whether the share lands on people's shelves or waits under Offered.
 * @param {Editing} editing
 * @param {Rule} rule
 */
function arrival({ may, changed }, rule) {
  if (!may.push)
    return h("span", { class: "hint nowrap" }, t(rule.pushed ? "sheet-pushed" : "sheet-offered"));
  const onchange = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    rule.pushed = target.value === "pushed";
    changed();
  };
  return h(
    "select",
    { "aria-label": t("sheet-arrival", { name: rule.name }), onchange },
    h("option", { value: "offered" }, t("sheet-offered")),
    h("option", { value: "pushed", selected: Boolean(rule.pushed) }, t("sheet-pushed")),
  );
}
