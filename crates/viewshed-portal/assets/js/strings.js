// Translated strings. The server turns the Fluent files into a table for the page's language.

/** A message that depends on `count` comes as its forms for zero, one and many. */
/** @type {Record<string, string | [string, string, string]>} */
const messages = Reflect.get(globalThis, "viewshedStrings") ?? {};

const language = document.documentElement.lang;

/** @param {string} key */
export function hasString(key) {
  return Object.hasOwn(messages, key);
}

/**
 * @param {string} key
 * @param {Record<string, string | number>} [args]
 */
export function t(key, args = {}) {
  const message = messages[key] ?? `⟦${key}⟧`;
  const form =
    typeof message === "string" ? message : message[Math.min(Number(args.count ?? 2), 2)];
  return form.replace(/\{\$([\w-]+)\}/g, (_, name) => (args[name] ?? "").toLocaleString(language));
}

/**
 * A text without its case and accents.
 * @param {string} text
 */
export const fold = (text) =>
  text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("đ", "d");
