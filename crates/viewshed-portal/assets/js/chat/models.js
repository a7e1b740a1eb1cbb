// Testing a registered model, and the audience and the JSON in its form.

import { api, messageOf } from "../api.js";
import { causeInWords } from "../causes.js";
import { boxFor } from "../checklist.js";
import { fill, find, h, notice, on } from "../dom.js";
import { listBox } from "../forms/fields.js";
import { perform } from "../forms.js";
import { hasString, t } from "../strings.js";

/** @typedef {{ok: boolean, streamed: boolean, error: string | null, trouble: string | null}} Check */

/**
 * @param {"answer" | "call"} kind
 * @param {Check} check
 */
function outcome(kind, { ok, streamed, error, trouble }) {
  const said = (/** @type {string} */ key) => h("p", {}, t(`model-test-${key}`));
  if (ok) return notice("accent", said(kind === "answer" && !streamed ? "whole" : kind));
  const isAboutTools = kind === "call" && (trouble === "refused" || trouble === "no_answer");
  const advice = isAboutTools ? "advice-tools" : `advice-${trouble}`;
  return notice(
    "danger",
    h("p", {}, h("strong", {}, t(`model-test-${kind}-failed`)), " ", causeInWords(error ?? "")),
    hasString(`model-test-${advice}`) && said(advice),
  );
}

/** @param {HTMLElement} button */
async function test(button) {
  const result = find("[role=status]", HTMLElement, button.closest("li") ?? document);
  fill(result, h("p", { class: "muted" }, t("model-testing"))).hidden = false;
  try {
    const { answer, tool_call } = await api("POST", `/v1/models/${button.dataset.testModel}/test`);
    fill(result, outcome("answer", answer), tool_call && outcome("call", tool_call));
  } catch (error) {
    fill(result, notice("danger", messageOf(error)));
  }
}

on("click", "[data-test-model]", (button) => perform(button, () => test(button)));

/** @param {string} text */
function isObject(text) {
  try {
    return JSON.parse(text)?.constructor === Object;
  } catch {
    return false;
  }
}

// Judged at each press of Save, since closing a dialog puts its text back without an event.
on("click", "dialog .primary", (button) => {
  for (const area of button.closest("form")?.querySelectorAll("textarea") ?? []) {
    const isSound = area.value.trim() === "" || isObject(area.value);
    area.setCustomValidity(isSound ? "" : t("model-json-invalid"));
    if (!isSound) area.closest("details")?.setAttribute("open", "");
  }
});

on("change", "[name=everyone]", (everyone) => {
  const allowed = everyone.closest("[data-audience]")?.querySelector("[data-rules]");
  allowed?.toggleAttribute("hidden", everyone.matches(":checked"));
  // Text in a picker that is out of sight would stop the form, with nothing to show why.
  const picker = allowed?.querySelector("name-picker");
  if (picker) Object.assign(picker, { choice: { value: "", text: "" } });
});

on("pick", "[data-rules]", (rules, event) => {
  const named = /** @type {CustomEvent} */ (event).detail;
  if (!named) return;
  const target = JSON.stringify({ [named.kind]: named.id });
  if (!boxFor(rules, target)) rules.append(listBox(rules.dataset.rules ?? "", target, named.name));
  const box = boxFor(rules, target);
  if (box) box.checked = true;
});
