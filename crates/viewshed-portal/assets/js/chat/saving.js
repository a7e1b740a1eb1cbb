// Saving an answer as an artifact.

import { showDialog } from "../dialogs.js";
import { find, h, on } from "../dom.js";
import { t } from "../strings.js";

on("click", "[data-save]", (button) => {
  const dialog = find("#save-answer", HTMLDialogElement);
  find("[name=message]", HTMLInputElement, dialog).value = button.dataset.save ?? "";
  dialog.showModal();
  find("[name=name]", HTMLInputElement, dialog).select();
});

on("done", "#save-answer", (_, event) => {
  const href = `/resources/${encodeURIComponent(/** @type {CustomEvent} */ (event).detail.id)}`;
  showDialog(
    t("chat-saved"),
    [h("p", { class: "muted" }, t("chat-saved-detail"))],
    [
      h("a", { class: "button", href }, t("chat-saved-open")),
      h("button", { class: "button primary", autofocus: true }, t("done")),
    ],
  );
});
