// Opens a cited passage beside the conversation. It is read anew each time, as the reader.

import { ApiError, messageOf } from "../api.js";
import { fill, find, h, icon, latest, notice, on } from "../dom.js";
import { fetchPage } from "../regions.js";
import { t } from "../strings.js";

const open = latest(async (signal, /** @type {Element} */ citation) => {
  const dialog = find("#passage", HTMLDialogElement);
  const body = find(".dialog-body", HTMLElement, dialog);
  const link = find("a", HTMLAnchorElement, dialog);
  const {
    passage: id = "",
    document: name,
    location,
    file,
  } = /** @type {HTMLElement} */ (citation).dataset;
  find("h2", HTMLElement, dialog).textContent = name ?? "";
  find("small", HTMLElement, dialog).textContent = location ?? "";
  dialog.dataset.cited = id;
  // An attachment belongs to its conversation, and has no page of its own.
  const path = `${file ? window.location.pathname : ""}/passages/${encodeURIComponent(id)}`;
  link.href = file ?? path;
  fill(link, t(file ? "chat-passage-file" : "chat-passage-open"), icon(file ? "download" : "next"));
  link.hidden = true;
  fill(body, h("span", { class: "spinner" }));
  dialog.showModal();
  try {
    const { page, status } = await fetchPage(path, signal);
    if (dialog.dataset.cited !== id) return;
    const drawn = page.querySelector("#cited .passage-body");
    // A session that has ended is led to the sign-in page.
    if (!drawn) throw new ApiError(status === 200 ? 401 : status, null);
    fill(body, h("blockquote", { class: "passage" }, drawn));
    link.hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    const gone = error instanceof ApiError && error.status === 404;
    fill(body, notice(gone ? "" : "danger", gone ? t("chat-passage-gone") : messageOf(error)));
    // If access has ended, so has the right to the answer that is still on the screen.
    if (gone) find("#thread", HTMLElement).dispatchEvent(new Event("stale", { bubbles: true }));
  }
});

// A passage leaves the screen with the answer that cited it.
on("redrawn", "#thread", (thread) => {
  const dialog = find("#passage", HTMLDialogElement);
  const { cited } = dialog.dataset;
  if (!cited || thread.querySelector(`.citation[data-passage="${CSS.escape(cited)}"]`)) return;
  delete dialog.dataset.cited;
  find("small", HTMLElement, dialog).textContent = "";
  find("h2", HTMLElement, dialog).textContent = t("chat-withheld");
  find("a", HTMLAnchorElement, dialog).hidden = true;
  fill(find(".dialog-body", HTMLElement, dialog), notice("", t("chat-passage-gone")));
});

on("click", "[data-passage]", (button) => {
  const citations = [...(button.closest("article")?.querySelectorAll(".citation") ?? [])];
  const citation = citations.find(
    (one) => one.getAttribute("data-passage") === button.dataset.passage,
  );
  if (citation) open(citation);
});
