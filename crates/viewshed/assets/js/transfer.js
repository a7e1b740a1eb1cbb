// The leavers' page: gives the selected resources to a new owner.

import { api, messageOf } from "./api.js";
import { confirm } from "./dialogs.js";
import { find, on } from "./dom.js";
import { formBody, perform, showError } from "./forms.js";
import { refresh } from "./regions.js";
import { t } from "./strings.js";
import { toast } from "./toast.js";

on("change", "[data-select-all]", (all) => {
  for (const box of all.closest("table")?.querySelectorAll("input") ?? []) {
    box.checked = all.matches(":checked");
  }
});

/** @param {HTMLFormElement} form */
async function transfer(form) {
  const { resources, person } = formBody(form);
  const count = resources.length;
  if (count === 0) return showError(form, t("transfer-none"));
  const name = find("[role=combobox]", HTMLInputElement, form).value;
  const question = {
    title: t("transfer-confirm", { count, name }),
    detail: t("transfer-detail"),
    action: t("transfer"),
    danger: false,
  };
  if (!(await confirm(question))) return;

  const progress = Object.assign(find("progress", HTMLProgressElement, form), {
    hidden: false,
    max: count,
    value: 0,
  });
  let refusal;
  try {
    for (const id of resources) {
      await api("PUT", `/v1/visibility/resources/${id}/owner`, { person });
      progress.value += 1;
    }
  } catch (error) {
    refusal = messageOf(error);
  }
  await refresh();
  const done = t("transfer-done", { count: progress.value, name });
  if (refusal) toast(`${done}. ${refusal}`, "danger");
  else toast(done);
}

on("submit", "#transfer", (form, event) => {
  event.preventDefault();
  perform(form, () => transfer(/** @type {HTMLFormElement} */ (form)));
});
