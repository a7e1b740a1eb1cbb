// The requests that one press of a form's or an action's button makes, through to a known outcome.

import { ApiError, api, messageOf } from "../api.js";
import { showProgress } from "../dom.js";
import { EarlierSaved, Once } from "../once.js";
import { t } from "../strings.js";
import { requestOf } from "./body.js";
import { catchUp } from "./conflict.js";
import { fieldsOf, fileIn, isEdited, isEnabled, partOf } from "./fields.js";

/**
 * @typedef {import("./fields.js").Field} Field
 * @typedef {{answer: any, isRepeat: boolean, news?: import("./conflict.js").News}} Outcome
 */

/** Enough to learn of an earlier try, to catch up with it, and to save. */
const MOST_ROUNDS = 5;

/** @type {WeakMap<HTMLElement, Submission>} */
const submissions = new WeakMap();

/** @param {HTMLElement} source A form or button with `data-api`. */
export function submissionOf(source) {
  const submission = submissions.get(source) ?? new Submission(source);
  submissions.set(source, submission);
  return submission;
}

/**
 * What is sent next is a new change, and no retry of the last.
 * @param {HTMLElement} source
 */
export const abandon = (source) => submissions.delete(source);

class Submission {
  #source;
  /** @type {Map<HTMLElement, Once>} */
  #senders = new Map();
  /**
   * By field, the values that were sent with no word of whether they were saved.
   * @type {Map<string, string[]>}
   */
  #unconfirmed = new Map();
  /**
   * The id of what this form has created so far. From then on it edits that.
   * @type {string | null}
   */
  #made = null;
  /** @type {File | undefined} */
  #sentFile;
  /** Whether one of several requests has gone through. */
  isPartlySaved = false;

  /** @param {HTMLElement} source */
  constructor(source) {
    this.#source = source;
  }

