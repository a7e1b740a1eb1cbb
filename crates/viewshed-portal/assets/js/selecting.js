// A table's check boxes, and those that tick them all.

import { on } from "./dom.js";

const SWEEPING = "[data-select-all], [name=every_page]";

on("change", "form:has([data-select-all]) [type=checkbox]", (box) => {
  const checked = box.matches(":checked");
  for (const other of box.closest("form")?.querySelectorAll("input") ?? []) {
    if (box.matches(SWEEPING) && other.matches("table *")) other.checked = checked;
    else if (!checked && other.matches(SWEEPING)) other.checked = false;
  }
});
