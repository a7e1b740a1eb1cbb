// Making a standing deny: its preview comes first, and only the button under that saves it.

import { api } from "./api.js";
import { showDialog } from "./dialogs.js";
import { find, h, notice } from "./dom.js";
import { formBody, holding, perform, showError } from "./forms.js";
import { Once } from "./once.js";
import { choicesMade } from "./picker.js";
import { refresh } from "./regions.js";
import { t } from "./strings.js";
import { toast } from "./toast.js";

/**
 * @typedef {import("./names.js").Named} Named
 * @typedef {{name: string, type: string, owner: {name: string} | null, people: number}} Resource
 * @typedef {object} Preview
 * @property {{total: number, items: Resource[]}} resources
 * @property {{total: number, items: {name: string, resources: number}[]}} lose
 * @property {{total: number, items: Resource[]}} skipped
 */

const LOOK_EVERY_MS = 1500;
const SHOWN_OPEN = 6;

const form = find("#new-standing", HTMLFormElement);
const once = new Once();
/** A picker's own value is only the id. @type {Record<string, Named | null>} */
const picked = {};

form.addEventListener("pick", (event) => {
  const name = /** @type {Element} */ (event.target).getAttribute("name") ?? "";
  picked[name] = /** @type {CustomEvent} */ (event).detail;
});

/**
 * @template Item
 * @param {string} key
 * @param {{total: number, items: Item[]}} list
 * @param {(item: Item) => [name: string, detail: string]} describe
 */
function listing(key, { total, items }, describe) {
  const rows = items.map(describe).map(([name, detail]) => {
    return h("li", {}, name, h("span", { class: "muted" }, ` · ${detail}`));
  });
  const rest = total - items.length;
  return (
    total > 0 &&
    h(
      "details",
      { open: total <= SHOWN_OPEN },
      h("summary", {}, t(key, { count: total })),
      h("ul", {}, rows, rest > 0 && h("li", {}, t("and-more", { count: rest }))),
    )
  );
}

/**
 * @param {string} title
 * @param {Preview} preview
 */
async function ask(title, { resources, lose, skipped }) {
  const owner = (/** @type {Resource} */ resource) => resource.owner?.name ?? t("no-owner");
  const answer = await showDialog(
    title,
    [
      lose.total === 0 && h("p", {}, t("standing-nobody-loses")),
      listing("impact-lose", lose, (it) => [
        it.name,
        t("resources-count", { count: it.resources }),
      ]),
      listing("standing-gets-rule", resources, (it) => [
        it.name,
        `${owner(it)} · ${t("standing-lost-by", { count: it.people })}`,
      ]),
      skipped.total > 0 &&
        notice(
          "warning",
          listing("standing-skipped", skipped, (it) => [it.name, owner(it)]),
        ),
      h("p", { class: "muted" }, t("standing-lasting")),
    ],
    [
      h("button", { class: "button", autofocus: true }, t("cancel")),
      h("button", { class: "button primary", value: "yes" }, t("standing-create")),
    ],
  );
  return answer === "yes";
}

async function create() {
  const fields = formBody(form);
  const [owners, deny] = ["owners", "deny"].map((name) => (fields[name] ? picked[name] : null));
  if (!deny) return showError(form, t("picker-choose"));
  const target = (/** @type {Named} */ { kind, id }) => ({ [kind]: id });
  const isEveryType = !form.querySelector("[type=checkbox]:not(:checked)");
  const types = isEveryType ? undefined : fields.types;
  const body = { owners: owners ? target(owners) : null, types, deny: target(deny) };
  const preview = await api("POST", "/v1/standing-denies?dry_run=true", body);
  const names = { owners: owners?.name ?? "", deny: deny.name };
  if (!(await ask(t(owners ? "standing-says" : "standing-says-all", names), preview))) return;
  const button = find(".primary", HTMLButtonElement, form);
  const { answer } = await holding(button, () => once.send("POST", "/v1/standing-denies", body));
  form.reset();
  await refresh();
  toast(t(answer.pending ? "standing-begun" : "standing-made"));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (choicesMade(form)) perform(form, create);
});

// The list counts down while rules are being written.
setInterval(() => {
  const isWriting = document.querySelector("#standing progress, #new-standing [aria-busy]");
  if (isWriting && !document.querySelector("dialog[open], #standing[aria-busy]")) refresh();
}, LOOK_EVERY_MS);
