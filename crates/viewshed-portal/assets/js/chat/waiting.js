// Says that an answer is slow to begin, or has stopped coming.

import { find } from "../dom.js";

const SLOW_MS = 10_000;
const TICK_MS = 1_000;

/** @param {import("./live.js").Live} live */
export function watchWaits(live) {
  let wait = { state: "", since: 0, wasChecked: false };
  const look = () => {
    const note = document.querySelector("#thread [data-slow]");
    const part = note?.parentElement;
    const state = `${part?.id} ${part?.querySelector(".answer")?.textContent}`;
    if (state !== wait.state) {
      wait = { state, since: performance.now(), wasChecked: false };
      if (part?.matches(".writing")) note?.setAttribute("hidden", "");
    }
    if (!note?.hasAttribute("hidden")) return;
    const waited = performance.now() - wait.since;
    if (waited >= SLOW_MS) {
      live.keepingPlace(() => note.removeAttribute("hidden"));
      find("#chat-news", HTMLElement).textContent = note.textContent;
    } else if (waited >= SLOW_MS / 2 && !wait.wasChecked) {
      // The wait may have begun before this page was opened, which the server knows.
      wait.wasChecked = true;
      live.redraw();
    }
  };
  look();
  document.addEventListener("redrawn", look);
  setInterval(look, TICK_MS);
}
