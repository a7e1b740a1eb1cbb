// The sharing sheet. A save replaces the whole state, so nothing can be saved until the current
// state has been read, and until the person has been shown what this very draft would do.

import { ApiError, api } from "../api.js";
import { confirm } from "../dialogs.js";
import { fill, h, latest, notice } from "../dom.js";
import { holding } from "../forms.js";
import { isUnanswered, Once } from "../once.js";
import { choicesMade, hasUnpicked } from "../picker.js";
import { refresh } from "../regions.js";
import { t } from "../strings.js";
import { go, toast } from "../toast.js";
import { levelBadge } from "./badge.js";
import { clashQuestion, conflictNotice } from "./conflict.js";
import { changes, requestBody, startDraft, withStandingRules } from "./draft.js";
import { editor, markBlocked } from "./editor.js";
import { failure, frame, reading } from "./frame.js";
import { impact } from "./impact.js";
import { merge, takeMine } from "./merge.js";
import { readPowers, readSaved } from "./saved.js";

/** @typedef {{id: string, name: string, type: string}} Resource */
/** @typedef {import("./editor.js").Editing} Editing */

/** @param {Resource} resource */
export function openSheet(resource) {
  return new Sheet(resource).open();
}

class Sheet {
  #resource;
  #path;
  /** @type {Editing | null} */
  #editing = null;
  /** The body that was last previewed, while it is still the draft. @type {object | null} */
  #previewed = null;
  #hidesFromSelf = false;
  #once = new Once();
  /** Drafts whose save got no answer, and so may be saved. @type {import("./draft.js").Draft[]} */
  #unanswered = [];
  /** Whether questions about a clash stand in for the editor. */
  #asking = false;
  /** Whether the page behind shows a sharing that has been replaced. */
  #stale = false;

