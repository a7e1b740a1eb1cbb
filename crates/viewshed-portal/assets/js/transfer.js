// The leavers' page: gives the selected resources to a new owner, and says first what that does.

import "./selecting.js";
import { api, everyItem, messageOf, patiently } from "./api.js";
import { showDialog } from "./dialogs.js";
import { find, h, notice, on } from "./dom.js";
import { formBody, perform, showError } from "./forms.js";
import { refresh } from "./regions.js";
import { someNames } from "./sharing/impact.js";
import { t } from "./strings.js";
import { guardLeaving, toast } from "./toast.js";

/** @typedef {{id: string, name: string, type: string, owner: {id: string} | null}} Resource */

/**
 * @param {string} query
 * @returns {Promise<Resource[]>}
 */
const inventory = (query) => everyItem("/v1/visibility/inventory", query);

/**
 * The selection as it is now. `gone` counts what was deleted or handed on since the page was drawn.
 * @param {HTMLFormElement} form
 */
async function readSelection(form) {
  const { resources: ids, every_page } = formBody(form);
  if (every_page) return { selected: await inventory(form.dataset.listed ?? ""), gone: 0 };
  /** @type {{items: Resource[]}} */
  const { items } = await api("GET", `/v1/visibility/resources?ids=${ids.join(",")}`);
  const selected = items.filter(
    ({ id, owner }) => find(`tbody [value="${id}"]`, HTMLElement, form).dataset.owner === owner?.id,
  );
  return { selected, gone: ids.length - selected.length };
}

/**
 * Resolves to the resources that are to be transferred, which may be none.
 * @param {string} name The new owner's.
 * @param {{open: Resource[], hidden: Resource[], owned: number, gone: number}} plan
 */
async function ask(name, { open, hidden, owned, gone }) {
  const all = [...open, ...hidden];
  const agents = all.filter(({ type }) => type === "agent");
  const about = (/** @type {Resource[]} */ some) => ({
    name,
    count: some.length,
    names: someNames(some, some.length),
  });
  const mixed = hidden.length > 0;
  const answer = await showDialog(
    t("transfer-confirm", about(all)),
    [
      open.length > 0 &&
        h("p", {}, t(mixed ? "transfer-opens-some" : "transfer-opens", about(open))),
      mixed && notice("warning", t("transfer-hidden", about(hidden))),
      agents.length > 0 && notice("", t("transfer-agents", about(agents))),
      owned > 0 && h("p", {}, t("transfer-owned", { name, count: owned })),
      gone > 0 && h("p", {}, t("transfer-gone", { count: gone })),
      h("p", { class: "muted" }, t("transfer-detail")),
    ],
    [
      h("button", { class: "button", autofocus: true }, t("cancel")),
      mixed && h("button", { class: "button", value: "all" }, t("transfer-anyway", about(all))),
      open.length > 0 &&
        h(
          "button",
          { class: "button primary", value: "open" },
          t(mixed ? "transfer-only-open" : "transfer", about(open)),
        ),
    ],
  );
  return { all, open }[answer] ?? [];
}

/**
 * @param {HTMLFormElement} form
 * @param {Resource[]} resources
 * @param {{id: string, name: string}} owner
 */
async function handOver(form, resources, { id: person, name }) {
  const progress = Object.assign(find("progress", HTMLProgressElement, form), {
    hidden: false,
    max: resources.length,
    value: 0,
  });
  let refusal;
  try {
    for (const { id } of resources) {
      await patiently("PUT", `/v1/visibility/resources/${id}/owner`, { person });
      progress.value += 1;
    }
  } catch (error) {
    refusal = messageOf(error);
  }
  progress.hidden = true;
  await refresh();
  const done = t("transfer-done", { count: progress.value, name });
  if (refusal) toast(`${done}. ${refusal}`, "danger");
  else toast(done);
}

/** @param {HTMLFormElement} form */
async function transfer(form) {
  const { resources: ids, person } = formBody(form);
  if (ids.length === 0) return showError(form, t("transfer-none"));
  const [owner, { selected, gone }, denied] = await Promise.all([
    api("GET", `/v1/people/${person}`),
    readSelection(form),
    inventory(`${form.dataset.listed}&denied_to=${person}`),
  ]);
  const { name } = owner;
  if (owner.suspended || owner.disabled) return showError(form, t("transfer-inactive", { name }));
  if (selected.length === 0) return showError(form, t("transfer-all-gone"));
  const moving = selected.filter((resource) => resource.owner?.id !== person);
  if (moving.length === 0) return showError(form, t("transfer-all-owned", { name }));

  const hiddenIds = new Set(denied.map(({ id }) => id));
  const { open = [], hidden = [] } = Object.groupBy(moving, ({ id }) =>
    hiddenIds.has(id) ? "hidden" : "open",
  );
  const chosen = await ask(name, { open, hidden, owned: selected.length - moving.length, gone });
  if (chosen.length > 0) await handOver(form, chosen, owner);
}

// The page makes the transfers one by one, so leaving it would stop them midway.
guardLeaving(() => document.querySelector("#transfer progress:not([hidden])") !== null);

on("submit", "#transfer", (form, event) => {
  event.preventDefault();
  perform(form, () => transfer(/** @type {HTMLFormElement} */ (form)));
});
