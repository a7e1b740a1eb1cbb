// The sharing sheet's header and footer, and what it shows in place of the editor or the preview.

import { messageOf } from "../api.js";
import { h, icon, notice } from "../dom.js";
import { t } from "../strings.js";

/**
 * @param {{name: string, type: string}} resource
 * @param {Record<"badge" | "body" | "impact" | "save", HTMLElement>} parts
 * @param {() => unknown} onclick Leaves the sheet.
 */
export function frame({ name, type }, { badge, body, impact, save }, onclick) {
  const header = h(
    "div",
    { class: "dialog-header" },
    h("span", { class: "tile", "data-tint": type }, icon(type)),
    h("h2", { id: "sheet-title", class: "grow" }, t("sheet-title", { name })),
    badge,
    h("button", { class: "button quiet square", "aria-label": t("close"), onclick }, icon("close")),
  );
  const cancel = h("button", { class: "button", onclick }, t("cancel"));
  return [header, body, h("div", { class: "dialog-footer" }, impact, cancel, save)];
}

export function reading() {
  const spinner = h("span", { class: "spinner" });
  return h("p", { class: "sheet-status", role: "status" }, spinner, t("sheet-reading"));
}

/**
 * @param {unknown} error
 * @param {() => unknown} [onclick] Tries again.
 * @param {string} [title]
 */
export function failure(error, onclick, title) {
  return notice(
    "danger",
    title && h("strong", {}, title),
    h("p", {}, messageOf(error)),
    onclick && h("button", { class: "button small retry", onclick }, icon("refresh"), t("retry")),
  );
}
