// The sharing sheet. A save replaces the whole state, so nothing can be saved until the current
// state has been read, and until the person has been shown what this very draft would do.

import { ApiError, api, messageOf } from "../api.js";
import { confirm } from "../dialogs.js";
import { fill, h, icon, latest, notice } from "../dom.js";
import { refresh } from "../regions.js";
import { t } from "../strings.js";
import { go, toast } from "../toast.js";
import { levelBadge } from "./badge.js";
import { changes, merge, readState, requestBody, startDraft } from "./draft.js";
import { editor } from "./editor.js";
import { conflictNotice, impact } from "./impact.js";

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

  #badge = h("span", { class: "nowrap" });
  #body = h("div", { class: "dialog-body" });
  #impact = h("div", { class: "impact", role: "status" });
  #saveButton = h("button", { class: "button primary", onclick: () => this.#save() }, t("save"));
  /** @type {HTMLDialogElement} */
  #dialog = h("dialog", {
    class: "sheet wide",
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
    const { name, type } = this.#resource;
    const onclick = () => this.#leave();
    fill(
      this.#dialog,
      h(
        "div",
        { class: "dialog-header" },
        h("span", { class: "tile", "data-tint": type }, icon(type)),
        h("h2", { id: "sheet-title", class: "grow" }, t("sheet-title", { name })),
        this.#badge,
        h(
          "button",
          { class: "button quiet square", "aria-label": t("close"), onclick },
          icon("close"),
        ),
      ),
      this.#body,
      h(
        "div",
        { class: "dialog-footer" },
        this.#impact,
        h("button", { class: "button", onclick }, t("cancel")),
        this.#saveButton,
      ),
    );
    document.body.appendChild(this.#dialog).showModal();
    return this.#load();
  }

  /** @param {object | null} body */
  #allowSaving(body) {
    this.#previewed = body;
    this.#saveButton.ariaDisabled = String(!body);
  }

  async #readSaved() {
    const query = new URLSearchParams({ ids: this.#resource.id });
    const { items } = await api("GET", `/v1/visibility/resources?${query}`);
    if (items.length === 0) throw new ApiError(404, null);
    return readState(items[0]);
  }

  async #load() {
    this.#allowSaving(null);
    fill(
      this.#body,
      h(
        "p",
        { class: "sheet-status", role: "status" },
        h("span", { class: "spinner" }),
        t("sheet-reading"),
      ),
    );
    try {
      const [saved, me] = await Promise.all([this.#readSaved(), api("GET", "/v1/me")]);
      const { type } = this.#resource;
      const holds = (/** @type {string} */ capability) => me.capabilities.includes(capability);
      const shelvable = type !== "artifact" && type !== "knowledge_base";
      const may = {
        publish: holds(`${type}.publish_org`),
        push: shelvable && holds(`${type}.manage`),
        liftDenies: holds("visibility.manage"),
      };
      this.#edit({
        saved,
        draft: startDraft(saved),
        may,
        shelvable,
        changed: () => this.#changed(),
      });
      /** @type {HTMLElement | null} */ (this.#body.querySelector(":checked"))?.focus();
    } catch (error) {
      const retry = retryButton(() => this.#load());
      fill(
        this.#body,
        notice(
          "danger",
          h("strong", {}, t("sheet-read-failed")),
          h("p", {}, messageOf(error)),
          retry,
        ),
      );
      retry.focus();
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

  #preview = latest(async (signal) => {
    if (this.#editing && this.#edited) {
      const { draft, saved, may } = this.#editing;
      const body = requestBody(draft, saved.version, may.push);
      try {
        const preview = await api("POST", `${this.#path}/preview`, body, { signal });
        this.#hidesFromSelf = preview.warnings.some(
          (/** @type {{code: string}} */ { code }) => code === "hides_from_self",
        );
        fill(this.#impact, impact(preview));
        this.#allowSaving(body);
      } catch (error) {
        if (!signal.aborted) await this.#refused(error);
      }
    } else {
      fill(this.#impact);
    }
    if (!signal.aborted) this.#impact.ariaBusy = null;
  }, 120);

  async #save() {
    const body = this.#previewed;
    if (!body) return;
    this.#allowSaving(null);
    // An edit made while the save is on its way would vanish with the sheet.
    this.#body.inert = true;
    const refusal = await api("PUT", this.#path, body).then(
      () => null,
      (error) => error,
    );
    this.#body.inert = false;
    if (refusal) return this.#refused(refusal);
    this.#dialog.close();
    if (this.#hidesFromSelf && location.pathname.startsWith("/resources/"))
      return go("/", t("sheet-saved"));
    await refresh();
    toast(t("sheet-saved"));
  }

  /** @param {unknown} error */
  async #refused(error) {
    const status = error instanceof ApiError ? error.status : 0;
    if (status === 409) return this.#catchUp();
    const passing = status === 0 || status === 429 || status >= 500;
    fill(
      this.#impact,
      notice("danger", h("p", {}, messageOf(error)), passing && retryButton(() => this.#changed())),
    );
  }

  /** Somebody else saved first: shows what they changed, and keeps this person's edits on top. */
  async #catchUp() {
    try {
      const theirs = await this.#readSaved();
      if (!this.#editing || theirs.version === this.#editing.saved.version) return this.#changed();
      const { saved, draft } = this.#editing;
      this.#edit({ ...this.#editing, saved: theirs, draft: merge(saved, draft, theirs) });
      const conflict = conflictNotice(saved, theirs);
      this.#body.prepend(conflict);
      conflict.focus();
    } catch (error) {
      await this.#refused(error);
    }
  }

  async #leave() {
    const question = {
      title: t("sheet-discard"),
      detail: t("sheet-discard-detail"),
      action: t("discard"),
    };
    if (!this.#edited || (await confirm(question))) this.#dialog.close();
  }
}

/** @param {() => unknown} onclick */
function retryButton(onclick) {
  return h("button", { class: "button small retry", onclick }, icon("refresh"), t("retry"));
}
