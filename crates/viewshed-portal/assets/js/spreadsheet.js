// Importing people: choosing a file runs it dry, and only the button under that report saves it.

import { ApiError, messageOf, upload } from "./api.js";
import { causeInWords } from "./causes.js";
import { fill, find, h, identity, notice, showProgress } from "./dom.js";
import { perform } from "./forms.js";
import { Once } from "./once.js";
import { t } from "./strings.js";
import { timeInWords } from "./time.js";
import { go } from "./toast.js";

/**
 * @typedef {object} Change
 * @property {number} row
 * @property {string} email
 * @property {string} name
 * @property {boolean} is_new
 * @property {{field: string, before: string, after: string}[]} changed
 * @property {string[]} joins
 * @property {string[]} leaves
 * @property {string[]} lifts_denies_of
 * @property {boolean} takes_denies
 * @property {boolean} suspends
 *
 * @typedef {object} Report
 * @property {number} records
 * @property {Record<string, number>} changes
 * @property {string[]} ignored_columns
 * @property {string[]} ignored_sheets
 * @property {string[]} new_departments
 * @property {string[]} new_groups
 * @property {Change[]} people
 * @property {number} rows_lifting_denies
 * @property {number} rows_suspending
 */

const NAMES_SHOWN = 12;

const form = find("#spreadsheet", HTMLFormElement);
const input = find("[type=file]", HTMLInputElement, form);
const progress = find("progress", HTMLProgressElement, form);
const outcome = find("#outcome", HTMLElement, form);

/**
 * The bytes that were checked, so that a file edited since cannot be saved unseen.
 * @type {{name: string, file: Blob, report: Report, once: Once} | undefined}
 */
let checked;

/**
 * @template Answer
 * @param {(onProgress: (fraction: number) => void) => Promise<Answer>} send
 */
async function withProgress(send) {
  progress.hidden = false;
  input.disabled = true;
  try {
    return await send((fraction) => showProgress(progress, fraction));
  } finally {
    progress.hidden = true;
    input.disabled = false;
  }
}

/**
 * It may lift denies, so that it lists those rows and does not stop at them.
 * @param {Blob} file
 * @returns {Promise<Report>}
 */
const dryRun = (file) =>
  withProgress((onProgress) =>
    upload("POST", "/v1/people.csv?dry_run=true&lift_denies=true", file, onProgress),
  );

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

/**
 * @param {string} field
 * @param {string} value
 */
function inWords(field, value) {
  if (!value) return t("csv-not-set");
  return field === "ends_at" ? timeInWords(value) : value;
}

/** @param {Change} change */
function row({ email, name, is_new, changed, joins, leaves, takes_denies, suspends }) {
  const moves = [
    ...changed.map(({ field, before, after }) =>
      t(`csv-field-${field}`, { before: inWords(field, before), after: inWords(field, after) }),
    ),
    joins.length > 0 && t("csv-joins", { names: joins.join(", ") }),
    leaves.length > 0 && t("csv-leaves", { names: leaves.join(", ") }),
    takes_denies && t("csv-takes-denies"),
    suspends && t("csv-suspends"),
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
const lifts = ({ people }) => people.filter((change) => change.lifts_denies_of.length > 0);

/** @param {Report} report */
function askToLift(report) {
  const count = report.rows_lifting_denies;
  const listed = lifts(report).map(({ row, name, lifts_denies_of }) =>
    h("li", {}, t("csv-lift-row", { row: String(row), name, names: lifts_denies_of.join(", ") })),
  );
  const box = h("input", { type: "checkbox", required: true });
  const question = h(
    "div",
    { class: "stack tight" },
    h("p", {}, t("csv-lifts", { count })),
    h("ul", {}, listed),
    count > listed.length && h("p", {}, t("and-more", { count: count - listed.length })),
    h("label", { class: "check" }, box, h("span", {}, t("csv-lift-confirm"))),
  );
  return count > 0 && notice("warning", question);
}

/** @param {Report} report */
function describe(report) {
  const added = report.changes["person.created"] ?? 0;
  const changed = report.changes["person.updated"] ?? 0;
  const ignored = [
    listing("warning", "csv-ignored", report.ignored_columns),
    listing("warning", "csv-ignored-sheets", report.ignored_sheets),
  ];
  if (added + changed === 0) return [notice("", t("csv-in-step")), ...ignored];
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
    askToLift(report),
    report.rows_suspending > 0 &&
      notice("warning", t("csv-suspending", { count: report.rows_suspending })),
    ...ignored,
    listing("accent", "csv-new-departments", report.new_departments),
    listing("accent", "csv-new-groups", report.new_groups),
    h("ul", { class: "rows" }, report.people.map(row)),
    unlisted > 0 && h("p", { class: "muted" }, t("and-more", { count: unlisted })),
  ];
}

/** A refusal has a line for each bad row. @param {unknown} error */
function refusal(error) {
  const lines = error instanceof ApiError ? error.detail.split("\n") : [];
  if (lines.length < 2) return notice("danger", messageOf(error));
  const rows = lines.map((line) => h("li", {}, causeInWords(line)));
  return notice("danger", h("p", {}, t("csv-faults")), h("ul", {}, rows));
}

/**
 * @param {string} name
 * @param {ReturnType<typeof describe>} parts
 */
function show(name, parts) {
  const title = h("h3", { tabindex: -1 }, name);
  fill(outcome, title, parts);
  title.focus();
}

input.addEventListener("change", async () => {
  const [chosen] = input.files ?? [];
  if (!chosen) return;
  const { name } = chosen;
  checked = undefined;
  show(name, []);
  try {
    const file = new Blob([await chosen.arrayBuffer()]);
    checked = { name, file, report: await dryRun(file), once: new Once() };
    show(name, describe(checked.report));
  } catch (error) {
    show(name, [refusal(error)]);
  }
  // Choosing the same file again, once it is corrected, must count as a change.
  input.value = "";
});

/** What ticking the box agrees to. @param {Report} report */
const consentOf = (report) =>
  JSON.stringify([
    report.rows_lifting_denies,
    lifts(report).map((c) => [c.row, c.lifts_denies_of]),
  ]);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  perform(form, async () => {
    if (!checked) return;
    const { name, file, report, once } = checked;
    // The directory or a rule may have changed since the report was drawn.
    const now = await dryRun(file);
    if (now.rows_lifting_denies > 0 && consentOf(now) !== consentOf(report)) {
      checked.report = now;
      return show(name, [notice("danger", t("csv-lifts-changed")), ...describe(now)]);
    }
    const path = `/v1/people.csv?lift_denies=${report.rows_lifting_denies > 0}`;
    await withProgress((onProgress) => once.send("POST", path, file, { onProgress }));
    go("/directory", t("csv-imported"));
  });
});
