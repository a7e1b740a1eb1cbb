// A form's fields, each with what it shows now and what was saved. What was saved is the control's
// own default, so a page that was only parsed can be read in the same way.

import { h } from "../dom.js";
import { NamePicker } from "../picker.js";

/**
 * @typedef {{value: string, text: string}} Entry A value, and how a person reads it.
 * @typedef {object} Access
 * @property {() => Entry} now
 * @property {() => Entry} saved
 * @property {(entry: Entry) => void} write
 * @property {(entry: Entry) => void} markSaved
 * @typedef {Access & {key: string, name: string, control: HTMLElement}} Field
 */

const CONTROLS =
  ':is(input:not([type=hidden]), select, textarea, name-picker)[name]:not([name=""])';

/**
 * The form, or the part of it, that sends a control.
 * @param {Element} control
 */
export const partOf = (control) => control.closest("[data-part], form");

/** @param {Element} control */
export function labelOf(control) {
  const { labels } = /** @type {Partial<HTMLInputElement>} */ (control);
  const label = labels?.[0]?.querySelector(".name, strong, :scope > span") ?? labels?.[0];
  const words = control.getAttribute("label") ?? control.ariaLabel ?? label?.firstChild?.nodeValue;
  return (words?.trim() || label?.textContent || "").trim();
}

/** @param {string} value */
const plain = (value) => ({ value, text: value });

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} control
 * @returns {Access}
 */
const typed = (control) => ({
  now: () => plain(control.value),
  saved: () => plain(control.defaultValue),
  write: ({ value }) => Object.assign(control, { value }),
  // A secret is never shown again, so its field is blank once it is saved.
  markSaved: ({ value }) =>
    Object.assign(control, control.type === "password" ? { value: "" } : { defaultValue: value }),
});

/**
 * @param {HTMLInputElement} box
 * @returns {Access}
 */
function ticked(box) {
  const entry = (/** @type {boolean} */ on) => ({ value: on ? "on" : "", text: labelOf(box) });
  return {
    now: () => entry(box.checked),
    saved: () => entry(box.defaultChecked),
    write: ({ value }) => Object.assign(box, { checked: value !== "" }),
    markSaved: ({ value }) =>
      Object.assign(box, { checked: box.checked, defaultChecked: value !== "" }),
  };
}

/**
 * @param {HTMLInputElement[]} radios
 * @returns {Access}
 */
function oneOf(radios) {
  const entry = (/** @type {HTMLInputElement | undefined} */ radio) =>
    radio ? { value: radio.value, text: labelOf(radio) } : plain("");
  const now = () => entry(radios.find((radio) => radio.checked));
  const write = (/** @type {Entry} */ { value }) => {
    for (const radio of radios) radio.checked = radio.value === value;
  };
  return {
    now,
    write,
    saved: () => entry(radios.find((radio) => radio.defaultChecked)),
    markSaved: ({ value }) => {
      const shown = now();
      for (const radio of radios) radio.defaultChecked = radio.value === value;
      write(shown);
    },
  };
}

/**
 * @param {HTMLSelectElement} select
 * @returns {Access}
 */
function listed(select) {
  const entry = (/** @type {HTMLOptionElement | undefined} */ option) =>
    option ? { value: option.value, text: option.text } : plain("");
  const optionFor = (/** @type {Entry} */ { value, text }) =>
    [...select.options].find((option) => option.value === value) ??
    select.appendChild(h("option", { value }, text));
  return {
    now: () => entry(select.selectedOptions[0]),
    saved: () => entry([...select.options].find((it) => it.defaultSelected) ?? select.options[0]),
    write: (shown) => Object.assign(optionFor(shown), { selected: true }),
    markSaved: (saved) => {
      const [{ value }, chosen] = [select, optionFor(saved)];
      for (const option of select.options) option.defaultSelected = option === chosen;
      select.value = value;
    },
  };
}

/**
 * @param {HTMLElement} picker
 * @returns {Access}
 */
