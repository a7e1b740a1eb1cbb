// Files that are picked, dropped or pasted. Each is read at once, so a refusal comes before Send.

import { ApiError, api, messageOf, upload } from "../api.js";
import { fill, find, h, icon } from "../dom.js";
import { t } from "../strings.js";
import { toast } from "../toast.js";

/**
 * It has an `id` once it has been read, or an `error` if it was refused.
 * @typedef {{name: string, id?: string, error?: string, unread?: number}} Attached
 */

/**
 * Hands over the files that a person brings to the page.
 * @param {HTMLFormElement} form
 * @param {(files: File[]) => void} take
 */
function receive(form, take) {
  const input = find("#file", HTMLInputElement, form);
  const cover = find(".chat-drop", HTMLElement);
  find("#attach", HTMLElement, form).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    take([...(input.files ?? [])]);
    input.value = "";
  });
  form.addEventListener("paste", (event) => {
    const pasted = event.clipboardData;
    // Office programs copy a picture of the text along with it.
    const isText = pasted?.types.includes("text/html") && pasted.getData("text/plain");
    if (!pasted?.files.length || isText) return;
    event.preventDefault();
    take([...pasted.files]);
  });
  const bringsFiles = (/** @type {DragEvent} */ event) =>
    event.dataTransfer?.types.includes("Files") && form.offsetParent !== null;
  addEventListener("dragover", (event) => {
    if (!bringsFiles(event)) return;
    event.preventDefault();
    cover.hidden = false;
  });
  addEventListener("dragleave", () => {
    cover.hidden = true;
  });
  addEventListener("drop", (event) => {
    cover.hidden = true;
    if (!bringsFiles(event)) return;
    event.preventDefault();
    take([...(event.dataTransfer?.files ?? [])]);
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {import("./destination.js").Destination} destination
 * @param {Attached[]} files Those of an earlier page.
 * @param {(read: Attached[]) => void} keep Is told of those that have been read.
 */
export function mountAttachments(form, destination, files, keep) {
  const list = find("#files", HTMLElement, form);
  const field = find("textarea", HTMLElement, form);
  const most = Number(form.dataset.mostBytes);
  /** Uploads and removals take turns. @type {Promise<unknown>} */
  let queue = Promise.resolve();
  const read = () => files.filter(({ id }) => id);

  const chip = (/** @type {Attached} */ file) =>
    h(
      "li",
      { class: `file ${file.error ? "refused" : ""}` },
      file.id || file.error ? icon(file.error ? "warning" : "file") : h("i", { class: "spinner" }),
      h(
        "span",
        { class: "grow" },
        h("span", { class: "truncate", title: file.name }, file.name),
        !file.id && h("small", {}, file.error ?? t("chat-file-reading")),
        file.id && file.unread
          ? h("small", {}, t("chat-file-unread", { count: file.unread }))
          : null,
      ),
      h(
        "button",
        {
          type: "button",
          class: "button quiet small square",
          "aria-label": t("chat-file-remove", { name: file.name }),
          onclick: () => remove(file),
        },
        icon("close"),
      ),
    );

  const draw = () => {
    const hadFocus = list.contains(document.activeElement);
    fill(list, files.map(chip));
    if (hadFocus) field.focus();
    keep(read());
  };

  /** A conversation that was made only to hold files goes with the last of them. */
  const tidy = async () => {
    if (files.every(({ error }) => error)) await destination.discard();
    draw();
  };

  const remove = (/** @type {Attached} */ file) => {
    files = files.filter((other) => other !== file);
    draw();
    queue = queue
      .then(() => file.id && api("DELETE", `${destination.path}/attachments/${file.id}`))
      .catch((error) => error.status === 404 || toast(messageOf(error), "danger"))
      .then(tidy);
  };

  /**
   * @param {Attached} file
   * @param {File} content
   */
  const send = async (file, content) => {
    if (!files.includes(file)) return;
    try {
      const detail = t("chat-file-limit", { count: Math.floor(most / 2 ** 20) });
      if (content.size > most) throw new ApiError(413, { detail });
      await destination.open();
      const path = `${destination.path}/attachments?name=${encodeURIComponent(file.name)}`;
      const { id, unread_pages: unread } = await upload("POST", path, content);
      Object.assign(file, { id, unread: unread.length });
    } catch (error) {
      file.error = messageOf(error);
    }
    await tidy();
  };

  receive(form, (brought) => {
    if ("editing" in form.dataset) return toast(t("chat-file-editing"), "danger");
    for (const content of brought) {
      const file = { name: content.name };
      files.push(file);
      queue = queue.then(() => send(file, content));
    }
    draw();
    field.focus();
  });
  draw();

  return {
    isEmpty: () => files.every(({ error }) => error),
    /** The ids to send, or null if a file was refused after the person had pressed Send. */
    async ready() {
      const awaited = files.filter(({ error }) => !error);
      await queue;
      const wanted = awaited.filter((file) => files.includes(file));
      return wanted.some(({ error }) => error) ? null : wanted.flatMap(({ id }) => id ?? []);
    },
    sent(/** @type {string[]} */ ids) {
      files = files.filter(({ id, error }) => !error && !ids.includes(id ?? ""));
      draw();
    },
    /** Their conversation has been deleted. */
    lost() {
      for (const file of read()) Object.assign(file, { id: undefined, error: t("chat-file-lost") });
      draw();
    },
  };
}
