// What every page needs.

import "./forms.js";
import "./namesakes.js";
import "./picker.js";
import "./sharing/badge.js";
import "./unsent.js";
import { on } from "./dom.js";
import { openSheet } from "./sharing/sheet.js";

on("click", "[data-share]", ({ dataset }) =>
  openSheet({ id: dataset.share ?? "", name: dataset.name ?? "", type: dataset.type ?? "" }),
);

/**
 * Keeps a preference of this browser where the server can read it.
 * @param {string} name
 * @param {string} value
 */
function remember(name, value) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `viewshed_${name}=${value}; Path=/; Max-Age=31536000; SameSite=Lax`;
}

// The server shows times in this zone until the person or the directory chooses one.
remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);

on("change", "input[name=theme]", (input) => {
  const theme = input.getAttribute("value") ?? "";
  document.documentElement.dataset.theme = theme;
  remember("theme", theme);
});

on("click", "[data-language]", (button) => {
  remember("language", button.dataset.language ?? "");
  location.reload();
});

on("dragenter", ".drop-zone", (zone) => zone.classList.add("over"));
on("dragleave", ".drop-zone", (zone) => zone.classList.remove("over"));
on("drop", ".drop-zone", (zone) => zone.classList.remove("over"));

// On a phone the tabs scroll sideways, and the current one may start out of sight.
const tab = document.querySelector(".tabs [aria-current]");
tab?.parentElement?.scrollTo({ left: tab.getBoundingClientRect().right - innerWidth + 48 });
