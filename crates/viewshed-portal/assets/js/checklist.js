// A list of resources to tick: its search, and what has just been made for it.

import { api, messageOf } from "./api.js";
import { find, h, latest, on } from "./dom.js";
import { listBox } from "./forms/fields.js";
import { t } from "./strings.js";
import { toast } from "./toast.js";

/**
 * @param {Element} root
 * @param {string} id
 */
export const boxFor = (root, id) =>
  [...root.querySelectorAll("input")].find((input) => input.value === id);

/**
 * Adds the newest resources whose name matches. With `replacing`, they take the place of those
 * that are neither ticked nor saved.
 * @param {HTMLElement} fieldset
 * @param {{q?: string, replacing?: boolean, signal?: AbortSignal}} [options]
 */
async function offer(fieldset, { q = "", replacing = false, signal } = {}) {
  const { list: field = "", checklist: type = "" } = fieldset.dataset;
  const list = find("ul", HTMLElement, fieldset);
  try {
    const query = new URLSearchParams({ type, q, sort: "newest", limit: "8" });
    const { items } = await api("GET", `/v1/resources?${query}`, undefined, { signal });
    if (!replacing && items.length === 0) return;
    const stale = replacing ? "li:not(:has(:checked, [checked]))" : "li.muted";
    for (const row of list.querySelectorAll(stale)) row.remove();
    for (const { id, name } of items) {
      if (!boxFor(list, id)) list.append(h("li", {}, listBox(field, id, name)));
    }
    if (items.length === 0) list.append(h("li", { class: "muted" }, t("no-matches")));
  } catch (error) {
    if (!signal?.aborted) toast(messageOf(error), "danger");
  }
}

const search = latest(
  (signal, /** @type {HTMLElement} */ fieldset, /** @type {string} */ q) =>
    offer(fieldset, { q, replacing: true, signal }),
  120,
);

on("keydown", "[data-checklist] [type=search]", (_, event) => {
  if (/** @type {KeyboardEvent} */ (event).key === "Enter") event.preventDefault();
});

on("input", "[data-checklist]", (fieldset, { target }) => {
  if (target instanceof HTMLInputElement && target.type === "search")
    search(fieldset, target.value);
});

/** @type {Set<HTMLElement>} */
const expecting = new Set();

// A new one is made in another tab, so that this form keeps what was typed.
on("click", "[data-checklist] a", (link) => {
  const fieldset = link.closest("fieldset");
  if (fieldset) expecting.add(fieldset);
});

addEventListener("focus", () => {
  for (const fieldset of expecting) offer(fieldset);
});
