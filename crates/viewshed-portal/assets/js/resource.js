// A resource's own pages: filling in a prompt, and choosing a skill's or an artifact's file.

import { find, on } from "./dom.js";
import { t } from "./strings.js";

function fillPrompt() {
  const fields = [...document.querySelectorAll("textarea")];
  const values = new Map(fields.map((field) => [field.dataset.argument, field.value]));
  for (const mark of document.querySelectorAll("mark")) {
    const { argument } = mark.dataset;
    if (argument === undefined) continue;
    const value = values.get(argument);
    mark.textContent = value || `{{${argument}}}`;
    mark.classList.toggle("unfilled", !value);
  }
}

on("input", "textarea[data-argument]", fillPrompt);
// After Back a browser fills the fields in again, at a time of its own and with no event.
addEventListener("pageshow", () => setTimeout(fillPrompt));
addEventListener("click", fillPrompt, true);

/** @param {HTMLElement} part */
function showChosen(part) {
  const input = find("[type=file]", HTMLInputElement, part);
  const chosen = find("[data-chosen]", HTMLElement, part);
  const [file] = input.files ?? [];
  chosen.hidden = !file;
  find("strong", HTMLElement, chosen).textContent = file?.name ?? "";
  const most = Number(chosen.dataset.mostBytes);
  const isTooLarge = file && file.size > most;
  input.setCustomValidity(isTooLarge ? t("file-too-large", { most: most / 2 ** 20 }) : "");
  input.reportValidity();
  // A ZIP brings its own SKILL.md.
  input.form?.querySelector("[name='content.text']")?.toggleAttribute("disabled", Boolean(file));
  const name = input.form?.querySelector("[name=name]");
  if (file && name instanceof HTMLInputElement) name.value ||= file.name.replace(/\.[^.]+$/, "");
}

on("change", "[data-part]:has([type=file])", showChosen);

on("click", "[data-chosen] button", (button) => {
  const part = /** @type {HTMLElement} */ (button.closest("[data-part]"));
  const input = find("[type=file]", HTMLInputElement, part);
  input.value = "";
  showChosen(part);
  input.focus();
});
