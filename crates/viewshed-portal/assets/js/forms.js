// Forms and buttons that call the API, declared in markup. CONTRIBUTING.md lists the attributes.

import { ApiError } from "./api.js";
import { confirm, showSecrets } from "./dialogs.js";
import { on } from "./dom.js";
import { holding, perform, senderOf, showError } from "./forms/busy.js";
import { conflictNotice } from "./forms/conflict.js";
import { keepDrafts } from "./forms/drafts.js";
import { fieldsOf, revert } from "./forms/fields.js";
import { abandon, submissionOf } from "./forms/submission.js";
import { EarlierSaved } from "./once.js";
import { choicesMade } from "./picker.js";
import { hasRegions, refresh } from "./regions.js";
import { t } from "./strings.js";
import { go, toast } from "./toast.js";

export { formBody } from "./forms/body.js";
export { holding, perform, showError };

/**
 * @typedef {Parameters<typeof confirm>[0]} Question
 * @typedef {import("./forms/fields.js").Field} Field
 * @typedef {(form: HTMLElement, edited: Field[]) => Question | undefined | Promise<Question | undefined>} Asker
 */

/** @type {Asker[]} */
const askers = [];

/**
 * Lets a script put a question before any form is sent, on seeing its newly edited fields.
 * @param {Asker} asker
 */
export function askFirst(asker) {
  askers.push(asker);
}

/**
 * @param {HTMLElement} source
 * @param {HTMLElement[]} parts Those that are about to be sent.
 */
async function confirmed(source, parts) {
  const edited = fieldsOf(source).filter(submissionOf(source).isNew);
  const declared = parts.map(({ dataset }) => {
    const { confirm: title, confirmDetail: detail, confirmAction } = dataset;
    return title ? { title, detail, action: confirmAction ?? t("confirm") } : undefined;
  });
  const asked = await Promise.all(askers.map((asker) => asker(source, edited)));
  for (const question of [...asked, ...declared]) {
    if (question && !(await confirm(question))) return false;
  }
  return true;
}

/**
 * Sends what there is to send. A secret is shown only in the answer that makes it.
 * @param {HTMLElement} source
 */
async function send(source) {
  const submission = submissionOf(source);
  const task = () => submission.send();
  const secretLost = new ApiError(409, { code: "secret_lost" });
  try {
    const sending = source instanceof HTMLFormElement ? holding(senderOf(source), task) : task();
    const outcome = await sending;
    if (outcome.isRepeat && source.dataset.secret) throw secretLost;
    return outcome;
  } catch (error) {
    if (error !== secretLost && !(error instanceof EarlierSaved)) throw error;
    abandon(source);
    if (hasRegions()) await refresh();
    throw source.dataset.secret ? secretLost : error;
  }
}

/**
 * Leaves nothing in a form that counts as unsaved.
 * @param {HTMLElement} source
 */
function tidy(source) {
  abandon(source);
  if (source instanceof HTMLFormElement && "guard" in source.dataset) {
    for (const field of fieldsOf(source)) field.markSaved(field.now());
    for (const input of source.querySelectorAll("[type=file]")) Object.assign(input, { value: "" });
    keepDrafts();
  }
  source.closest("dialog")?.close();
}

/**
 * @param {HTMLElement} source
 * @param {any} answer
 * @param {string} [message]
 */
async function moveOn(source, answer, message) {
  const { then } = source.dataset;
  source.dispatchEvent(new CustomEvent("done", { bubbles: true, detail: answer }));
  if (then === "reload" || (!then && !hasRegions())) {
    return go(location.pathname + location.search, message);
  }
  if (then && then !== "stay") {
    const url = then.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(answer[name]));
    return go(url, message);
  }
  if (!then) await refresh();
  if (message) toast(message);
}

/** @param {HTMLElement} source */
async function call(source) {
  const { done, secret } = source.dataset;
  const submission = submissionOf(source);
  const parts = submission.pending();
  const isUnchanged = parts.length === 0 && !submission.isPartlySaved;
  if (!(await confirmed(source, parts))) {
    return source.dispatchEvent(new Event("declined", { bubbles: true }));
  }
  const { answer, news } = await send(source);
  if (news) {
    const said = conflictNotice(news, submission.isPartlySaved);
    showError(source, said);
    return said.focus();
  }
  tidy(source);
  if (secret) {
    const secrets = secret.split(" ");
    await showSecrets(
      done ?? "",
      secrets.map((field) => [t(`secret-${field}`), answer[field]]),
    );
  }
  await moveOn(source, answer, isUnchanged ? t("form-unchanged") : secret ? undefined : done);
}

on("submit", "form[data-api]", (form, event) => {
  event.preventDefault();
  // To the person, a picker beside the form belongs to what they are saving.
  const scope = "submitOnPick" in form.dataset ? form : form.closest("dialog, main");
  if (choicesMade(scope ?? form)) perform(form, () => call(form));
});

on("click", "button[data-api]", (button) => perform(button, () => call(button)));

on("pick", "form[data-submit-on-pick]", (form, event) => {
  if (/** @type {CustomEvent} */ (event).detail)
    /** @type {HTMLFormElement} */ (form).requestSubmit();
});

for (const type of ["done", "declined"]) {
  on(type, "form[data-submit-on-pick]", (form) => revert(/** @type {HTMLFormElement} */ (form)));
}

// A dialog starts afresh each time. `close` does not bubble.
document.addEventListener(
  "close",
  async ({ target }) => {
    const isClosed = target instanceof HTMLDialogElement && !target.open;
    const form = isClosed && target.querySelector("form[data-api]");
    if (!(form instanceof HTMLFormElement)) return;
    const { inDoubt, isPartlySaved } = submissionOf(form);
    abandon(form);
    revert(form);
    showError(form);
    if (!inDoubt && !isPartlySaved) return;
    if (hasRegions()) await refresh();
    toast(t("unanswered-discard"), "danger");
  },
  true,
);
