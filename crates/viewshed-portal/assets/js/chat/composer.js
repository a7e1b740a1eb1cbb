// Writing, sending and editing a message. What was typed is kept until the server has it.

import { ApiError, api } from "../api.js";
import { find, on } from "../dom.js";
import { perform, showError } from "../forms.js";
import { newKey, Once } from "../once.js";
import { unsent } from "../unsent.js";
import { mountAttachments } from "./attachments.js";
import { consented } from "./consent.js";
import { Destination } from "./destination.js";
import { mountPrompts } from "./prompts.js";

/**
 * @typedef {object} Typed
 * @property {string} text
 * @property {{id: string, aside: string}} [editing] The message that `text` is to replace, and what
 *   was in the box before.
 */

const OVERTAKEN = ["already_retried", "not_last_question", "not_found"];
const TOUCH = matchMedia("(pointer: coarse)");

/**
 * @param {HTMLFormElement} form
 * @param {import("./live.js").Live} live
 */
export function mountComposer(form, live) {
  const field = find("textarea", HTMLTextAreaElement, form);
  const banner = find("#editing", HTMLElement, form);
  const { agent = "" } = form.dataset;
  // The words of a first message follow the person from one agent to another. Its files cannot.
  const typed = unsent(live.conversation ?? "new");
  const brought = unsent(`${live.conversation ?? agent} files`);
  const earlier = brought.get();
  const destination = new Destination(agent, live.conversation ?? earlier?.in, !live.conversation);
  const files = mountAttachments(form, destination, earlier?.files ?? [], (read) =>
    brought.set(read.length ? { in: destination.id, files: read } : null),
  );
  /** @type {Typed["editing"]} */
  let editing = typed.get()?.editing;
  // Sending the same again after a lost answer reuses the key, so it arrives only once.
  let attempt = { body: "", key: "" };
  const retrying = new Once();

  const edited = () => {
    typed.set(field.value || editing ? { text: field.value, editing } : null);
    live.keepingPlace(() => {
      banner.hidden = !editing;
      form.toggleAttribute("data-editing", Boolean(editing));
      // Its frame holds its height meanwhile, or the conversation above would slip.
      const frame = field.parentElement;
      frame?.style.setProperty("min-height", `${frame.offsetHeight}px`);
      field.style.height = "auto";
      field.style.height = `${field.scrollHeight}px`;
      frame?.style.removeProperty("min-height");
    });
  };

  const stopEditing = () => {
    field.value = editing?.aside ?? field.value;
    editing = undefined;
    showError(form);
    edited();
  };

  /** @param {{text: string, attachments?: string[]}} message */
  const post = async (message) => {
    const body = JSON.stringify(message);
    if (attempt.body !== body) attempt = { body, key: newKey() };
    await destination.open();
    try {
      const headers = { "Idempotency-Key": attempt.key };
      await api("POST", `${destination.path}/messages`, message, { headers });
    } catch (error) {
      const status = error instanceof ApiError ? error.status : 0;
      if (status === 404) files.lost();
      // A refused first message must not leave an empty conversation behind.
      if (status >= 400 && status < 500 && files.isEmpty()) await destination.discard();
      throw error;
    }
    attempt = { body: "", key: "" };
  };

  /**
   * @param {string} question
   * @param {string} [text]
   */
  const retry = async (question, text) => {
    try {
      await retrying.send("POST", `/v1/messages/${question}/retry`, { text });
      live.toEnd();
    } catch (error) {
      const isGone = error instanceof ApiError && OVERTAKEN.includes(error.code);
      throw isGone ? new ApiError(409, { code: "not_last" }) : error;
    } finally {
      live.redraw();
    }
  };

  /**
   * @param {NonNullable<Typed["editing"]>} message
   * @param {string} text
   */
  const replace = async ({ id, aside }, text) => {
    try {
      await retry(id, text);
      stopEditing();
    } catch (error) {
      if (error instanceof ApiError && error.code === "not_last") {
        // It can still be sent as a new message.
        field.value = [field.value, aside].filter(Boolean).join("\n\n");
        editing = undefined;
        edited();
      }
      throw error;
    }
  };

  /** @param {string} words */
  const send = async (words) => {
    const attachments = await files.ready();
    if (!attachments) return;
    await post({ text: words.trim(), ...(attachments.length > 0 && { attachments }) });
    // They may have gone on typing meanwhile.
    if (field.value.startsWith(words)) field.value = field.value.slice(words.length);
    files.sent(attachments);
    edited();
    if (live.conversation) {
      live.toEnd();
      return void live.redraw();
    }
    unsent(destination.id ?? "").set(typed.get());
    typed.set(null);
    location.assign(`/chat/${destination.id}`);
    // The box stays busy until that page arrives.
    await new Promise((resolve) => addEventListener("pageshow", resolve));
    location.reload();
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const words = field.value;
    if (!words.trim() && (editing || files.isEmpty())) return;
    perform(form, async () => {
      if (!(await consented(agent))) return;
      await (editing ? replace(editing, words.trim()) : send(words));
      if (!TOUCH.matches) field.focus();
    });
  });

  on("click", "[data-retry]", (button) =>
    perform(button, async () => (await consented(agent)) && retry(button.dataset.retry ?? "")),
  );

  on("click", "[data-edit]", (button) => {
    editing = { id: button.dataset.edit ?? "", aside: editing?.aside ?? field.value };
    field.value = button.closest("article")?.querySelector(".bubble")?.textContent ?? "";
    edited();
    field.focus();
  });
  on("click", "#editing button", () => {
    stopEditing();
    field.focus();
  });

  // First, so that its keys come before those below.
  mountPrompts(form, field);
  field.addEventListener("input", edited);
  field.addEventListener("keydown", (event) => {
    // Enter also ends a word in an input method, as in Vietnamese; Safari marks that with 229 alone.
    if (event.isComposing || event.keyCode === 229 || event.defaultPrevented) return;
    const newLine = event.shiftKey || (TOUCH.matches && !event.ctrlKey && !event.metaKey);
    if (event.key === "Enter" && !newLine) form.requestSubmit();
    else if (event.key === "Escape" && editing) stopEditing();
    else if (event.key === "Escape") document.getElementById("stop")?.click();
    else if (event.key === "ArrowUp" && !field.value) document.getElementById("edit")?.click();
    else return;
    event.preventDefault();
  });

  field.value ||= typed.get()?.text ?? "";
  edited();
  if (!TOUCH.matches && !location.hash) field.focus();
}
