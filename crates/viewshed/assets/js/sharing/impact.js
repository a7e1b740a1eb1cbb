// What a save would do, and what somebody else's save did.

import { h, icon, notice } from "../dom.js";
import { t } from "../strings.js";
import { levelName } from "./badge.js";
import { changes } from "./draft.js";

/**
 * @typedef {import("./draft.js").Saved} Saved
 * @typedef {{total: number, items: {name: string}[]}} People
 * @typedef {{code: string, group?: {name: string}, resource?: {name: string}, count?: number | null}} Warning
 */

const NAMES_SHOWN = 4;

/**
 * @param {"gain" | "lose"} direction
 * @param {People} people
 */
function line(direction, { total, items }) {
  if (total === 0) return null;
  const shown = items.slice(0, NAMES_SHOWN).map((person) => person.name);
  const count = total - shown.length;
  const names = t("impact-names", { names: shown.join(", "), count });
  return h(
    "div",
    { class: `impact-line ${direction}` },
    icon(direction === "gain" ? "plus" : "minus"),
    h(
      "div",
      { class: "grow" },
      h("strong", {}, t(`impact-${direction}`, { count: total })),
      h("small", {}, names),
    ),
  );
}

/** @param {Warning} warning */
function warningText({ code, group, resource, count }) {
  const key = code === "binding_hidden" && count == null ? "binding_hidden_some" : code;
  return t(`warning-${key}`, { name: (group ?? resource)?.name ?? "", count: count ?? 0 });
}

/** @param {{gain: People, lose: People, warnings: Warning[]}} preview */
export function impact({ gain, lose, warnings }) {
  const same = gain.total + lose.total === 0;
  return [
    same
      ? h("p", { class: "muted" }, t("impact-none"))
      : h("div", { class: "columns" }, line("gain", gain), line("lose", lose)),
    ...warnings.map((warning) => notice("warning", warningText(warning))),
  ];
}

/**
 * @param {Saved} before
 * @param {Saved} after
 */
export function conflictNotice(before, after) {
  const lines = changes(before, after).map((change) => {
    if (change.type === "level")
      return t("conflict-level", { level: levelName(change.level, after.owner) });
    return t(`conflict-${change.effect}-${change.type}`, { name: change.rule.name });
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
    h("p", {}, t("conflict-kept")),
  );
  element.tabIndex = -1;
  element.role = "alert";
  return element;
}