  #badge = h("span", { class: "nowrap" });
  #body = h("div", { class: "dialog-body" });
  #impact = h("div", { class: "impact", role: "status" });
  #saveButton = h("button", { class: "button primary", onclick: () => this.#save() }, t("save"));
  /** @type {HTMLDialogElement} */
  #dialog = h("dialog", {
    class: "sheet",
    "aria-labelledby": "sheet-title",
    oncancel: (event) => {
      if (!event.cancelable) return;
      event.preventDefault();
      this.#leave();
    },
    onclose: () => this.#dialog.remove(),
  });

  /** @param {Resource} resource */
  constructor(resource) {
    this.#resource = resource;
    this.#path = `/v1/visibility/resources/${encodeURIComponent(resource.id)}`;
  }

  open() {
    const parts = { badge: this.#badge, body: this.#body, impact: this.#impact };
    fill(
      this.#dialog,
      frame(this.#resource, { ...parts, save: this.#saveButton }, () => this.#leave()),
    );
    document.body.appendChild(this.#dialog).showModal();
    return this.#load();
  }

  /** @param {object | null} body */
  #allowSaving(body) {
    this.#previewed = body;
    this.#saveButton.ariaDisabled = String(!body);
  }

  async #load() {
    this.#allowSaving(null);
    fill(this.#body, reading());
    try {
      const { id, type } = this.#resource;
      const [saved, powers] = await Promise.all([readSaved(id), readPowers(type)]);
      this.#edit({ saved, draft: startDraft(saved), ...powers, changed: () => this.#changed() });
      /** @type {HTMLElement | null} */ (this.#body.querySelector(":checked"))?.focus();
    } catch (error) {
      fill(
        this.#body,
        failure(error, () => this.#load(), t("sheet-read-failed")),
      );
      this.#body.querySelector("button")?.focus();
    }
  }

  /** @param {Editing} editing */
  #edit(editing) {
    this.#editing = editing;
    fill(this.#badge, levelBadge(editing.saved));
    fill(this.#body, editor(editing));
    this.#changed();
  }

  get #edited() {
    return this.#editing !== null && changes(this.#editing.saved, this.#editing.draft).length > 0;
  }

  #changed() {
    this.#allowSaving(null);
    this.#impact.ariaBusy = "true";
    this.#preview();
  }

  /** An unedited sharing is previewed too, to learn whom it lists in vain. */
  #preview = latest(async (signal) => {
    if (this.#editing && !this.#asking) {
      const { draft, saved, may } = this.#editing;
      const body = requestBody(draft, saved.version, may.push);
      try {
        const preview = await api("POST", `${this.#path}/preview`, body, { signal });
        this.#hidesFromSelf = preview.warnings.some(
          (/** @type {{code: string}} */ { code }) => code === "hides_from_self",
        );
        markBlocked(this.#body, preview.blocked);
        fill(this.#impact, this.#edited && impact(preview));
        this.#allowSaving(this.#edited ? body : null);
      } catch (error) {
        if (!signal.aborted) await this.#refused(error);
      }
    }
    if (!signal.aborted) this.#impact.ariaBusy = null;
  }, 120);

  /** @returns {Promise<unknown>} */
  async #save() {
    const body = this.#previewed;
    if (!choicesMade(this.#dialog) || !body || !this.#editing || this.#saving) return;
    try {
      await holding(this.#saveButton, () => this.#once.send("PUT", this.#path, body));
    } catch (error) {
      const mayBeSaved = isUnanswered(error) || (error instanceof ApiError && error.status >= 500);
      if (!mayBeSaved) {
        this.#allowSaving(null);
        return this.#refused(error);
      }
      this.#unanswered.push(structuredClone(this.#editing.draft));
      return fill(
        this.#impact,
        failure(error, () => this.#save()),
      );
    }
    this.#dialog.close();
    if (this.#hidesFromSelf && location.pathname.startsWith("/resources/"))
      return go("/library", t("sheet-saved"));
    await refresh();
    toast(t("sheet-saved"));
  }

  get #saving() {
    return this.#saveButton.hasAttribute("aria-busy");
  }

  /**
   * @param {unknown} error
   * @returns {Promise<unknown>}
   */
  async #refused(error) {
    const { status = 0, code = "" } = error instanceof ApiError ? error : {};
    if (code === "version_conflict" || code === "already_done") return this.#catchUp();
    const passing = status === 0 || status === 429 || status >= 500;
    fill(this.#impact, failure(error, passing ? () => this.#changed() : undefined));
  }

  /** The sharing has moved on, by this person's own unanswered save or by somebody else's. */
  async #catchUp() {
    let current;
    try {
      current = await readSaved(this.#resource.id);
    } catch (error) {
      return this.#refused(error);
    }
    if (!this.#editing || current.version === this.#editing.saved.version) return this.#changed();
    const { saved, draft, may } = this.#editing;
    const wasOwn = this.#unanswered.some(
      (sent) => changes(withStandingRules(sent, saved, current), current).length === 0,
    );
    this.#unanswered = [];
    this.#once = new Once();
    this.#stale = true;
    if (wasOwn) {
      const completed = withStandingRules(draft, saved, current);
      this.#edit({ ...this.#editing, saved: current, draft: completed });
      return this.#body.prepend(notice("accent", t("sheet-earlier-saved")));
    }
    const merged = merge(saved, draft, current, may.push);
    this.#editing = { ...this.#editing, saved: current, draft: merged.draft };
    this.#settle(this.#editing, saved, merged.clashes, "kept");
  }

  /**
   * Asks about each clash in turn, and then shows the editor again.
   * @param {Editing} editing
   * @param {Editing["saved"]} before
   * @param {import("./merge.js").Clash[]} clashes
   * @param {"kept" | "chosen"} outcome
   */
  #settle(editing, before, [clash, ...others], outcome) {
    const { saved, draft } = editing;
    this.#asking = Boolean(clash);
    this.#edit(editing);
    fill(this.#impact);
    if (clash) {
      const question = clashQuestion(clash, saved.owner, (side) => {
        if (side === "mine") takeMine(draft, clash);
        this.#settle(editing, before, others, "chosen");
      });
      fill(this.#body, question);
    }
    const left = this.#edited ? outcome : "nothing-left";
    const conflict = conflictNotice(before, saved, clash ? "clash" : left);
    this.#body.prepend(conflict);
    conflict.focus();
  }

  async #leave() {
    if (this.#saving) return;
    const inDoubt = this.#unanswered.length > 0;
    const question = {
      title: t("sheet-discard"),
      detail: t(inDoubt ? "unanswered-discard" : "sheet-discard-detail"),
      action: t("discard"),
    };
    const wouldLose = inDoubt || this.#asking || this.#edited || hasUnpicked(this.#dialog);
    if (wouldLose && !(await confirm(question))) return;
    this.#dialog.close();
    if (inDoubt || this.#stale) await refresh();
  }
}
