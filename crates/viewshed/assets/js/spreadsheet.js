// Importing people: choosing a file runs it dry, and only the button under that report saves it.

import { messageOf, upload } from "./api.js";
import { fill, find, h, identity, notice } from "./dom.js";
import { perform } from "./forms.js";
import { t } from "./strings.js";
import { go } from "./toast.js";

/**
 * @typedef {{email: string, name: string, is_new: boolean, joins: string[], leaves: string[]}} Change
 * @typedef {object} Report
 * @property {number} records
 * @property {Record<string, number>} changes
 * @property {string[]} ignored_columns
 * @property {string[]} new_departments
 * @property {string[]} new_groups
 * @property {Change[]} people
 */

const NAMES_SHOWN = 12;

const form = find("#spreadsheet", HTMLFormElement);
const input = find("[type=file]", HTMLInputElement, form);
const progress = find("progress", HTMLProgressElement, form);
const outcome = find("#outcome", HTMLElement, form);

/**
 * The bytes that were checked, so that a file edited since cannot be saved unseen.
 * @type {Blob | undefined}
 */
let checked;

/**
 * @param {Blob} file
 * @param {boolean} dryRun
 * @returns {Promise<Report>}
 */
async function send(file, dryRun) {
  progress.hidden = false;
  input.disabled = true;
  try {
    return await upload("POST", `/v1/people.csv?dry_run=${dryRun}`, file, (fraction) => {
      if (fraction < 1) progress.value = fraction;
      else progress.removeAttribute("value");
    });
  } finally {
    progress.hidden = true;
    input.disabled = false;
  }
}

/**
 * @param {"accent" | "warning"} tone
 * @param {string} key
 * @param {string[]} all
 */
function listing(tone, key, all) {
  const shown = all.slice(0, NAMES_SHOWN).join(", ");
  const count = Math.max(0, all.length - NAMES_SHOWN);
  const names = t("names-and-more", { names: shown, count });
  return all.length > 0 && notice(tone, t(key, { names }));
}

/** @param {Change} change */
function row({ email, name, is_new, joins, leaves }) {
  const moves = [
    joins.length > 0 && t("csv-joins", { names: joins.join(", ") }),
    leaves.length > 0 && t("csv-leaves", { names: leaves.join(", ") }),
  ].filter(Boolean);
  const badge = h("span", { class: is_new ? "badge accent" : "badge" });
  return h(
    "li",
    {},
    identity("person", name, [email, ...moves].join(" · ")),
    fill(badge, t(is_new ? "csv-new" : "csv-changed")),
  );
}

/** @param {Report} report */
function describe(report) {
  const added = report.changes["person.created"] ?? 0;
  const changed = report.changes["person.updated"] ?? 0;
  const ignored = listing("warning", "csv-ignored", report.ignored_columns);
  if (added + changed === 0) return [notice("", t("csv-in-step")), ignored];
  const unlisted = added + changed - report.people.length;
  const counts = [
    t("csv-count-new", { count: added }),
    t("csv-count-changed", { count: changed }),
    t("csv-count-same", { count: report.records - added - changed }),
  ];
  return [
    h(
      "div",
      { class: "cluster spread" },
      h("p", {}, counts.join(" · "), h("span", { class: "muted" }, ` · ${t("csv-unsaved")}`)),
      h("button", { class: "button primary" }, t("csv-apply", { count: added + changed })),
    ),
    ignored,
    listing("accent", "csv-new-departments", report.new_departments),
    listing("accent", "csv-new-groups", report.new_groups),
    h("ul", { class: "rows" }, report.people.map(row)),
    unlisted > 0 && h("p", { class: "muted" }, t("and-more", { count: unlisted })),
  ];
}

input.addEventListener("change", async () => {
  const [file] = input.files ?? [];
  if (!file) return;
  const title = h("h3", { tabindex: -1 }, file.name);
  fill(outcome, title);
  try {
    checked = new Blob([await file.arrayBuffer()]);
    fill(outcome, title, describe(await send(checked, true)));
  } catch (error) {
    fill(outcome, title, notice("danger", messageOf(error)));
  }
  // Choosing the same file again, once it is corrected, must count as a change.
  input.value = "";
  title.focus();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  perform(form, async () => {
    if (!checked) return;
    await send(checked, false);
    go("/directory", t("csv-imported"));
  });
});
