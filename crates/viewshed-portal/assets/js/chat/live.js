// Keeps the Chat screen current. The server draws it; this swaps in the parts that changed.

import { h, on } from "../dom.js";
import { decorate } from "./answers.js";
import { grow, reconcile, remember } from "./patch.js";
import { mountScrolling } from "./scrolling.js";

/** @typedef {ReturnType<typeof mountLive>} Live */

const AGAIN_MS = 3_000;

export function mountLive() {
  const thread = document.getElementById("thread");
  const scroller = thread?.parentElement;
  const lists = [...document.querySelectorAll("[data-live]")];
  lists.forEach(remember);
  if (thread) decorate(thread);
  const scrolling = scroller && mountScrolling(scroller);
  /** The drafts to read again; the empty string stands for the whole page. */
  const stale = /** @type {Set<string>} */ (new Set());
  let [reading, failures, again] = [false, 0, 0];

  const keepingPlace = (/** @type {() => void} */ change) => {
    const focused = document.activeElement;
    if (scrolling) scrolling.keepingPlace(change);
    else change();
    if (focused && !focused.isConnected) {
      const field = focused.id === "stop" && !matchMedia("(pointer: coarse)").matches;
      const fallback = document.querySelector(field ? "#message" : "dialog[open] button");
      const next = document.getElementById(focused.id) ?? fallback ?? scroller;
      if (next instanceof HTMLElement) next.focus({ preventScroll: true });
    }
  };

  const readPage = async () => {
    const response = await fetch(location.href);
    // Signed out, or no longer a reader: nothing of the conversation may stay on the screen.
    const isLedAway = new URL(response.url).pathname !== location.pathname;
    if (isLedAway || [401, 404].includes(response.status)) return location.reload();
    if (!response.ok) throw new Error(`the page answered ${response.status}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    document.title = page.title;
    keepingPlace(() => {
      const changed = lists.flatMap((list) => {
        const fresh = page.getElementById(list.id);
        return fresh ? reconcile(list, fresh, decorate) : [];
      });
      const news = changed.filter((part) => part.matches("[data-announce]")).at(-1);
      const words = news?.querySelector(".answer:not(:empty)") ?? news;
      if (words) document.getElementById("chat-news")?.replaceChildren(words.textContent ?? "");
    });
  };

  const readDraft = async (/** @type {string} */ id) => {
    const draft = document.getElementById(id);
    if (!draft?.querySelector(".answer")) return readPage();
    const response = await fetch(`/chat/drafts/${encodeURIComponent(id)}`);
    if (!response.ok || response.redirected) return readPage();
    const answer = h("div", { class: "answer" });
    // The server's own rendering, in which an agent's markup is text.
    answer.innerHTML = await response.text();
    decorate(h("article", { class: "writing" }, answer));
    keepingPlace(() => grow(draft, answer));
  };

  /** One read at a time, so that a slow draft can never land on top of the finished reply. */
  const redraw = async (draft = "") => {
    stale.add(draft);
    if (reading) return;
    reading = true;
    for (const part of stale) {
      stale.delete(part);
      clearTimeout(again);
      try {
        await (part ? readDraft(part) : readPage());
        failures = 0;
        thread?.dispatchEvent(new Event("redrawn", { bubbles: true }));
      } catch {
        failures += 1;
        again = setTimeout(redraw, AGAIN_MS);
      }
      // One failure may be no more than this page being left.
      document.getElementById("chat-offline")?.toggleAttribute("hidden", failures < 2);
    }
    reading = false;
  };

  on("done", "[data-then=stay]", () => redraw());
  on("stale", "#thread", () => redraw());

  const conversation = thread?.dataset.conversation;
  return { conversation, redraw, keepingPlace, toEnd: () => scrolling?.toEnd() };
}
