// What somebody else's save did, and the questions that it leaves.

import { h, notice } from "../dom.js";
import { t } from "../strings.js";
import { timeInWords } from "../time.js";
import { levelName } from "./badge.js";
import { changes, ruleName, settled } from "./draft.js";
import { someNames } from "./impact.js";

/**
 * @typedef {import("./draft.js").Saved} Saved
 * @typedef {import("./merge.js").Clash} Clash
 */

/**
 * @param {Saved} before
 * @param {Saved} after
 * @param {"kept" | "clash" | "chosen" | "nothing-left"} outcome What became of this person's edits.
 */
export function conflictNotice(before, after, outcome) {
  // Leaving Restricted drops the whole allow list, which the line about the level says already.
  const news = changes(before, after).filter(
    (change) => after.level === "restricted" || change.type === "level" || change.effect === "deny",
  );
  const lines = news.map((change) => {
    if (change.type === "level")
      return t("conflict-level", { level: levelName(change.level, after.owner) });
    return t(`conflict-${change.effect}-${change.type}`, { name: ruleName(change.rule) });
  });
  if (before.owner?.id !== after.owner?.id) {
    lines.push(t("conflict-owner", { name: after.owner?.name ?? t("no-owner") }));
  }
  const element = notice(
    "warning",
    h("strong", {}, t("conflict-title")),
    lines.length > 0 &&
      h(
        "ul",
        {},
        lines.map((text) => h("li", {}, text)),
      ),
    h("p", {}, t(`conflict-${outcome}`)),
  );
  element.tabIndex = -1;
  element.role = "alert";
  return element;
}

/**
 * @param {Clash} clash
 * @param {"theirs" | "mine"} side
 * @param {Saved["owner"]} owner
 */
function describe(clash, side, owner) {
  if (clash.about === "rule") {
    const rule = clash[side];
    if (!rule) return t("clash-unlisted");
    const arrival = t(rule.pushed ? "sheet-pushed" : "sheet-offered");
    return rule.until ? `${arrival} · ${t("ends-at", { time: timeInWords(rule.until) })}` : arrival;
  }
  const { level, allow } = settled(clash[side]);
  const name = levelName(level, owner);
  return allow.length ? `${name}: ${someNames(allow, allow.length)}` : name;
}

/**
 * @param {Clash} clash
 * @param {Saved["owner"]} owner
 * @param {(side: "theirs" | "mine") => void} answer
 */
export function clashQuestion(clash, owner, answer) {
  const option = (/** @type {"theirs" | "mine"} */ side) =>
    h(
      "button",
      { class: "choice", onclick: () => answer(side) },
      h("strong", {}, t(`clash-${side}`)),
      h("span", { class: "hint" }, describe(clash, side, owner)),
    );
  const question =
    clash.about === "rule" ? t("clash-rule", { name: clash.target.name }) : t("clash-level");
  return h(
    "fieldset",
    { class: "clash" },
    h("legend", {}, question),
    h("div", { class: "choices" }, option("theirs"), option("mine")),
  );
}
