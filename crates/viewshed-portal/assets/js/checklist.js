// The search above a list of resources to tick.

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

/** Replaces those that are neither ticked nor saved with those whose name matches. */
const offer = latest(
  async (signal, /** @type {HTMLElement} */ fieldset, /** @type {string} */ q) => {
    const { list: field = "", checklist: type = "" } = fieldset.dataset;
    const list = find("ul", HTMLElement, fieldset);
    try {
      const query = new URLSearchParams({ type, q, limit: "8" });
      const { items } = await api("GET", `/v1/resources?${query}`, undefined, { signal });
      for (const row of list.querySelectorAll("li:not(:has(:checked, [checked]))")) row.remove();
      for (const { id, name } of items) {
        if (!boxFor(list, id)) list.append(h("li", {}, listBox(field, id, name)));
      }
      if (items.length === 0) list.append(h("li", { class: "muted" }, t("no-matches")));
    } catch (error) {
      if (!signal.aborted) toast(messageOf(error), "danger");
    }
  },
  120,
);

on("keydown", "[data-checklist] [type=search]", (_, event) => {
  if (/** @type {KeyboardEvent} */ (event).key === "Enter") event.preventDefault();
});

on("input", "[data-checklist]", (fieldset, { target }) => {
  if (target instanceof HTMLInputElement && target.type === "search") offer(fieldset, target.value);
});
