// Searching a person's conversations. The words are in the address, so the server draws the list.

import { find, latest, on } from "../dom.js";
import { fold } from "../strings.js";

/**
 * Goes to the last message on the page that has all the words.
 * @param {string} query
 */
function showMatch(query) {
  const words = fold(query).match(/[\p{L}\p{N}]+/gu);
  if (!words || location.hash) return;
  const match = [...document.querySelectorAll("#thread :is(.bubble, .answer)")]
    .filter(({ textContent }) => words.every((word) => fold(textContent ?? "").includes(word)))
    .at(-1);
  match?.scrollIntoView({ block: "nearest" });
}

/** @param {import("./live.js").Live} live */
export function mountFinding(live) {
  const form = find("#chat-find", HTMLFormElement);
  const field = find("input", HTMLInputElement, form);
  const rail = find("#chat-rail", HTMLElement);

  const search = latest(async () => {
    const url = new URL(location.href);
    url.searchParams.delete("page");
    if (field.value.trim()) url.searchParams.set("find", field.value);
    else url.searchParams.delete("find");
    history.replaceState(history.state, "", url);
    await live.redraw();
  }, 150);

  field.addEventListener("input", () => search());
  form.addEventListener("submit", (event) => event.preventDefault());
  // In place, or a phone would close the list.
  on("click", "#chat-history .pager a", async (link, event) => {
    event.preventDefault();
    history.replaceState(history.state, "", link.getAttribute("href"));
    await live.redraw();
    /** @type {HTMLElement | null} */ (rail.querySelector("a.chat-link"))?.focus();
  });
  rail.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.isComposing) return;
    const stops = [field, ...rail.querySelectorAll("a")].filter((it) => !it.matches(".button"));
    stops[stops.indexOf(/** @type {HTMLInputElement} */ (event.target)) + step]?.focus();
    event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    const isAsked = event.key === "k" && (event.ctrlKey || event.metaKey);
    if (!isAsked || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (getComputedStyle(rail).display === "none") rail.showPopover();
    field.focus();
    field.select();
  });
  // Not `scrollIntoView`, which would also move where the Tab key starts from.
  const [list, current] = [
    find("#chat-history", HTMLElement),
    rail.querySelector("[aria-current]"),
  ];
  const below =
    (current?.getBoundingClientRect().bottom ?? 0) - list.getBoundingClientRect().bottom;
  if (below > 0) list.scrollBy(0, below + list.clientHeight / 2);
  showMatch(field.value);
}
