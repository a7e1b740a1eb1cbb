// Conveniences added to an agent's rendered Markdown: safe links, copy buttons, citation marks.

import { h, icon, on } from "../dom.js";
import { t } from "../strings.js";
import { toast } from "../toast.js";

/**
 * Turns `[2]` into a button for the second citation, if the reply has one.
 * @param {Element} answer
 */
function markCitations(answer) {
  const citations = answer.parentElement?.querySelectorAll(".citation") ?? [];
  const walker = document.createTreeWalker(answer, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    if (text.parentElement?.closest("a, code") || !/\[\d+\]/.test(text.data)) continue;
    const pieces = text.data.split(/(\[\d+\])/).map((piece, place) => {
      const number = piece.slice(1, -1);
      const citation = place % 2 === 1 && citations[Number(number) - 1];
      if (!citation) return piece;
      const attributes = {
        class: "marker",
        "data-passage": citation.getAttribute("data-passage"),
        "aria-label": t("chat-source", { number }),
      };
      return h("button", attributes, number);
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
