// One action at a time: what a form or a button does while its request is on the way.

import { messageOf } from "../api.js";
import { notice } from "../dom.js";
import { departures, toast } from "../toast.js";

const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_PIXELS = 8;

/**
 * The button that sends a form. Anything else stands for itself.
 * @param {HTMLElement} source
 * @returns {HTMLElement}
 */
export const senderOf = (source) => source.querySelector("button:not([type=button])") ?? source;

/**
 * Shows a refusal in a form, above its buttons, or clears it.
 * @param {HTMLElement} form
 * @param {string | HTMLElement} [message]
 */
export function showError(form, message) {
  form.querySelector(".form-error")?.remove();
  if (!message) return;
  const error = typeof message === "string" ? notice("danger", message) : message;
  error.classList.add("form-error");
  const body = form.querySelector(".dialog-body");
  if (body) body.append(error);
  else form.insertBefore(error, form.lastElementChild);
  error.scrollIntoView({ block: "nearest" });
}

/**
 * Runs `task` for a form or button: once at a time, showing that it is busy and any refusal.
 * @param {HTMLElement} source
 * @param {() => Promise<unknown>} task
 */
export async function perform(source, task) {
  const isForm = source instanceof HTMLFormElement;
  const button = senderOf(source);
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  if (isForm) showError(source);
  const { begun, questioned } = departures;
  try {
    await task();
  } catch (error) {
    const isShown = source.isConnected && !source.closest("dialog:not([open])");
    if (isForm && isShown) showError(source, messageOf(error));
    else toast(messageOf(error), "danger");
  }
  // It stays busy until the next page arrives, unless the person was asked and may have stayed.
  if (departures.begun > begun && departures.questioned === questioned) source.inert = true;
  else button.removeAttribute("aria-busy");
}

/**
 * All that is within `scope`, apart from `control`.
 * @param {HTMLElement} control
 * @param {HTMLElement} scope
 * @returns {Element[]}
 */
function allBut(control, scope) {
  const parent = control.parentElement;
  if (control === scope || !parent) return [];
  return [...[...parent.children].filter((other) => other !== control), ...allBut(parent, scope)];
}

/**
 * Holds a form or dialog still while it is saved: an edit made meanwhile would be lost, and
 * cancelling could not stop the request.
 * @template Result
 * @param {HTMLElement} button Or the form, if it has none.
 * @param {() => Promise<Result>} task
 */
export async function holding(button, task) {
  const dialog = button.closest("dialog");
  const scope = dialog ?? button.closest("form") ?? button;
  const held = button === scope ? [...scope.children] : allBut(button, scope);
  const [focused, wasBusy] = [document.activeElement, button.ariaBusy];
  const stay = (/** @type {Event} */ event) => event.preventDefault();
  for (const element of held) element.setAttribute("inert", "");
  button.ariaBusy = "true";
  dialog?.setAttribute("closedby", "none");
  dialog?.addEventListener("cancel", stay);
  try {
    return await task();
  } finally {
    for (const element of held) element.removeAttribute("inert");
    button.ariaBusy = wasBusy;
    dialog?.removeAttribute("closedby");
    dialog?.removeEventListener("cancel", stay);
    if (document.activeElement === document.body && focused instanceof HTMLElement) focused.focus();
  }
}

/** @type {{button: Element, click: MouseEvent} | undefined} */
let lastAction;
let isFirstClick = true;

/**
 * By the time of a double click's second half, another button, or another page, may lie under the
 * pointer.
 * @param {MouseEvent} click
 * @param {Element | null} button
 */
function isSecondHalf(click, button) {
  if (click.detail > 1) return isFirstClick || lastAction !== undefined;
  if (!lastAction || click.detail === 0) return false;
  // Not every touch screen counts its taps.
  const { button: first, click: before } = lastAction;
  return (
    !first.isConnected &&
    button?.id !== first.id &&
    click.timeStamp - before.timeStamp < DOUBLE_CLICK_MS &&
    Math.hypot(click.x - before.x, click.y - before.y) < DOUBLE_CLICK_PIXELS
  );
}

addEventListener(
  "click",
  (click) => {
    const button = click.target instanceof Element ? click.target.closest("button") : null;
    if (isSecondHalf(click, button)) {
      click.preventDefault();
      click.stopImmediatePropagation();
      return;
    }
    isFirstClick = false;
    const acts = button?.matches("[data-api], :is(form, dialog) :not([type=button])");
    lastAction = button && acts ? { button, click } : undefined;
  },
  true,
);
