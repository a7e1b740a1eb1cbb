// Short confirmations at the foot of the page, and leaving for another page with one.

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

/** How often this page has begun to go to another, and how often the person was asked first. */
export const departures = { begun: 0, questioned: 0 };

/** @type {(() => boolean)[]} */
const reasonsToStay = [];

/**
 * Has the browser ask before the page is left, whenever `isUnfinished` says so.
 * @param {() => boolean} isUnfinished
 */
export function guardLeaving(isUnfinished) {
  reasonsToStay.push(isUnfinished);
}

const hasReasonToStay = () => reasonsToStay.some((isUnfinished) => isUnfinished());

addEventListener("beforeunload", (event) => {
  if (hasReasonToStay()) event.preventDefault();
});

// A page that was left because of a save shows the state before it.
addEventListener("pageshow", (event) => {
  if (event.persisted && departures.begun > 0) location.reload();
});

/**
 * Goes to another page, and shows `text` there.
 * @param {string} url
 * @param {string} [text]
 */
export function go(url, text) {
  departures.begun += 1;
  if (hasReasonToStay()) departures.questioned += 1;
  if (text) sessionStorage.setItem(CARRIED, text);
  if (url === location.pathname + location.search) location.reload();
  else location.assign(url);
}

const carried = sessionStorage.getItem(CARRIED);
sessionStorage.removeItem(CARRIED);
if (carried) toast(carried);
