// A connected app's settings, and leaving for its sign-in service.

import { find, on } from "./dom.js";

/** @param {HTMLElement} settings */
function showAccount(settings) {
  const auth = find("[name='content.auth']:checked", HTMLInputElement, settings).value;
  for (const part of settings.querySelectorAll("[data-auth]")) {
    const isUnused = !part.getAttribute("data-auth")?.split(" ").includes(auth);
    part.toggleAttribute("hidden", isUnused);
    part.toggleAttribute("disabled", isUnused);
  }
}

const settings = document.getElementById("app-settings");
if (settings) {
  on("change", "#app-settings", showAccount);
  // After Back a browser restores the choice, with no event.
  addEventListener("pageshow", () => setTimeout(() => showAccount(settings)));
}

on("done", "#app-sign-in", (_, event) => {
  location.assign(/** @type {CustomEvent} */ (event).detail.url);
});
