// Writing and sending a message. What was typed is kept until the server has it.

import { ApiError, api } from "../api.js";
import { find, on } from "../dom.js";
import { perform } from "../forms.js";
import { newKey, Once } from "../once.js";
import { mountPrompts } from "./prompts.js";

/** @typedef {import("./thread.js").Thread} Thread */

const TOUCH = matchMedia("(pointer: coarse)");

/** Asks for consent if the person has never answered, and resolves to whether they now have. */
async function consented() {
  const dialog = document.querySelector("dialog#consent[data-unanswered]");
  if (!(dialog instanceof HTMLDialogElement)) return true;
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return !dialog.hasAttribute("data-unanswered");
}

on("done", "dialog#consent", (dialog) => {
  dialog.removeAttribute("data-unanswered");
});

/**
 * @param {HTMLFormElement} form
 * @param {Thread} [thread] Missing until the first message makes the conversation.
 */
export function mountComposer(form, thread) {
  const field = find("textarea", HTMLTextAreaElement, form);
  const unsent = `viewshed-unsent ${document.body.dataset.person} ${thread?.id ?? form.dataset.agent}`;
  let conversation = thread?.id;
  const starting = new Once();
  // Sending the same text again after a lost answer reuses the key, so it arrives only once.
  let attempt = { text: "", key: "" };

  const resize = () => {
    field.style.height = "auto";
    field.style.height = `${field.scrollHeight}px`;
  };
  const edited = () => {
    if (field.value) sessionStorage.setItem(unsent, field.value);
    else sessionStorage.removeItem(unsent);
    if (thread) thread.keepingPlace(resize);
    else resize();
  };

  /** @param {string} text */
  const post = async (text) => {
    if (attempt.text !== text) attempt = { text, key: newKey() };
    const { agent } = form.dataset;
    conversation ??= (await starting.send("POST", "/v1/conversations", { agent })).answer.id;
    const path = `/v1/conversations/${conversation}`;
    try {
      await api(
        "POST",
        `${path}/messages`,
        { text },
        { headers: { "Idempotency-Key": attempt.key } },
      );
    } catch (error) {
      // A refused first message must not leave an empty conversation behind.
      if (!thread && error instanceof ApiError && error.status >= 400 && error.status < 500) {
        conversation = undefined;
        await api("DELETE", path).catch(() => {});
      }
      throw error;
    }
    attempt = { text: "", key: "" };
    thread?.scrollToEnd();
    thread?.redraw();
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = field.value;
    if (!typed.trim()) return;
    perform(form, async () => {
      if (!(await consented())) return;
      await post(typed.trim());
      // They may have gone on typing meanwhile.
      if (field.value.startsWith(typed)) field.value = field.value.slice(typed.length);
      edited();
      if (!thread) location.replace(`/chat/${conversation}`);
      else if (!TOUCH.matches) field.focus();
    });
  });

  on("click", "[data-resend]", (button) => {
    const text = document
      .getElementById(button.dataset.resend ?? "")
      ?.querySelector(".bubble")?.textContent;
    if (text) perform(button, async () => (await consented()) && post(text));
  });

  // First, so that its keys come before the Enter that sends.
  mountPrompts(form, field);
  field.addEventListener("input", edited);
  field.addEventListener("keydown", (event) => {
    // Enter also ends a word in an input method, as in Vietnamese; Safari marks that with 229 alone.
    const composing = event.isComposing || event.keyCode === 229;
    const newLine = event.shiftKey || (TOUCH.matches && !event.ctrlKey && !event.metaKey);
    if (event.key !== "Enter" || composing || newLine || event.defaultPrevented) return;
    event.preventDefault();
    form.requestSubmit();
  });

  field.value ||= sessionStorage.getItem(unsent) ?? "";
  edited();
  if (!TOUCH.matches && !location.hash) field.focus();
}
