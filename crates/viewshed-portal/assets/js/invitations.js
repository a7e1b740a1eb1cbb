// The invitations' page: selects people, and follows the queue while some are waiting.

import { on } from "./dom.js";
import { refresh } from "./regions.js";

const FOLLOW_EVERY = 3000;

on("change", "#invite [type=checkbox]", (box) => {
  const checked = box.matches(":checked");
  for (const other of box.closest("form")?.querySelectorAll("input") ?? []) {
    if (box.matches("[data-select-all]")) other.checked = checked;
    else if (!checked && other.matches("[data-select-all]")) other.checked = false;
  }
});

setInterval(() => {
  // Drawing the list again would drop a selection, or the button that a dialog came from.
  const isInUse = document.querySelector("#invite :checked, dialog[open], [aria-busy=true]");
  if (!document.hidden && !isInUse && document.querySelector("[data-state=queued]")) refresh();
}, FOLLOW_EVERY);
