// Finding people, groups and departments by name.

import { api } from "./api.js";
import { fold, t } from "./strings.js";

/** @typedef {"department" | "group" | "person"} Kind */
/** @typedef {{kind: Kind, id: string, name: string, detail?: string}} Named */

/** @type {Record<string, string>} */
const ROUTES = { department: "departments", group: "groups", person: "people" };
const OPTIONS_SHOWN = 18;

/**
 * The server lists matches by name, which can put "Sales" far behind "Asia Sales". So this asks
 * for many, and keeps the closest few of each kind.
 * @param {Kind[]} kinds
 * @param {string} text
 * @param {(named: Named) => boolean} exclude
 * @param {AbortSignal} signal
 * @returns {Promise<Named[]>}
 */
export async function findNamed(kinds, text, exclude, signal) {
  const query = new URLSearchParams({ q: text, limit: text ? "200" : "20" });
  const typed = fold(text);
  const closeness = (/** @type {Named} */ { name }) =>
    Number(fold(name) === typed) + Number(fold(name).startsWith(typed));
  const closest = (/** @type {Named[]} */ all) =>
    all.toSorted((a, b) => closeness(b) - closeness(a));
  const lists = kinds.map(async (kind) => {
    /** @type {{items: {id: string, name: string, email?: string, size?: number}[]}} */
    const { items } = await api("GET", `/v1/${ROUTES[kind]}?${query}`, undefined, { signal });
    const all = items.map(({ id, name, email, size = 0 }) => {
      const detail = email ?? `${t(`kind-${kind}`)} · ${t("people-count", { count: size })}`;
      return { kind, id, name, detail };
    });
    return closest(all.filter((named) => !exclude(named))).slice(0, OPTIONS_SHOWN / kinds.length);
  });
  return closest((await Promise.all(lists)).flat());
}
