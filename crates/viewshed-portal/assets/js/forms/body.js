// What a form sends.

import { endOfDay, typedTime } from "../time.js";
import { fileIn, partOf } from "./fields.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** @param {Control} control */
function readControl(control) {
  if (control.type === "checkbox") return /** @type {HTMLInputElement} */ (control).checked;
  const isJson = "json" in control.dataset;
  if ((isJson ? control.value.trim() : control.value) === "" && control.dataset.empty) {
    return control.dataset.empty === "null" ? null : undefined;
  }
  if (control.type === "number" || "number" in control.dataset) return Number(control.value);
  if (isJson) return JSON.parse(control.value);
  if (control.type === "datetime-local") return typedTime(control.value);
  return "lastDay" in control.dataset ? endOfDay(control.value) : control.value;
}

/**
 * The fields of a form or of one of its parts as JSON, on top of `body`. `a.b` nests, `a[]`
 * collects a list, and a lone check box is a boolean.
 * @param {HTMLElement} part
 * @param {Record<string, any>} [body]
 */
export function formBody(part, body = JSON.parse(part.dataset.body ?? "{}")) {
  /** @type {NodeListOf<Control>} */
  const controls = part.querySelectorAll(":is(input, select, textarea):enabled");
  for (const control of controls) {
    if (!control.name || partOf(control) !== part) continue;
    const unchecked =
      control.matches("[type=checkbox], [type=radio]") && !control.matches(":checked");
    const path = control.name.replace("[]", "").split(".");
    const key = path.pop() ?? "";
    let parent = body;
    for (const step of path) parent = parent[step] ??= {};
    if (control.name.endsWith("[]")) {
      parent[key] ??= [];
      if (unchecked || !control.value) continue;
      parent[key].push(control.closest("[data-json]") ? JSON.parse(control.value) : control.value);
    } else if (control.type !== "radio" || !unchecked) {
      parent[key] = readControl(control);
    }
  }
  return body;
}

/**
 * The request of a button, a form or one of its parts.
 * @param {HTMLElement} part
 * @param {string | null} made The id of what the form has created, which it then edits.
 * @param {import("./fields.js").Field[]} [only] The fields to send, if not all.
 * @returns {{method: string, path: string, body: unknown}}
 */
export function requestOf(part, made, only) {
  const { api: own, part: route = own ?? "", body: fixed } = part.dataset;
  const [method, template] = route.split(" ");
  if (part instanceof HTMLButtonElement) {
    return { method, path: template, body: fixed && JSON.parse(fixed) };
  }
  if (own && made)
    return { method: "PATCH", path: `${template}/${made}`, body: formBody(part, {}) };
  const file = own ? undefined : fileIn(part);
  let entries = Object.entries(formBody(part));
  /** @type {Record<string, any>} */
  const named = { id: made, file: file?.name, ...Object.fromEntries(entries) };
  const path = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(named[name]));
  // A field that the path names goes there instead of in the body.
  entries = entries.filter(([name]) => !template.includes(`{${name}}`));
  const wanted = only?.map(({ name }) => name.split(/[.[]/)[0]);
  if (wanted) entries = entries.filter(([name]) => wanted.includes(name));
  const isBare = entries.length === 0 && path !== template;
  return { method, path, body: file ?? (isBare ? undefined : Object.fromEntries(entries)) };
}
