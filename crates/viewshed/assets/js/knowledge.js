// A base's contents: uploading files, each with its outcome, and watching a sync.

import { ApiError, api, messageOf, upload } from "./api.js";
import { confirm } from "./dialogs.js";
import { fill, find, h, icon, on } from "./dom.js";
import { refresh } from "./regions.js";
import { t } from "./strings.js";
import { toast } from "./toast.js";

const SYNC_POLL_MS = 2000;
const uploads = find("#uploads", HTMLElement);
let queue = Promise.resolve();

/**
 * The names among `files` that an upload would replace.
 * @param {string} path
 * @param {File[]} files
 */
async function namesTaken(path, files) {
  const taken = new Set();
  for (let cursor = ""; cursor !== null; ) {
    const page = await api("GET", `${path}?limit=200${cursor && `&cursor=${cursor}`}`);
    for (const { name, synced } of page.items) if (!synced) taken.add(name);
    cursor = page.next_cursor;
  }
  return files.map(({ name }) => name).filter((name) => taken.has(name));
}

/**
 * Draws a file's row, and returns the work that sends it.
 * @param {string} path
 * @param {number} mostBytes
 * @param {File} file
 */
function enqueue(path, mostBytes, file) {
  const progress = h("progress", { value: 0, "aria-label": file.name });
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

  /** @param {number} fraction */
  const showProgress = (fraction) => {
    if (fraction < 1) progress.value = fraction;
    else progress.removeAttribute("value");
  };
  return async () => {
    try {
      if (file.size > mostBytes) throw new ApiError(413, { detail: t("documents-limit") });
      const query = new URLSearchParams({ name: file.name });
      const { passages } = await upload("POST", `${path}?${query}`, file, showProgress);
      fill(status, t("document-added", { count: passages }));
      row.dataset.outcome = "added";
    } catch (error) {
      fill(status, messageOf(error));
      row.dataset.outcome = "refused";
    }
    symbol.replaceWith(icon(row.dataset.outcome === "added" ? "check" : "warning"));
  };
}

const isUploading = () => uploads.querySelector("progress") !== null;

/**
 * @param {HTMLElement} zone
 * @param {File[]} files
 */
async function add(zone, files) {
  const { documents: path = "", mostBytes } = zone.dataset;
  const taken = await namesTaken(path, files);
  if (taken.length > 0) {
    const title = t("documents-replace-title", { count: taken.length });
    const detail = t("documents-replace-detail", { names: taken.slice(0, 10).join(", ") });
    if (!(await confirm({ title, detail, action: t("documents-replace") }))) return;
  }
  if (!isUploading()) fill(uploads);
  for (const file of files) queue = queue.then(enqueue(path, Number(mostBytes), file));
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

addEventListener("beforeunload", (event) => {
  if (isUploading()) event.preventDefault();
});

setInterval(() => {
  const isBusy = document.querySelector("dialog[open], [aria-busy]");
  if (document.querySelector("[data-running]") && !isBusy) refresh();
}, SYNC_POLL_MS);
