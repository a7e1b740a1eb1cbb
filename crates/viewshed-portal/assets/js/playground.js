// The playground. It only draws: every answer comes from the server's own decision.
//
// The page's form holds the case: a `person`, an `org_wide` switch, and a switch for each rule,
// named `allow` or `deny`, with its target in `data-kind` and `value`. A resource's also has the
// `version` of its rules, by which the server notices that they have changed since.

import { ApiError, api, messageOf } from "./api.js";
import { fill, find, h, icon, identity, latest, notice } from "./dom.js";
import { refresh } from "./regions.js";
import { readRule, ruleName } from "./sharing/draft.js";
import { t } from "./strings.js";

/** @typedef {{visible: boolean, step: string, rules: Record<string, any>[]}} Answer */

const form = find(".playground", HTMLFormElement);
const verdict = find(".verdict", HTMLElement);
const steps = [...form.querySelectorAll("li")].filter((item) => item.dataset.step);

/** @param {string} selector */
const inputs = (selector) =>
  [...form.querySelectorAll("input")].filter((input) => input.matches(selector));

function readCase() {
  const rules = (/** @type {string} */ effect) =>
    inputs(`[name=${effect}]:checked`).map((input) => ({
      [input.dataset.kind ?? ""]: input.value,
    }));
  const level = inputs("[name=org_wide]")[0].checked ? "everyone" : "restricted";
  const exists = inputs("[name=exists]")[0]?.checked;
  const person = new FormData(form).get("person");
  const version = inputs("[name=version]").map((input) => Number(input.value))[0];
  return { person, level, allow: rules("allow"), deny: rules("deny"), exists, version };
}

function personName() {
  return (
    inputs("[name=person]:checked")[0]?.dataset.name ?? inputs(".who [role=combobox]")[0].value
  );
}

/** @param {Answer | null} answer */
function drawSteps(answer) {
  const answered = steps.findIndex((step) => step.dataset.step === answer?.step);
  const rules = (answer?.rules ?? []).map(readRule);
  steps.forEach((step, index) => {
    const state = !answer
      ? "idle"
      : index < answered
        ? "passed"
        : index > answered
          ? "skipped"
          : "answered";
    const outcome = state === "answered" ? (answer?.visible ? "visible" : "hidden") : state;
    step.dataset.state = state;
    step.style.setProperty("--order", String(index));
    find(".step-outcome", HTMLElement, step).textContent = answer && t(`outcome-${outcome}`);
    const matched = state === "answered" ? rules : [];
    const badges = matched.map((rule) =>
      h("span", { class: "badge" }, icon(rule.kind), ruleName(rule)),
    );
    fill(find(".step-rules", HTMLElement, step), badges).hidden = badges.length === 0;
    for (const animation of step.getAnimations()) animation.currentTime = 0;
  });
  for (const input of inputs(".switch")) {
    const named = rules.some((rule) => rule.kind === input.dataset.kind && rule.id === input.value);
    const matched = input.name === answer?.step && (named || !input.dataset.kind);
    input.closest("li")?.classList.toggle("matched", matched);
  }
}

/**
 * @param {Answer | null} answer
 * @param {string} symbol
 * @param {string} title
 * @param {string} detail
 */
function draw(answer, symbol, title, detail) {
  form.dataset.visible = String(answer?.visible);
  fill(verdict, icon(symbol), h("div", { class: "grow" }, h("strong", {}, title), detail));
  drawSteps(answer);
}

const run = latest(async (signal) => {
  const question = readCase();
  if (!question.person)
    return draw(null, "person", t("playground-pick"), t("playground-pick-hint"));
  const name = personName();
  try {
    /** @type {Answer} */
    const answer = await api("POST", form.dataset.answer ?? "", question, { signal });
    const title = t(answer.visible ? "playground-visible" : "playground-hidden", { name });
    draw(answer, answer.visible ? "eye" : "hidden", title, t(`why-${answer.step}`));
  } catch (error) {
    if (signal.aborted) return;
    draw(null, "warning", t("playground-failed"), messageOf(error));
    if (error instanceof ApiError && error.code === "version_conflict") await catchUp();
  }
});

/** Reads the rules that somebody else saved, and puts this person's trials back on top of them. */
async function catchUp() {
  const trials = inputs(".switch").filter((input) => input.checked !== input.defaultChecked);
  const { version } = readCase();
  await refresh();
  if (readCase().version === version) return;
  for (const { name: effect, value: id, checked, dataset, labels } of trials) {
    const { kind } = dataset;
    if (kind && checked) {
      const name = labels?.[0]?.querySelector(".name")?.textContent ?? id;
      tryRule(effect, /** @type {import("./names.js").Named} */ ({ kind, id, name }));
    }
    const input = switchFor(effect, kind, id);
    if (input) input.checked = checked;
  }
  const news = notice(
    "accent",
    t(trials.length ? "playground-changed-kept" : "playground-changed"),
  );
  news.role = "status";
  find("#rules", HTMLElement, form).prepend(news);
  changed();
}

/**
 * @param {string} name
 * @param {string | undefined} kind
 * @param {string} id
 */
function switchFor(name, kind, id) {
  return inputs(`[name=${name}]`).find(
    (input) => input.dataset.kind === kind && input.value === id,
  );
}

/**
 * Adds a rule to try, or switches it on if it is listed already.
 * @param {string} effect
 * @param {import("./names.js").Named} target
 */
function tryRule(effect, { kind, id, name }) {
  let input = switchFor(effect, kind, id);
  if (!input) {
    input = h("input", {
      type: "checkbox",
      role: "switch",
      class: "switch",
      name: effect,
      value: id,
      "data-kind": kind,
    });
    const label = h(
      "label",
      { class: "cluster grow" },
      identity(kind, name, t("playground-trial")),
      input,
    );
    find(`[data-effect=${effect}] .rows`, HTMLElement, form).append(
      h("li", { "data-trial": true }, label),
    );
  }
  input.checked = true;
}

function changed() {
  const altered = inputs(".switch").some((input) => input.checked !== input.defaultChecked);
  find("[type=reset]", HTMLElement, form).classList.toggle("unneeded", !altered);
  run();
}

form.addEventListener("pick", (event) => {
  const section = /** @type {Element} */ (event.target).closest("[data-effect]");
  const effect = section?.getAttribute("data-effect");
  if (effect) tryRule(effect, /** @type {CustomEvent} */ (event).detail);
  changed();
});

form.addEventListener("change", (event) => {
  if (!(/** @type {Element} */ (event.target).closest("name-picker"))) changed();
});

// Puts the rules back as saved, and keeps the person.
form.addEventListener(
  "reset",
  (event) => {
    event.preventDefault();
    for (const trial of form.querySelectorAll("[data-trial]")) trial.remove();
    for (const input of inputs(".switch")) input.checked = input.defaultChecked;
    changed();
  },
  true,
);

document.addEventListener("refreshed", changed);
// The answer on the screen may have aged while the person was elsewhere.
addEventListener("focus", () => run());
customElements.whenDefined("name-picker").then(changed);
