// <name-picker>: a combobox over people, groups and departments, searched on the server.
//
// Attributes: `kinds` (space-separated), `label`, `placeholder`. With `name` it is a form field that
// keeps its choice (`value`, `text`, `required`). Without, it clears itself after each choice.
// Either way it fires a bubbling `pick` event whose detail is the `Named`, or null when cleared.
// Text that was typed and not picked is no choice, and stops the form that it is in.

import { messageOf } from "./api.js";
import { fill, h, icon, identity, latest } from "./dom.js";
import { findNamed } from "./names.js";
import { t } from "./strings.js";

/** @typedef {import("./names.js").Kind} Kind */
/** @typedef {import("./names.js").Named} Named */

let pickers = 0;

export class NamePicker extends HTMLElement {
  /** @type {Named[]} */
  #found = [];
  #active = 0;
  #list = h("div", {
    id: `picker-${++pickers}`,
    class: "picker-list",
    role: "listbox",
    popover: "manual",
  });
  #value = h("input", { type: "hidden" });
  #input = h("input", {
    role: "combobox",
    autocomplete: "off",
    spellcheck: "false",
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    "aria-controls": this.#list.id,
    oninput: (event) => this.#typed(event),
    onkeydown: (event) => this.#pressed(event),
    onclick: () => this.#browse(),
    onblur: () => this.#close(),
    oninvalid: (event) => this.isUnpicked && this.askForChoice(event),
  });
  #complaint = h("p", { class: "picker-complaint", role: "alert" }, t("picker-choose"));

  /** Leaves out what the page already lists. */
  exclude = (/** @type {Named} */ _named) => false;

  connectedCallback() {
    if (this.#input.isConnected) return;
    const attribute = (/** @type {string} */ name) => this.getAttribute(name) ?? "";
    this.#input.ariaLabel = this.#list.ariaLabel = attribute("label");
    this.#input.placeholder = attribute("placeholder");
    this.#input.required = this.hasAttribute("required");
    this.#input.defaultValue = attribute("text");
    this.#value.value = attribute("value");
    this.#value.dataset.empty = this.dataset.empty ?? "";
    if (this.hasAttribute("name")) this.#value.name = attribute("name");
    // Keeps the focus in the input while an option is clicked.
    this.#list.onmousedown = (event) => event.preventDefault();
    this.closest("form")?.addEventListener("reset", (event) => {
      if (event.defaultPrevented) return;
      this.#input.defaultValue = attribute("text");
      this.choice = { value: attribute("value"), text: attribute("text") };
    });
    fill(
      this,
      h(
        "span",
        { class: "search" },
        icon(this.closest("[data-submit-on-pick], [data-effect]") ? "plus" : "search"),
        this.#input,
      ),
      this.#list,
      this.#value,
    );
  }

  focus() {
    this.#input.focus();
  }

  /** The id that is picked, if any, and the text that shows. */
  get choice() {
    return { value: this.#value.value, text: this.#input.value };
  }

  set choice({ value, text }) {
    this.#value.value = value;
    this.#input.value = text;
    this.#judge();
  }

  /** @returns {boolean} */
  get isUnpicked() {
    return this.#input.value.trim() !== "" && this.#value.value === "";
  }

  /** @param {Event} [invalid] The browser's own complaint, which would cover the list. */
  askForChoice(invalid) {
    invalid?.preventDefault();
    this.append(this.#complaint);
    this.#input.ariaInvalid = "true";
    this.focus();
    this.#browse();
  }

  #judge() {
    this.#input.setCustomValidity(this.isUnpicked ? t("picker-choose") : "");
    if (this.isUnpicked) return;
    this.#complaint.remove();
    this.#input.ariaInvalid = null;
  }

  #browse() {
    if (this.#value.value) this.#input.select();
    this.#search(this.#value.value ? "" : this.#input.value);
  }

  /** @param {Event} event */
  #typed(event) {
    event.stopPropagation();
    // Enter must never choose from the results of an earlier text.
    this.#found = [];
    const text = this.#input.value;
    this.#value.value = "";
    this.#judge();
    if (this.#value.name && !text) this.#announce(null);
    this.#search(text);
  }

  #search = latest(async (signal, /** @type {string | null} */ text) => {
    if (text === null) return;
    const kinds = /** @type {Kind[]} */ ((this.getAttribute("kinds") ?? "person").split(" "));
    let message = t("picker-none");
    try {
      this.#found = await findNamed(kinds, text.trim(), this.exclude, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#found = [];
      message = messageOf(error);
    }
    if (document.activeElement === this.#input) this.#open(message);
  }, 100);

  /** @param {string} emptyMessage */
  #open(emptyMessage) {
    const options = this.#found.map((named, index) =>
      h(
        "div",
        { id: `${this.#list.id}-${index}`, role: "option", onclick: () => this.#choose(named) },
        identity(named.kind, named.name, named.detail),
      ),
    );
    const none = h("div", { role: "option", "aria-disabled": "true" }, emptyMessage);
    fill(this.#list, options.length ? options : none).togglePopover(true);
    this.#input.ariaExpanded = "true";
    this.#place();
    addEventListener("scroll", this.#place, true);
    this.#activate(0);
  }

  #place = () => {
    const box = this.getBoundingClientRect();
    const { style } = this.#list;
    Object.assign(style, { left: `${box.left}px`, width: `${box.width}px` });
    const height = this.#list.offsetHeight + 6;
    const above = box.bottom + height > innerHeight && box.top > height;
    style.top = `${above ? box.top - height : box.bottom + 6}px`;
  };

  /** @param {number} index */
  #activate(index) {
    this.#input.removeAttribute("aria-activedescendant");
    if (this.#found.length === 0) return;
    this.#active = (index + this.#found.length) % this.#found.length;
    const options = [...this.#list.children];
    const active = options[this.#active];
    for (const option of options) option.ariaSelected = String(option === active);
    this.#input.setAttribute("aria-activedescendant", active.id);
    active.scrollIntoView({ block: "nearest" });
  }

  #close() {
    this.#search(null);
    removeEventListener("scroll", this.#place, true);
    if (this.isConnected) this.#list.togglePopover(false);
    this.#input.ariaExpanded = "false";
    this.#input.removeAttribute("aria-activedescendant");
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    if (event.isComposing) return;
    const open = this.#input.ariaExpanded === "true";
    if (event.key === "ArrowDown" && !open) this.#browse();
    else if (!open) return;
    else if (event.key === "ArrowDown") this.#activate(this.#active + 1);
    else if (event.key === "ArrowUp") this.#activate(this.#active - 1);
    else if (event.key === "Escape") this.#close();
    else if (event.key === "Enter") this.#choose(this.#found[this.#active]);
    else return;
    event.preventDefault();
  }

  /** @param {Named | undefined} named */
  #choose(named) {
    if (!named) return;
    this.choice = this.#value.name
      ? { value: named.id, text: named.name }
      : { value: "", text: "" };
    this.#close();
    this.#announce(named);
  }

  /** @param {Named | null} detail */
  #announce(detail) {
    this.dispatchEvent(new CustomEvent("pick", { bubbles: true, detail }));
  }
}

customElements.define("name-picker", NamePicker);

/** @param {Element} root */
function firstUnpicked(root) {
  const pickers = [...root.querySelectorAll("name-picker")];
  return pickers
    .filter((picker) => picker instanceof NamePicker)
    .find((picker) => picker.isUnpicked && picker.checkVisibility());
}

/** @param {Element} root */
export const hasUnpicked = (root) => firstUnpicked(root) !== undefined;

/**
 * Whether no picker within `root` holds text that was not picked. The first that does asks for it.
 * @param {Element} root
 */
export function choicesMade(root) {
  const picker = firstUnpicked(root);
  picker?.askForChoice();
  return !picker;
}

/**
 * A picker of departments, groups and people that clears itself after each choice.
 * @param {string} label
 * @param {(named: Named) => void} onPick
 */
export function targetPicker(label, onPick) {
  const picker = new NamePicker();
  picker.setAttribute("kinds", "department group person");
  picker.setAttribute("label", label);
  picker.setAttribute("placeholder", t("picker-targets"));
  picker.addEventListener("pick", (event) => onPick(/** @type {CustomEvent} */ (event).detail));
  return picker;
}
