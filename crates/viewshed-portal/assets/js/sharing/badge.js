// <level-badge resource="ID">: empty until the sharing has been read. A page's badges share one read.

import { api } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { t } from "../strings.js";

/** @typedef {import("./draft.js").Saved} Saved */

export const LEVEL_ICONS = { everyone: "globe", restricted: "group", private: "lock" };

/**
 * "Only you" would mislead a reviewer who is looking at somebody else's resource.
 * @param {Saved["level"]} level
 * @param {Saved["owner"]} owner
 */
export function levelName(level, owner) {
  const someoneElses = owner && owner.id !== document.body.dataset.person;
  return t(level === "private" && someoneElses ? "level-private-other" : `level-${level}`);
}

/** @param {Pick<Saved, "level" | "owner">} state */
export function levelBadge({ level, owner }) {
  const name = level === "private" && !owner ? t("level-nobody") : levelName(level, owner);
  return h("span", { class: "badge" }, icon(LEVEL_ICONS[level]), name);
}

/** @type {HTMLElement[]} */
const waiting = [];

async function readWaiting() {
  const badges = waiting.splice(0);
  const ids = badges.map((badge) => badge.getAttribute("resource")).join(",");
  // After a failed read the badges stay empty: no badge is better than a guessed one.
  const answer = await api("GET", `/v1/visibility/resources?${new URLSearchParams({ ids })}`).catch(
    () => null,
  );
  for (const state of answer?.items ?? []) {
    for (const badge of badges) {
      if (badge.getAttribute("resource") === state.id) fill(badge, levelBadge(state));
    }
  }
}

customElements.define(
  "level-badge",
  class extends HTMLElement {
    connectedCallback() {
      if (waiting.push(this) === 1) setTimeout(readWaiting);
    }
  },
);