  get inDoubt() {
    return [...this.#senders.values()].some((once) => once.inDoubt);
  }

  /** The key of the form's own request, while its outcome is unknown. */
  get openKey() {
    const once = this.#senders.get(this.#source);
    return once?.inDoubt ? once.key : undefined;
  }

  set openKey(key) {
    this.#senders.set(this.#source, new Once(key));
  }

  /**
   * Whether a field has a value that was never sent.
   * @param {Field} field
   */
  isNew = (field) => isEdited(field) && !this.#wasSent(field, field.now().value);

  /** The parts that have something to send. What is created comes first, and an edit last. */
  pending() {
    const source = this.#source;
    const parts = [...source.querySelectorAll("fieldset")].filter((part) => part.dataset.part);
    const waiting = parts.filter((part) => {
      const file = fileIn(part);
      return file ? file !== this.#sentFile : this.#touchedIn(part).length > 0;
    });
    if (!this.#isEdit) return [source, ...waiting];
    return this.#touchedIn(source).length > 0 ? [...waiting, source] : waiting;
  }

  /** @returns {Promise<Outcome>} With `news` if it stopped at somebody else's change. */
  async send() {
    /** @type {Outcome} */
    let outcome = { answer: {}, isRepeat: false };
    for (let round = 1; ; round++) {
      try {
        for (const part of this.pending()) {
          const sent = await this.#sendPart(part);
          if (part === this.#source) outcome = sent;
        }
        return outcome;
      } catch (error) {
        if (round === MOST_ROUNDS) throw await this.#explained(error);
        if (error instanceof EarlierSaved && this.#goesOnFrom(error)) continue;
        if (!(error instanceof ApiError) || error.status !== 412)
          throw await this.#explained(error);
        const news = await this.#catchUp();
        if (news) return { ...outcome, news };
      }
    }
  }

  get #isEdit() {
    const isForm = this.#source instanceof HTMLFormElement;
    return isForm && /^PATCH [^{]+$/.test(this.#source.dataset.api ?? "");
  }

  /**
   * @param {Field} field
   * @param {string} value
   */
  #wasSent(field, value) {
    return this.#unconfirmed.get(field.key)?.includes(value.trim()) ?? false;
  }

  /** A field that was put back after a lost answer may still have to be put back on the server. */
  #isTouched = (/** @type {Field} */ field) => isEdited(field) || this.#unconfirmed.has(field.key);

  /** @param {HTMLElement} part */
  #fieldsIn(part) {
    return fieldsOf(part).filter(({ control }) => partOf(control) === part);
  }

  /** @param {HTMLElement} part */
  #touchedIn(part) {
    return this.#fieldsIn(part)
      .filter(isEnabled)
      .filter((field) => this.#isTouched(field) || "unsaved" in field.control.dataset);
  }

  /** @param {HTMLElement} part */
  #request(part) {
    const isEdit = part === this.#source && this.#isEdit;
    return requestOf(part, this.#made, isEdit ? this.#touchedIn(part) : undefined);
  }

  /** @param {HTMLElement} part */
  async #sendPart(part) {
    const { method, path, body } = this.#request(part);
    const once = this.#senders.get(part) ?? new Once();
    this.#senders.set(part, once);
    const holder = [part, this.#source].find(({ dataset }) => dataset.ifMatch)?.dataset;
    /** @type {Record<string, string>} */
    const headers = holder?.ifMatch ? { "If-Match": holder.ifMatch } : {};
    const progress = body instanceof File ? part.querySelector("progress") : null;
    const onProgress = (/** @type {number} */ fraction) => showProgress(progress, fraction);
    progress?.removeAttribute("hidden");
    try {
      const { answer, etag, isRepeat } = await once.send(method, path, body, {
        headers,
        onProgress,
      });
      if (holder && etag) holder.ifMatch = etag;
      if (body instanceof File) this.#sentFile = body;
      if (method === "POST") this.#made = answer?.id ?? null;
      else if (!this.#made && !this.#source.dataset.api?.includes("{")) this.#markSaved(part);
      return { answer, isRepeat };
    } catch (error) {
      if (once.inDoubt) this.#noteUnconfirmed(part);
      throw error;
    } finally {
      progress?.setAttribute("hidden", "");
    }
  }

  /** @param {HTMLElement} part */
  #noteUnconfirmed(part) {
    for (const field of this.#touchedIn(part)) {
      const values = this.#unconfirmed.get(field.key) ?? [];
      this.#unconfirmed.set(field.key, [...values, field.now().value.trim()]);
    }
  }

  /** @param {HTMLElement} part */
  #markSaved(part) {
    this.isPartlySaved = true;
    for (const field of this.#fieldsIn(part)) {
      field.markSaved(field.now());
      field.control.removeAttribute("data-unsaved");
      this.#unconfirmed.delete(field.key);
    }
  }

  /**
   * An edit is simply made on top of the earlier one. What this page created is amended.
   * @param {EarlierSaved} earlier
   */
  #goesOnFrom(earlier) {
    if (this.#made || !this.#source.dataset.api?.startsWith("POST")) return true;
    if (this.#unconfirmed.size > 0) this.#made = earlier.made;
    this.isPartlySaved = this.#made !== null;
    return this.isPartlySaved;
  }

  #catchUp() {
    const form = /** @type {HTMLFormElement} */ (this.#source);
    const file = fileIn(form);
    return catchUp(form, {
      isTouched: this.#isTouched,
      // A file takes the place of the fields that choosing it disables.
      wrote: (field, { value }) =>
        this.#wasSent(field, value) || (this.#sentFile !== undefined && !isEnabled(field)),
      hasFile: file !== undefined && file !== this.#sentFile,
    });
  }

  /**
   * Adds to a failure what was saved before it. What was created only to hold a file that is then
   * refused is taken away again.
   * @param {unknown} error
   */
  async #explained(error) {
    const isEmpty = this.#made !== null && fileIn(this.#source) !== undefined;
    if (isEmpty && !this.inDoubt && (await this.#unmake())) return error;
    if (!(error instanceof ApiError) || !(isEmpty || this.isPartlySaved)) return error;
    const message = t(isEmpty ? "form-made-empty" : "form-part-saved", { cause: messageOf(error) });
    return Object.assign(error, { message });
  }

  async #unmake() {
    try {
      await api("DELETE", this.#request(this.#source).path);
      this.#made = null;
      this.isPartlySaved = false;
    } catch {
      // It stays, and the next try goes on with it.
    }
    return this.#made === null;
  }
}
