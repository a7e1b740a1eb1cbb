// Edits that outlive their page. A browser would put old values into a newer page, where they pass
// for edits of the newer state. So each is kept in the history entry, with the state it was made to.

import { h, latest, notice, on } from "../dom.js";
import { t } from "../strings.js";
import { guardLeaving } from "../toast.js";
import { fieldsOf, fieldsWith, fileIn, isEdited, revert, show, tagHolders } from "./fields.js";
import { submissionOf } from "./submission.js";

/**
 * @typedef {import("./fields.js").Entry} Entry
 * @typedef {{key: string, now: Entry, saved: Entry}} Edit
 * @typedef {{edits: Edit[], tags: (string | undefined)[], openKey?: string}} Draft
 */

const guarded = () => [...document.forms].filter((form) => "guard" in form.dataset);

/** @param {HTMLFormElement} form */
const placeOf = (form) => `${document.body.dataset.person} ${form.dataset.api}`;

/**
 * @param {HTMLFormElement} form
 * @returns {Draft}
 */
function draftOf(form) {
  const edited = fieldsOf(form).filter(
    (it) => isEdited(it) && !it.control.matches("[type=password]"),
  );
  return {
    edits: edited.map(({ key, now, saved }) => ({ key, now: now(), saved: saved() })),
    tags: tagHolders(form).map(({ dataset }) => dataset.ifMatch),
    openKey: submissionOf(form).openKey,
  };
}

/** Writes the page's unsaved edits, or that it has none, into its history entry. */
export function keepDrafts() {
  const drafts = Object.fromEntries(guarded().map((form) => [placeOf(form), draftOf(form)]));
  if (guarded().length > 0) history.replaceState({ ...history.state, drafts }, "");
}

/**
 * @param {HTMLFormElement} form
 * @param {Draft} draft
 */
function restore(form, { edits, tags, openKey }) {
  const fields = fieldsWith(
    form,
    edits.map(({ key, now }) => [key, now]),
  );
  let isRestored = false;
  for (const { key, now, saved } of edits) {
    const field = fields.find((it) => it.key === key);
    if (!field || field.saved().value === now.value) continue;
    field.markSaved(saved);
    show(field, now);
    isRestored = true;
  }
  if (!isRestored) return;
  for (const holder of tagHolders(form)) holder.dataset.ifMatch = tags.shift();
  submissionOf(form).openKey = openKey;
  const onclick = () => {
    revert(form);
    keepDrafts();
    location.reload();
  };
  const discard = h(
    "button",
    { type: "button", class: "button small", onclick },
    t("form-discard"),
  );
  const said = notice("accent", h("div", { class: "cluster spread" }, t("form-restored"), discard));
  form.prepend(said);
  form.addEventListener("done", () => said.remove());
}

for (const form of guarded()) {
  /** @type {Draft | undefined} */
  const draft = history.state?.drafts?.[placeOf(form)];
  if (draft) restore(form, draft);
}

// Browsers limit how often a history entry may be written.
const keepSoon = latest(async () => keepDrafts(), 400);
for (const type of ["input", "change", "pick"]) {
  on(type, "form[data-api]", (form) => {
    form.setAttribute("autocomplete", "off");
    keepSoon();
  });
}
addEventListener("beforeunload", keepDrafts);

guardLeaving(() => guarded().some((form) => fileIn(form) || fieldsOf(form).some(isEdited)));
