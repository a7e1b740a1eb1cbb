// An allow rule's end, in the sharing sheet.

import { h, icon } from "../dom.js";
import { t } from "../strings.js";
import { endOfDay, lastDay } from "../time.js";
import { endOf } from "./draft.js";

const SUGGESTED_MS = 30 * 86_400_000;

/**
 * A button that gives a rule an end or takes it away, and the field for its last day.
 * @param {import("./draft.js").Rule} rule Changed in place.
 * @param {() => void} changed
 */
export function endControls(rule, changed) {
  const draw = () => {
    toggle.ariaPressed = String(Boolean(rule.until));
    field.hidden = !rule.until;
    day.value = rule.until ? lastDay(endOf(rule)) : "";
  };
  const day = h("input", {
    type: "date",
    min: lastDay(Date.now()),
    max: "9998-12-31",
    "aria-label": t("ends-last-day-for", { name: rule.name }),
    oninput: () => {
      // A half-typed day must not mean "for ever".
      if (!day.value || day.validity.rangeOverflow) return;
      rule.until = endOfDay(day.value);
      changed();
    },
    onblur: draw,
  });
  const field = h("label", { class: "rule-end" }, t("ends-last-day"), day);
  const label = t("ends-toggle", { name: rule.name });
  const onclick = () => {
    rule.until = rule.until ? undefined : endOfDay(lastDay(Date.now() + SUGGESTED_MS));
    draw();
    if (rule.until) day.focus();
    changed();
  };
  const toggle = h(
    "button",
    { class: "button quiet small square", "aria-label": label, title: label, onclick },
    icon("clock"),
  );
  draw();
  return { toggle, field };
}
