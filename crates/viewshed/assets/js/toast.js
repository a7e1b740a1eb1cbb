// Short confirmations at the foot of the page.

import { h, icon } from "./dom.js";

const CARRIED = "viewshed-toast";

/**
 * @param {string} text
 * @param {"danger"} [tone]
 */
export function toast(text, tone) {
  const element = h(
    "div",
    { class: `toast ${tone ?? ""}`, popover: "manual" },
    icon(tone ? "warning" : "check"),
    text,
  );
  document.getElementById("toasts")?.replaceChildren(element);
  // As a popover it shows above an open dialog too.
  element.showPopover();
  setTimeout(() => element.remove(), tone ? 12_000 : 5_000);
}

/**
 * Goes to another page, and shows `text` there.
 * @param {string} url
 * @param {string} [text]
 */
export function go(url, text) {
  if (text) sessionStorage.setItem(CARRIED, text);
  if (url === location.pathname + location.search) location.reload();
  else location.assign(url);
}

const carried = sessionStorage.getItem(CARRIED);
sessionStorage.removeItem(CARRIED);
if (carried) toast(carried);
