// A form that is out of date: fetch its page again, take over what others changed, and keep this
// person's edits on top. Nothing of theirs is overwritten before it has been shown.

import { ApiError } from "../api.js";
import { copyable } from "../dialogs.js";
import { h, notice } from "../dom.js";
import { fetchPage } from "../regions.js";
import { t } from "../strings.js";
import { fieldsOf, fieldsWith, isEdited, labelOf, show, tagHolders } from "./fields.js";

/**
 * @typedef {import("./fields.js").Field} Field
 * @typedef {import("./fields.js").Entry} Entry
 * @typedef {{taken: Field[], clashes: Field[], isFileStale: boolean}} News
 * @typedef {object} Own What this page has itself sent.
 * @property {(field: Field) => boolean} isTouched Whether the field is to be saved.
 * @property {(field: Field, saved: Entry) => boolean} wrote Whether that is its own doing.
 * @property {boolean} hasFile Whether a file waits to replace the content.
 */

/** @param {HTMLFormElement} form */
async function freshCopy(form) {
  const { page, url, status } = await fetchPage(location.href);
  if (new URL(url).pathname === "/sign-in") throw new ApiError(401, null);
  if (status !== 200) throw new ApiError(status, null);
  const copy = [...page.forms].find(({ dataset }) => dataset.api === form.dataset.api);
  if (!copy) throw new ApiError(412, { code: "precondition_failed" });
  return copy;
}

/**
 * Brings the form up to date. Resolves to what the person must see before saving, if anything.
 * @param {HTMLFormElement} form
 * @param {Own} own
 * @returns {Promise<News | undefined>}
 */
export async function catchUp(form, own) {
  const copy = await freshCopy(form);
  const stored = new Map(fieldsOf(copy).map((field) => [field.key, field.saved()]));
  const isFileStale = own.hasFile && copy.dataset.ifMatch !== form.dataset.ifMatch;
  /** @type {News} */
  const news = { taken: [], clashes: [], isFileStale };
  for (const field of fieldsWith(form, [...stored])) {
    const before = field.saved();
    // A box that the page no longer draws is not ticked.
    const theirs = stored.get(field.key) ?? (field.name.endsWith("[]") && { ...before, value: "" });
    if (!theirs || theirs.value === before.value) continue;
    const isMine = own.isTouched(field);
    const mine = field.now();
    field.markSaved(theirs);
    field.write(mine);
    if (!isMine) show(field, theirs);
    // The server trims some of what it is sent.
    if (own.wrote(field, theirs) || theirs.value.trim() === mine.value.trim()) continue;
    (isMine && isEdited(field) ? news.clashes : news.taken).push(field);
  }
  const tags = tagHolders(copy).map(({ dataset }) => dataset.ifMatch);
  for (const holder of tagHolders(form)) holder.dataset.ifMatch = tags.shift();
  return isFileStale || news.taken.length + news.clashes.length > 0 ? news : undefined;
}

/** @param {Field} field */
const nameOf = (field) =>
  field.control.matches("[type=radio]") ? field.saved().text : labelOf(field.control);

/** @param {Field} field */
function clash(field) {
  const onclick = () => {
    show(field, field.saved());
    element.remove();
    field.control.focus();
  };
  const element = h(
    "div",
    { class: "stack tight" },
    h("p", {}, t("outdated-clash", { field: nameOf(field) })),
    copyable(field.saved().text || t("outdated-blank")),
    h(
      "p",
      {},
      h("button", { type: "button", class: "button small", onclick }, t("outdated-use-theirs")),
    ),
  );
  return element;
}

/**
 * @param {News} news
 * @param {boolean} isPartlySaved
 */
export function conflictNotice({ taken, clashes, isFileStale }, isPartlySaved) {
  const fields = taken.map(nameOf).join(", ");
  const element = notice(
    "warning",
    h(
      "div",
      { class: "stack tight" },
      h("strong", {}, t("outdated-title")),
      fields && h("p", {}, t("outdated-taken", { fields })),
      clashes.map(clash),
      isFileStale && h("p", {}, t("outdated-file")),
      h("p", {}, t(isPartlySaved ? "outdated-partly-kept" : "outdated-kept")),
    ),
  );
  return Object.assign(element, { role: "alert", tabIndex: -1 });
}
