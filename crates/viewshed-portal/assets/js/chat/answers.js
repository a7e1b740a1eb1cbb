// Conveniences added to an agent's rendered Markdown: safe links, copy buttons, citation marks.

import { copyText } from "../dialogs.js";
import { h, icon, on } from "../dom.js";
import { t } from "../strings.js";

const CITED = /(\[\d+(?:, *\d+)*\])/;

/** While an answer is written, a number up to this is taken for a citation. */
const MOST_CITED = 50;
const NUMBER = /^[-+−(]?\p{Sc}?\s?\d[\d\s.,]*(%|\p{Sc})?\)?$/u;

/**
 * Turns `[2]` and `[1, 2]` into a button for each citation, if the reply has them. A draft gets their
 * likenesses, so that its lines do not move when it ends.
 * @param {Element} answer
 */
function markCitations(answer) {
  const citations = answer.parentElement?.querySelectorAll(".citation") ?? [];
  const most = answer.closest(".writing") ? MOST_CITED : citations.length;
  const marker = (/** @type {string} */ number) => {
    if (citations.length === 0) return h("span", { class: "marker" }, number);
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
      const isCited = numbers.length > 0 && numbers.every((it) => +it >= 1 && +it <= most);
      return /** @type {(Node | string)[]} */ (isCited ? numbers.map(marker) : [piece]);
    });
    text.replaceWith(...pieces);
  }
}

/**
 * A column that holds only numbers is set to the right.
 * @param {HTMLTableElement} table
 */
function alignNumbers(table) {
  const [head, ...rows] = [...table.rows].map((row) => [...row.cells]);
  for (const [column, heading] of (head ?? []).entries()) {
    const cells = rows.flatMap((row) => row[column] ?? []);
    const filled = cells.map((cell) => cell.textContent?.trim() ?? "").filter(Boolean);
    if (column === 0 || filled.length === 0 || !filled.every((text) => NUMBER.test(text))) continue;
    for (const cell of [heading, ...cells]) cell.classList.add("figure");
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
    for (const table of answer.querySelectorAll("table")) {
      const box = h("div", { class: "scrolls", tabindex: 0 });
      table.replaceWith(box);
      box.append(table);
      alignNumbers(table);
    }
    for (const code of answer.querySelectorAll("pre")) {
      const box = h("div", { class: "code" });
      const language = code.firstElementChild?.className.match(/^language-([\w+#.-]{1,20})$/)?.[1];
      const copy = {
        class: "button quiet small square",
        "aria-label": t("chat-copy-code"),
        title: t("chat-copy-code"),
        "data-copy": true,
      };
      code.replaceWith(box);
      code.tabIndex = 0;
      box.dataset.syntax = language ?? "";
      box.append(code, h("button", copy, icon("copy")));
    }
    markCitations(answer);
  }
}

// The Markdown as it was written, which keeps its lists and tables when it is pasted.
on("click", "[data-copy-answer]", (button) => {
  const answer = button.closest("article")?.querySelector(".answer");
  copyText(button.dataset.copyAnswer ?? "", answer ?? button);
});
