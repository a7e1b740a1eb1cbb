// `/` at the start of a line offers the prompts that the person can see, and inserts one.

import { api, messageOf } from "../api.js";
import { showDialog } from "../dialogs.js";
import { fill, find, h, icon, latest } from "../dom.js";
import { t } from "../strings.js";
import { toast } from "../toast.js";

/** @typedef {{id: string, name: string, description: string}} Prompt */

/**
 * A prompt's text, once the person has filled in its arguments; null if they gave up.
 * @param {Prompt} prompt
 * @returns {Promise<string | null>}
 */
async function filledIn({ id, name }) {
  /** Plain text and an argument's name by turns. @type {{pieces: string[]}} */
  const { pieces } = await api("GET", `/v1/resources/${encodeURIComponent(id)}/pieces`);
  const names = pieces.filter((_, place) => place % 2 === 1);
  if (names.length === 0) return pieces[0];
  const fields = new Map(names.map((argument) => [argument, h("textarea", { rows: 2 })]));
  const answer = await showDialog(
    name,
    [...fields].map(([label, field]) =>
      h("label", { class: "field" }, h("span", {}, label), field),
    ),
    [
      h("button", { class: "button" }, t("cancel")),
      h("button", { class: "button primary", value: "insert" }, t("chat-prompt-insert")),
    ],
  );
  if (answer !== "insert") return null;
  return pieces
    .map((piece, place) => (place % 2 === 1 ? fields.get(piece)?.value || `{{${piece}}}` : piece))
    .join("");
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} field
 */
export function mountPrompts(form, field) {
  const list = find("#prompts", HTMLElement, form);
  /** @type {Prompt[]} */
  let found = [];
  let active = 0;

  /** The `/words` just before the caret, or the empty string. */
  const command = () =>
    field.value.slice(0, field.selectionStart).match(/(?<=^|\n)\/[^/\n]{0,60}$/)?.[0] ?? "";

  const close = () => {
    list.hidden = true;
    field.removeAttribute("aria-activedescendant");
  };

  const highlight = (/** @type {number} */ place) => {
    active = (place + found.length) % found.length;
    for (const [index, option] of [...list.children].entries()) {
      option.setAttribute("aria-selected", String(index === active));
    }
    field.setAttribute("aria-activedescendant", list.children[active].id);
    list.children[active].scrollIntoView({ block: "nearest" });
  };

  const insert = async (/** @type {Prompt} */ prompt) => {
    const end = field.selectionStart;
    const start = end - command().length;
    close();
    try {
      const text = await filledIn(prompt);
      if (text !== null) field.setRangeText(text, start, end, "end");
    } catch (error) {
      toast(messageOf(error), "danger");
    }
    field.focus();
    field.dispatchEvent(new Event("input"));
  };

  const option = (/** @type {Prompt} */ prompt, /** @type {number} */ place) =>
    h(
      "div",
      { id: `prompt-${place}`, role: "option", onclick: () => insert(prompt) },
      h("span", { class: "tile small", "data-tint": "prompt" }, icon("prompt")),
      h(
        "span",
        { class: "grow truncate" },
        prompt.name,
        h("small", { class: "truncate" }, prompt.description),
      ),
    );

  const offer = latest(async (signal, /** @type {boolean} */ asked) => {
    const typed = command();
    if (!typed && !asked) return close();
    const query = new URLSearchParams({
      type: "prompt",
      sort: "name",
      limit: "30",
      q: typed.slice(1),
    });
    const page = await api("GET", `/v1/resources?${query}`, undefined, { signal }).catch(
      () => null,
    );
    if (signal.aborted || document.activeElement !== field) return;
    found = page?.items ?? [];
    // A message may well begin with a path: once nothing matches, it is only text.
    if (!page || (found.length === 0 && typed.length > 1)) return close();
    const none = h("div", { role: "option", "aria-disabled": "true" }, t("chat-prompt-none"));
    fill(list, found.length ? found.map(option) : none).hidden = false;
    if (found.length) highlight(0);
  }, 60);

  // Inserting a prompt raises an `input` of our own, which must not open the list again.
  field.addEventListener("input", (event) => event.isTrusted && offer(false));
  field.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  find("[data-prompts]", HTMLElement, form).addEventListener("click", () => {
    field.focus();
    offer(true);
  });
  field.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    if (event.key === "Escape") close();
    else if (found.length === 0 || event.shiftKey) return;
    else if (event.key === "ArrowDown") highlight(active + 1);
    else if (event.key === "ArrowUp") highlight(active - 1);
    else if (event.key === "Enter" || event.key === "Tab") insert(found[active]);
    else return;
    event.preventDefault();
  });
}
