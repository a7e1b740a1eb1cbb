// What a save would do.

import { h, icon, notice } from "../dom.js";
import { t } from "../strings.js";

/**
 * @typedef {{total: number, items: {name: string}[]}} People
 * @typedef {{code: string, group?: {name: string}, resource?: {name: string}, count?: number | null}} Warning
 */

const NAMES_SHOWN = 4;

/**
 * The first few of `total` names, and how many more there are.
 * @param {{name: string}[]} items
 * @param {number} total
 */
export function someNames(items, total, message = "names-and-more") {
  const shown = items.slice(0, NAMES_SHOWN).map(({ name }) => name);
  return t(message, { names: shown.join(", "), count: total - shown.length });
}

/**
 * @param {"gain" | "lose"} direction
 * @param {People} people
 */
function line(direction, { total, items }) {
  if (total === 0) return null;
  return h(
    "div",
    { class: `impact-line ${direction}` },
    icon(direction === "gain" ? "plus" : "minus"),
    h(
      "div",
      { class: "grow" },
      h("strong", {}, t(`impact-${direction}`, { count: total })),
      h("small", {}, someNames(items, total, "impact-names")),
    ),
  );
}

/** @param {Warning} warning */
function warningText({ code, group, resource, count }) {
  const key = resource && count == null ? `${code}_some` : code;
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
