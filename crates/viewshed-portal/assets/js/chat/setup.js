// The forms that set up an agent, a connected app or a model.

import { boxFor } from "../checklist.js";
import { find, on } from "../dom.js";
import { fieldsOf, isEdited, isEnabled } from "../forms/fields.js";
import { askFirst } from "../forms.js";
import { t } from "../strings.js";

// A new address discards secrets and consent.
askFirst((form, edited) => {
  const note = form.querySelector("[data-afresh]");
  if (!(note instanceof HTMLElement)) return;
  const { afresh = "", title = "", detail } = note.dataset;
  const isMoved = edited.some(
    (field) => isEnabled(field) && afresh.split(" ").includes(field.name),
  );
  return isMoved ? { title, detail, action: t("save") } : undefined;
});

// Only an agent on a model has instructions.
askFirst((form) => {
  const instructions = form.querySelector("[name='relay.instructions']:disabled");
  if (!(instructions instanceof HTMLTextAreaElement) || !instructions.value.trim()) return;
  const [title, detail] = [t("setup-drop-instructions"), t("setup-drop-instructions-detail")];
  return { title, detail, action: t("delete") };
});

/** @param {HTMLFieldSetElement} setup */
function showRelay(setup) {
  const kind = find("[name='relay.kind']:checked", HTMLInputElement, setup).value;
  for (const part of setup.querySelectorAll("[data-relay]")) {
    const unused = part.getAttribute("data-relay") !== kind;
    part.toggleAttribute("hidden", unused);
    (part.matches("label") ? part.querySelector("input") : part)?.toggleAttribute(
      "disabled",
      unused,
    );
  }
  // An agent that cannot be set up yet can still be renamed.
  find("select", HTMLSelectElement, setup).required = fieldsOf(setup).some(isEdited);
  // A server's next step, its credentials, is on this page; a model is ready to be tried.
  const then = kind === "webhook" ? "reload" : (setup.dataset.overview ?? "");
  setup.form?.setAttribute("data-then", then);
}

/** A base or an app is of no use without its scope. */
const SCOPES = new Map([
  ["knowledge_base", "knowledge:read"],
  ["connected_app", "actions:request"],
]);

const setup = document.getElementById("setup");
if (setup instanceof HTMLFieldSetElement) {
  showRelay(setup);
  on("change", "#setup", () => showRelay(setup));
  on("input", "[data-checklist], #all-bases", ({ dataset }, { target }) => {
    const scope = SCOPES.get(dataset.checklist ?? "knowledge_base");
    const box = scope && boxFor(setup, scope);
    if (box && target instanceof HTMLInputElement && target.checked) box.checked = true;
  });
}
