// Modal dialogs. The browser keeps the focus inside them, and returns it afterwards.

import { h, icon, notice, on } from "./dom.js";
import { t } from "./strings.js";
import { toast } from "./toast.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * Shows a dialog and resolves, once it closes, to the `value` of the button that closed it.
 * @param {string} title
 * @param {Child[]} body
 * @param {Child[]} buttons
 * @returns {Promise<string>}
 */
export function showDialog(title, body, buttons) {
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h(
      "form",
      { method: "dialog" },
      h("div", { class: "dialog-header" }, h("h2", {}, title)),
      h("div", { class: "dialog-body" }, body),
      h("div", { class: "dialog-footer" }, buttons),
    ),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/**
 * Asks before something that cannot be taken back. `detail` says what will be lost.
 * @param {{title: string, detail?: string, action: string, danger?: boolean}} question
 */
export async function confirm({ title, detail, action, danger = true }) {
  const answer = await showDialog(
    title,
    [h("p", { class: "muted" }, detail)],
    [
      h("button", { class: "button", autofocus: true }, t("cancel")),
      h("button", { class: `button primary ${danger ? "danger" : ""}`, value: "yes" }, action),
    ],
  );
  return answer === "yes";
}

/**
 * Text in a box with a copy button, like the `copyable` macro.
 * @param {string} text
 */
export function copyable(text) {
  const button = {
    type: "button",
    class: "button quiet small square",
    "aria-label": t("copy"),
    "data-copy": true,
  };
  return h("div", { class: "copyable" }, h("pre", {}, text), h("button", button, icon("copy")));
}

/**
 * Shows values that the server will never show again.
 * @param {string} title
 * @param {[label: string, value: string][]} secrets
 */
export function showSecrets(title, secrets) {
  const fields = secrets.map(([label, value]) =>
    h("div", { class: "field" }, h("span", {}, label), copyable(value)),
  );
  return showDialog(
    title,
    [notice("warning", t("secret-once")), ...fields],
    [h("button", { class: "button primary" }, t("done"))],
  );
}

/**
 * Resolves to whether the text was copied.
 * @param {string} text
 * @param {Element} source Where the page shows it.
 */
export async function copyText(text, source) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // There is no clipboard on plain HTTP. The selection leaves one keystroke to do.
    getSelection()?.selectAllChildren(source);
    toast(t("copy-by-hand"), "danger");
    return false;
  }
  toast(t("copied"));
  return true;
}

on("click", "[data-copy]", async (button) => {
  const source =
    document.getElementById(button.dataset.copy ?? "") ?? button.previousElementSibling;
  if (!source || !(await copyText(source.textContent ?? "", source))) return;
  const check = icon("check");
  button.querySelector(".icon")?.replaceWith(check);
  setTimeout(() => check.replaceWith(icon("copy")), 1500);
});

on("click", "[data-open]", (button) => {
  const dialog = document.getElementById(button.dataset.open ?? "");
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
});

on("click", "[data-close]", (button) => button.closest("dialog")?.close());
