// A base's contents: uploading files, each with its outcome, and watching a sync.

import { ApiError, api, everyItem, LARGEST_PAGE, messageOf } from "./api.js";
import { confirm } from "./dialogs.js";
import { fill, find, h, icon, on, showProgress } from "./dom.js";
import { Once } from "./once.js";
import { refresh } from "./regions.js";
import { t } from "./strings.js";
import { guardLeaving, toast } from "./toast.js";

const SYNC_POLL_MS = 2000;
const uploads = find("#uploads", HTMLElement);
let queue = Promise.resolve();

/**
 * The files that wait or are on their way, which the server does not list yet.
 * @type {Set<File>}
 */
const waiting = new Set();

/**
 * The names that an upload would replace.
 * @param {string} path
 * @param {string[]} names
 */
async function namesTaken(path, names) {
  const before = [...waiting];
  // One request for each name, or for each page of the base, whichever are fewer.
  const { total } = await api("GET", `${path}?limit=1`);
  const stored = [];
  for (const q of total > names.length * LARGEST_PAGE ? names : [""]) {
    stored.push((await everyItem(path, { q })).filter(({ synced }) => !synced));
  }
  return new Set([...before, ...stored.flat(), ...waiting].map(({ name }) => name));
}

/**
 * Draws a file's row, and returns what sets its outcome.
 * @param {File} file
 * @param {HTMLProgressElement} progress
 */
function drawRow(file, progress) {
  const status = h("small", {}, progress);
  const symbol = icon("clock");
  const row = h(
    "li",
    {},
    symbol,
    h("div", { class: "grow" }, h("span", { class: "name" }, file.name), status),
  );
  uploads.append(row);
  uploads.hidden = false;
  return (/** @type {"added" | "refused"} */ outcome, /** @type {string} */ words) => {
    row.dataset.outcome = outcome;
    fill(status, words);
    symbol.replaceWith(icon(outcome === "added" ? "check" : "warning"));
  };
}

/**
 * @param {HTMLElement} zone
 * @param {File} file
 * @param {{replaces: boolean, isNamesake: boolean}} facts
 */
function enqueue(zone, file, { replaces, isNamesake }) {
  const progress = h("progress", { value: 0, "aria-label": file.name });
  const finish = drawRow(file, progress);
  if (isNamesake) return finish("refused", t("document-namesake"));
  const path = `${zone.dataset.documents}?${new URLSearchParams({ name: file.name })}`;
  const onProgress = (/** @type {number} */ fraction) => showProgress(progress, fraction);
  waiting.add(file);
  queue = queue.then(async () => {
    try {
      const isTooLarge = file.size > Number(zone.dataset.mostBytes);
      if (isTooLarge) throw new ApiError(413, { detail: t("documents-limit") });
      const { answer, isRepeat } = await new Once().send("POST", path, file, { onProgress });
      const key = replaces ? "document-replaced" : "document-added";
      if (isRepeat) finish("added", t("saved"));
      else {
        const unread = answer.unread_pages.length;
        const scans = unread > 0 ? [t("document-has-scans", { count: unread })] : [];
        finish("added", [t(key, { count: answer.passages }), ...scans].join(" · "));
      }
    } catch (error) {
      finish("refused", messageOf(error));
    }
    waiting.delete(file);
  });
}

const isUploading = () => waiting.size > 0;

/**
 * @param {HTMLElement} zone
 * @param {File[]} files
 */
async function add(zone, files) {
  const names = [...new Set(files.map(({ name }) => name))];
  const taken = await namesTaken(zone.dataset.documents ?? "", names);
  const replaced = names.filter((name) => taken.has(name));
  if (replaced.length > 0) {
    const title = t("documents-replace-title", { count: replaced.length });
    const detail = t("documents-replace-detail", { names: replaced.slice(0, 10).join(", ") });
    if (!(await confirm({ title, detail, action: t("documents-replace") }))) return;
  }
  if (!isUploading()) fill(uploads);
  const seen = new Set();
  for (const file of files) {
    enqueue(zone, file, { replaces: taken.has(file.name), isNamesake: seen.has(file.name) });
    seen.add(file.name);
  }
  await queue;
  uploads.prepend(...uploads.querySelectorAll("[data-outcome=refused]"));
  uploads.scrollTop = 0;
  await refresh();
}

/**
 * @param {HTMLElement} zone
 * @param {FileList | null | undefined} list
 */
function receive(zone, list) {
  if (list?.length) add(zone, [...list]).catch((error) => toast(messageOf(error), "danger"));
}

on("change", "[data-documents]", (zone) => {
  const input = find("input", HTMLInputElement, zone);
  receive(zone, input.files);
  input.value = "";
});

// Left to the input, a drop would silently lose the files whose format is not read.
on("dragover", "[data-documents]", (_, event) => event.preventDefault());
on("drop", "[data-documents]", (zone, event) => {
  event.preventDefault();
  receive(zone, /** @type {DragEvent} */ (event).dataTransfer?.files);
});

on("input", ".knowledge-search", () => {
  if (!isUploading()) uploads.hidden = true;
});

guardLeaving(isUploading);

setInterval(() => {
  const isBusy = document.querySelector("dialog[open], [aria-busy]");
  if (document.querySelector("[data-running]") && !isBusy) refresh();
}, SYNC_POLL_MS);
