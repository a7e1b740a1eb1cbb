// A resource's own pages: filling in a prompt, and uploading a skill or an artifact.

import { api, upload } from "./api.js";
import { fill, find, h, on } from "./dom.js";
import { formBody, perform, showError } from "./forms.js";
import { t } from "./strings.js";
import { go } from "./toast.js";

on("input", "input[data-argument]", (input) => {
  const { value } = /** @type {HTMLInputElement} */ (input);
  for (const mark of document.querySelectorAll("mark")) {
    if (mark.dataset.argument !== input.dataset.argument) continue;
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
  const path = (form.dataset.upload ?? "")
    .replace("{id}", id)
    .replace("{name}", encodeURIComponent(file.name));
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
  if (id) {
    input.value = "";
    return perform(form, async () => {
      await sendFile(form, id, file);
      go(`/resources/${id}`, t("uploaded"));
    });
  }
  showError(form);
  fill(find(".drop-zone strong", HTMLElement, form), h("span", { class: "name" }, file.name));
  find("[name=name]", HTMLInputElement, form).value ||= file.name.replace(/\.[^.]+$/, "");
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