function picked(picker) {
  const attribute = (/** @type {string} */ name) => picker.getAttribute(name) ?? "";
  const saved = () => ({ value: attribute("value"), text: attribute("text") });
  return {
    saved,
    now: () => (picker instanceof NamePicker ? picker.choice : saved()),
    write: (choice) => Object.assign(picker, { choice }),
    markSaved: ({ value, text }) => {
      picker.setAttribute("value", value);
      picker.setAttribute("text", text);
    },
  };
}

/**
 * @param {HTMLElement} control
 * @param {HTMLElement[]} all
 */
function accessTo(control, all) {
  if (control instanceof HTMLSelectElement) return listed(control);
  if (control instanceof HTMLTextAreaElement) return typed(control);
  if (!(control instanceof HTMLInputElement)) return picked(control);
  if (control.type === "checkbox") return ticked(control);
  if (control.type !== "radio") return typed(control);
  const inputs = all.filter((other) => other instanceof HTMLInputElement);
  return oneOf(inputs.filter((other) => other.name === control.name));
}

/**
 * The fields within `root`. Each box of a list is one, with the key `name[]=value`.
 * @param {Element} root
 * @returns {Field[]}
 */
export function fieldsOf(root) {
  const controls = /** @type {HTMLElement[]} */ ([...root.querySelectorAll(CONTROLS)]);
  /** @type {Map<string, Field>} */
  const fields = new Map();
  for (const control of controls) {
    const name = control.getAttribute("name") ?? "";
    const key = name.endsWith("[]") ? `${name}=${control.getAttribute("value")}` : name;
    if (!fields.has(key)) fields.set(key, { key, name, control, ...accessTo(control, controls) });
  }
  return [...fields.values()];
}

/** @param {Field} field */
export const isEdited = (field) => field.now().value !== field.saved().value;

/** @param {Field} field */
export const isEnabled = (field) => !field.control.matches(":disabled");

/**
 * Changes a field as a person would, so that whatever depends on it follows.
 * @param {Field} field
 * @param {Entry} entry
 */
export function show(field, entry) {
  if (field.now().value === entry.value && field.now().text === entry.text) return;
  field.write(entry);
  field.control.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * An unticked box of a list that the page did not draw.
 * @param {string} name Such as `groups[]`.
 * @param {string} value
 * @param {string} text
 */
export function listBox(name, value, text) {
  const box = h("input", { type: "checkbox", name, value });
  const words = h("span", { class: "name" }, text);
  return h("label", { class: "check grow", "data-added": true }, box, words);
}

/**
 * Adds the boxes that `entries` tick and the form lacks, and returns all its fields.
 * @param {HTMLFormElement} form
 * @param {[key: string, entry: Entry][]} entries
 */
export function fieldsWith(form, entries) {
  const known = new Set(fieldsOf(form).map(({ key }) => key));
  for (const [key, entry] of entries) {
    const [, name, value] = key.match(/^([\w.]+\[\])=(.+)$/) ?? [];
    if (!name || !entry.value || known.has(key)) continue;
    const box = listBox(name, value, entry.text);
    const last = [...form.querySelectorAll(`[name="${name}"]`)].at(-1);
    const row = last?.closest("li");
    if (row) row.after(h("li", {}, box));
    else if (last) (last.closest("label") ?? last).after(box);
    else form.querySelector(`[data-list="${name}"]`)?.append(box);
  }
  return fieldsOf(form);
}

/**
 * Puts a form back to what was saved.
 * @param {HTMLFormElement} form
 */
export function revert(form) {
  for (const field of fieldsOf(form)) show(field, field.saved());
  form.reset();
  for (const unused of form.querySelectorAll("[data-added]:not(:has(:checked))")) unused.remove();
}

/**
 * The file that is chosen in a form or in one of its parts.
 * @param {Element} root
 */
export function fileIn(root) {
  const input = root.querySelector("[type=file]");
  return input instanceof HTMLInputElement ? input.files?.[0] : undefined;
}

/**
 * The elements of a form that hold an ETag.
 * @param {HTMLElement} form
 * @returns {HTMLElement[]}
 */
export const tagHolders = (form) =>
  [form, ...form.querySelectorAll("fieldset")].filter((holder) => holder.dataset.ifMatch);
