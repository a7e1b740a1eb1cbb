// The forms that set up an agent, a connected app or a model.

import { api, messageOf } from "../api.js";
import { find, h, latest, on } from "../dom.js";
import { t } from "../strings.js";
import { toast } from "../toast.js";

/**
 * A new address discards secrets and consent, so the form then asks before it is sent.
 * @param {HTMLFormElement} form
 */
function askIfMoved(form) {
  const note = form.querySelector("[data-afresh]");
  if (!(note instanceof HTMLElement)) return;
  const { afresh = "", was, title, detail } = note.dataset;
  const values = new FormData(form);
  const moved = !afresh.split(" ").some((field) => values.get(field) === was);
  Object.assign(form.dataset, {
    confirm: moved ? title : "",
    confirmDetail: detail,
    confirmAction: t("save"),
  });
}

/** @param {HTMLFormElement} form */
function showRelay(form) {
  const kind = new FormData(form).get("relay.kind");
  for (const part of form.querySelectorAll("[data-relay]")) {
    const unused = part.getAttribute("data-relay") !== kind;
    part.toggleAttribute("hidden", unused);
    (part.matches("label") ? part.querySelector("input") : part)?.toggleAttribute(
      "disabled",
      unused,
    );
  }
  // A server's next step, its credentials, is on this page; a model is ready to be tried.
  form.setAttribute("data-then", kind === "webhook" ? "reload" : (form.dataset.overview ?? ""));
}

/**
 * @param {string} field
 * @param {{id: string, name: string}} named
 * @param {boolean} checked
 */
function choice(field, { id, name }, checked) {
  const box = h("input", { type: "checkbox", name: `${field}[]`, value: id, checked });
  return h("label", { class: "check grow" }, box, h("span", { class: "name" }, name));
}

/**
 * @param {Element} root
 * @param {string} id
 */
const boxFor = (root, id) =>
  [...root.querySelectorAll("input")].find((input) => input.value === id);

/** Replaces the unticked bases or apps with those whose name matches. */
const offer = latest(
  async (signal, /** @type {HTMLElement} */ fieldset, /** @type {string} */ q) => {
    const { bindings = "", type = "" } = fieldset.dataset;
    const list = find("ul", HTMLElement, fieldset);
    try {
      const query = new URLSearchParams({ type, q, limit: "8" });
      const { items } = await api("GET", `/v1/resources?${query}`, undefined, { signal });
      for (const row of list.querySelectorAll("li:not(:has(:checked))")) row.remove();
      for (const item of items) {
        if (!boxFor(list, item.id)) list.append(h("li", {}, choice(bindings, item, false)));
      }
      if (items.length === 0) list.append(h("li", { class: "muted" }, t("no-matches")));
    } catch (error) {
      if (!signal.aborted) toast(messageOf(error), "danger");
    }
  },
  120,
);

// Capturing, so that it runs before the listener that sends the form.
document.addEventListener(
  "submit",
  ({ target }) => target instanceof HTMLFormElement && askIfMoved(target),
  true,
);

const setup = document.getElementById("setup");
if (setup instanceof HTMLFormElement) {
  showRelay(setup);
  on("change", "[name='relay.kind']", () => showRelay(setup));
  // A search is no field of the manifest.
  for (const search of setup.querySelectorAll("[type=search]")) search.removeAttribute("name");
  on("keydown", "[data-bindings] [type=search]", (_, event) => {
    if (/** @type {KeyboardEvent} */ (event).key === "Enter") event.preventDefault();
  });
  on("input", "[data-bindings]", (fieldset, { target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    if (target.type === "search") return offer(fieldset, target.value);
    // A binding is of no use without its scope.
    const scope = boxFor(setup, fieldset.dataset.scope ?? "");
    if (scope && target.checked) scope.checked = true;
  });
}

on("change", "[name=everyone]", (everyone) => {
  const groups = everyone.closest("[data-audience]")?.querySelector("[data-groups]");
  groups?.toggleAttribute("hidden", everyone.matches(":checked"));
});

on("pick", "[data-groups]", (groups, event) => {
  const group = /** @type {CustomEvent} */ (event).detail;
  if (!group) return;
  boxFor(groups, group.id)?.closest("label")?.remove();
  groups.append(choice("groups", group, true));
});
