// Follows the end of a conversation, for as long as the reader lets it.

import { find, on } from "../dom.js";

/** How near the end, in pixels, still counts as reading the latest. */
const NEAR_END = 48;

/** @param {HTMLElement} scroller */
export function mountScrolling(scroller) {
  const toLatest = find(".chat-latest", HTMLElement);
  let [following, top] = [!location.hash, scroller.scrollTop];

  const distance = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
  const isSelecting = () => {
    const selection = getSelection();
    return selection?.isCollapsed === false && scroller.contains(selection.anchorNode);
  };

  /** Any move back lets go, however small: a slow scroll is only a few pixels between two words. */
  const noteMove = () => {
    if (distance() <= 1) following = true;
    else if (scroller.scrollTop < top) following = false;
    else if (scroller.scrollTop > top && distance() < NEAR_END) following = true;
    top = scroller.scrollTop;
    toLatest.hidden = distance() < NEAR_END;
  };

  const toEnd = () => {
    scroller.scrollTo({ top: scroller.scrollHeight });
    noteMove();
  };

  const keepingPlace = (/** @type {() => void} */ change) => {
    noteMove();
    if (isSelecting()) following = false;
    change();
    if (following) toEnd();
    else noteMove();
  };

  if (following) toEnd();
  scroller.addEventListener("scroll", noteMove);
  // The message box, a notice or a phone's keyboard has taken some of the room.
  new ResizeObserver(() => following && toEnd()).observe(scroller);
  // What the reader unfolds is what they want to see.
  on("click", "#thread summary", () => {
    following = false;
  });
  on("click", ".chat-latest", () => {
    toEnd();
    scroller.focus();
  });
  return { toEnd, keepingPlace };
}
