// A resource's own pages: filling in a prompt, and uploading a skill or an artifact.

import { api, upload } from "./api.js";
import { find, on } from "./dom.js";
import { confirmed, formBody, perform } from "./forms.js";
import { t } from "./strings.js";
import { go } from "./toast.js";

on("input", "textarea[data-argument]", (field) => {
  const { value } = /** @type {HTMLTextAreaElement} */ (field);
  for (const mark of document.querySelectorAll("mark")) {
    if (mark.dataset.argument !== field.dataset.argument) continue;
    mark.textContent = value || `{{${mark.dataset.argument}}}`;
    mark.classList.toggle("unfilled", !value);
  }
});

/**
 * @param {HTMLElement} form
 * @param {string} id
 * @param {File} file
 */
async function sendFile(form, id, file) {
  const progress = find("progress", HTMLProgressElement, form);
  const route = form.dataset.upload;
  const query = route === "file" ? `?${new URLSearchParams({ name: file.name })}` : "";
  const path = `/v1/resources/${id}/${route}${query}`;
  progress.hidden = false;
  try {
    await upload("PUT", path, file, (fraction) => {
      if (fraction < 1) progress.value = fraction;
      else progress.removeAttribute("value");
    });
  } finally {
    progress.hidden = true;
  }
}

on("change", "form[data-upload] [type=file]", (element) => {
  const input = /** @type {HTMLInputElement} */ (element);
  const [file] = input.files ?? [];
  const { form } = input;
  if (!file || !form) return;
  const id = form.dataset.resource;
  if (!id) {
    find(".drop-zone strong", HTMLElement, form).textContent = file.name;
    find("[name=name]", HTMLInputElement, form).value ||= file.name.replace(/\.[^.]+$/, "");
    return;
  }
  input.value = "";
  perform(form, async () => {
    if (!(await confirmed(form))) return;
    await sendFile(form, id, file);
    go(`/resources/${id}`, t("uploaded"));
  });
});

// Creating takes two calls. If the file is refused, the empty resource is taken away again.
on("submit", "form[data-upload]", (element, event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (element);
  const [file] = find("[type=file]", HTMLInputElement, form).files ?? [];
  perform(form, async () => {
    const { id } = await api("POST", "/v1/resources", formBody(form));
    try {
      if (file) await sendFile(form, id, file);
    } catch (error) {
      await api("DELETE", `/v1/resources/${id}`);
      throw error;
    }
    form.removeAttribute("data-edited");
    go(`/resources/${id}`, t("created"));
  });
});
