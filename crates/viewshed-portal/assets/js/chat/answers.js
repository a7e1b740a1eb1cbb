// Conveniences added to an agent's rendered Markdown: safe links, copy buttons, citation marks.

import { h, icon, on } from "../dom.js";
import { t } from "../strings.js";
import { toast } from "../toast.js";

const CITED = /(\[\d+(?:, *\d+)*\])/;

/**
 * Turns `[2]` and `[1, 2]` into a button for each citation, if the reply has them.
 * @param {Element} answer
 */
function markCitations(answer) {
  const citations = answer.parentElement?.querySelectorAll(".citation") ?? [];
  const marker = (/** @type {string} */ number) => {
    const passage = citations[Number(number) - 1]?.getAttribute("data-passage");
    const label = t("chat-source", { number });
    return h("button", { class: "marker", "data-passage": passage, "aria-label": label }, number);
  };
  const walker = document.createTreeWalker(answer, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    if (text.parentElement?.closest("a, code") || !CITED.test(text.data)) continue;
    const pieces = text.data.split(CITED).flatMap((piece, place) => {
      const numbers = place % 2 === 1 ? piece.slice(1, -1).split(/, */) : [];
      const isCited = numbers.length > 0 && numbers.every((it) => citations[Number(it) - 1]);
      return /** @type {(Node | string)[]} */ (isCited ? numbers.map(marker) : [piece]);
    });
    text.replaceWith(...pieces);
  }
}

/** @param {Element} root */
export function decorate(root) {
  for (const answer of root.querySelectorAll(".answer")) {
    for (const link of answer.querySelectorAll("a")) {
      // The title is the true address, whatever the link's words or its own title say.
      Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
    }
    for (const address of answer.querySelectorAll(".inert")) {
      address.setAttribute("title", t("chat-inert"));
    }
    for (const table of answer.querySelectorAll("table")) table.tabIndex = 0;
    for (const code of answer.querySelectorAll("pre")) {
      const box = h("div", { class: "copyable" });
      const copy = {
        class: "button quiet small square",
        "aria-label": t("copy"),
        "data-copy": true,
      };
      code.replaceWith(box);
      box.append(code, h("button", copy, icon("copy")));
    }
    markCitations(answer);
  }
}

// The Markdown as it was written, which keeps its lists and tables when it is pasted.
on("click", "[data-copy-answer]", async (button) => {
  try {
    await navigator.clipboard.writeText(button.dataset.copyAnswer ?? "");
    toast(t("copied"));
  } catch {
    // There is no clipboard on plain HTTP.
    getSelection()?.selectAllChildren(
      button.closest("article")?.querySelector(".answer") ?? button,
    );
    toast(t("copy-by-hand"), "danger");
  }
});
