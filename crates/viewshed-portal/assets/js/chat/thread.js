// Keeps a conversation current. The server draws it; this swaps in the parts that changed.

import { find, on } from "../dom.js";
import { decorate } from "./answers.js";

/** @typedef {ReturnType<typeof mountThread>} Thread */

/** How near the end, in pixels, still counts as reading the latest. */
const NEAR_END = 48;
const SLOW_MS = 10_000;

/** What the server sent for each part, before any script or reader changed it. */
const drawn = /** @type {WeakMap<Element, string>} */ (new WeakMap());

/**
 * Makes `list` hold the children of `fresh`. An unchanged child stays, with its focus and selection.
 * @param {Element} list
 * @param {Element} fresh
 * @returns {Element[]} The children that are new or changed.
 */
function reconcile(list, fresh) {
  const present = new Map([...list.children].map((child) => [drawn.get(child), child]));
  /** @type {Element[]} */
  const changed = [];
  const wanted = [...fresh.children].map((child) => {
    const html = child.outerHTML;
    const kept = present.get(html);
    if (kept && present.delete(html)) return kept;
    drawn.set(child, html);
    changed.push(child);
    return child;
  });
  for (const child of [...list.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, place) => {
    if (list.children[place] !== child) list.insertBefore(child, list.children[place] ?? null);
  });
  return changed;
}

export function mountThread() {
  const thread = find("#thread", HTMLElement);
  const scroller = find(".chat-scroll", HTMLElement);
  const toLatest = find(".chat-latest", HTMLElement);
  const lists = [...document.querySelectorAll("[data-live]")];
  /** The drafts to read again; the empty string stands for the whole page. */
  const stale = /** @type {Set<string>} */ (new Set());
  let reading = false;

  const atEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END;
  const scrollToEnd = () => scroller.scrollTo({ top: scroller.scrollHeight });

  /** Follows the end of the conversation, unless the reader has scrolled back. */
  const keepingPlace = (/** @type {() => void} */ change) => {
    const following = atEnd();
    const focused = document.activeElement;
    change();
    if (following) scrollToEnd();
    toLatest.hidden = atEnd();
    if (focused && !focused.isConnected) {
      const fallback = document.querySelector("dialog[open] button") ?? scroller;
      /** @type {HTMLElement} */ (document.getElementById(focused.id) ?? fallback).focus({
        preventScroll: true,
      });
    }
  };

  /** Says that an answer is slow, if the same wait is still on the page by then. */
  const timeWait = (/** @type {Element} */ part) => {
    const note = part.querySelector("[data-slow][hidden]");
    if (!note) return;
    setTimeout(() => {
      if (!note.isConnected) return;
      keepingPlace(() => note.removeAttribute("hidden"));
      find("#chat-news", HTMLElement).textContent = note.textContent;
    }, SLOW_MS);
  };

  const readPage = async () => {
    const response = await fetch(location.href);
    // Signed out, or no longer a reader: nothing of the conversation may stay on the screen.
    if (response.redirected || [401, 404].includes(response.status)) return location.reload();
    if (!response.ok) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    document.title = page.title;
    keepingPlace(() => {
      const changed = lists.flatMap((list) =>
        reconcile(list, page.getElementById(list.id) ?? list),
      );
      const news = changed.filter((part) => part.matches("[data-announce]")).at(-1);
      if (news) find("#chat-news", HTMLElement).textContent = news.textContent;
      changed.forEach(decorate);
      changed.forEach(timeWait);
    });
    thread.dispatchEvent(new Event("redrawn", { bubbles: true }));
  };

  const readDraft = async (/** @type {string} */ id) => {
    const draft = document.getElementById(id);
    const answer = draft?.querySelector(".answer");
    if (!draft || !answer) return readPage();
    const response = await fetch(`/chat/drafts/${encodeURIComponent(id)}`);
    if (!response.ok || response.redirected) return readPage();
    const html = await response.text();
    keepingPlace(() => {
      // The server's own rendering, in which an agent's markup is text.
      answer.innerHTML = html;
      drawn.delete(draft);
      decorate(draft);
    });
  };

  /** One read at a time, so that a slow draft can never land on top of the finished reply. */
  const redraw = async (draft = "") => {
    stale.add(draft);
    if (reading) return;
    reading = true;
    for (const part of stale) {
      stale.delete(part);
      // After a lost connection, the stream's next `resync` catches up.
      await (part ? readDraft(part) : readPage()).catch(() => {});
    }
    reading = false;
  };

  for (const list of lists) for (const part of list.children) drawn.set(part, part.outerHTML);
  decorate(thread);
  timeWait(thread);
  if (!location.hash) scrollToEnd();
  scroller.addEventListener("scroll", () => {
    toLatest.hidden = atEnd();
  });
  on("click", ".chat-latest", () => {
    scrollToEnd();
    scroller.focus();
  });
  on("done", "[data-then=stay]", () => redraw());
  on("stale", "#thread", () => redraw());

  return { id: thread.dataset.conversation ?? "", redraw, scrollToEnd, keepingPlace };
}
