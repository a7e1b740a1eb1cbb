// A refusal's cause, in the page's language.
//
// The server names a cause in one English sentence. `locales/en/causes.ftl` lists those sentences
// with their variable parts, so one that matches can be written again from its translation.

import { hasString, t } from "./strings.js";

/** The English `cause-*` messages, by key. @type {Record<string, string>} */
const SENTENCES = Reflect.get(globalThis, "viewshedCauses") ?? {};
const ARGUMENT = /\{\$([\w-]+)\}/;
/** These parts are the server's own words too. Any other is somebody's text, and stays as it is. */
const NESTED = new Set(["action", "cause", "field", "noun", "verb"]);

/** @param {[key: string, sentence: string]} entry */
function compile([key, sentence]) {
  const pieces = sentence.split(ARGUMENT);
  const fixed = pieces.filter((_, index) => index % 2 === 0);
  const escaped = fixed.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return {
    key,
    names: pieces.filter((_, index) => index % 2 === 1),
    pattern: new RegExp(`^${escaped.join("(.+?)")}$`),
    weight: fixed.join("").length,
  };
}

/** The most exact first. @type {ReturnType<typeof compile>[] | undefined} */
let known;

/**
 * A cause that is not listed comes back as it is, so that it is never lost.
 * @param {string} detail
 * @returns {string}
 */
export function causeInWords(detail) {
  if (detail.includes("\n")) return detail.split("\n").map(causeInWords).join("\n");
  const field = `api-field-${detail.replaceAll(".", "-")}`;
  if (hasString(field)) return t(field);
  // "row 3: name is empty" is a place and a cause, though "{$field} is empty" also fits it.
  const [, place, cause] = detail.match(/^((?:row|line|page) \d+|[\w.[\]]+): (.+)$/) ?? [];
  if (place) return `${causeInWords(place)}: ${causeInWords(cause)}`;

  known ??= Object.entries(SENTENCES)
    .map(compile)
    .sort((a, b) => b.weight - a.weight);
  for (const { key, names, pattern } of known) {
    const parts = detail.match(pattern)?.slice(1);
    if (!parts) continue;
    const args = names.map((name, index) => [
      name,
      NESTED.has(name) ? causeInWords(parts[index]) : parts[index],
    ]);
    return t(key, Object.fromEntries(args));
  }
  return detail;
}

// <refusal-cause>: a cause that the server stored earlier and wrote into the page.
customElements.define(
  "refusal-cause",
  class extends HTMLElement {
    connectedCallback() {
      this.textContent = causeInWords(this.textContent ?? "");
    }
  },
);
