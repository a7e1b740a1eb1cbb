// Unsaved sharing, and how it is compared with what the server holds.

import { t } from "../strings.js";

/** @typedef {import("../names.js").Named} Named */
/** @typedef {"allow" | "deny"} Effect */
/** @typedef {"everyone" | "restricted" | "private"} Level */
/** @typedef {Named & {pushed?: boolean, until?: string, standing?: boolean, deleted?: boolean}} Rule */
/** @typedef {{level: Level, allow: Rule[], deny: Rule[]}} Draft */
/** @typedef {{owners: Rule | null, deny: Rule}} Standing A standing deny that binds the resource. */
/**
 * @typedef {Draft & {version: number, owner: {id: string, name: string} | null, standing: Standing[]}} Saved
 */

/** @type {Effect[]} */
const EFFECTS = ["allow", "deny"];
/** @type {Named["kind"][]} */
const KINDS = ["department", "group", "person"];

/**
 * @param {Record<string, any>} rule As the API writes it.
 * @returns {Rule}
 */
export function readRule(rule) {
  const kind = KINDS.find((candidate) => rule[candidate] != null);
  // Skipping a rule would delete it at the next save.
  if (!kind) throw new Error("a rule has no known target");
  return {
    kind,
    id: rule[kind],
    name: rule.name ?? rule[kind],
    pushed: rule.pushed,
    until: rule.until,
    standing: rule.standing,
    deleted: rule.deleted,
  };
}

/**
 * A deleted target is marked, since a namesake is somebody else. Matches `Page::rule_name`.
 * @param {Rule} rule
 */
export function ruleName({ kind, name, deleted }) {
  return deleted ? t(`deleted-${kind}`, { name }) : name;
}

/**
 * @param {Record<string, any>} state As the API writes it.
 * @returns {Saved}
 */
export function readState({ level, version, owner, allow, deny, standing_denies = [] }) {
  const standing = standing_denies.map((/** @type {Record<string, any>} */ terms) => ({
    owners: terms.owners && readRule(terms.owners),
    deny: readRule(terms.deny),
  }));
  return { level, version, owner, allow: allow.map(readRule), deny: deny.map(readRule), standing };
}

/**
 * When an allow rule ends, as a number that can be compared.
 * @param {Rule} rule
 */
export const endOf = ({ until }) => (until ? Date.parse(until) : Number.POSITIVE_INFINITY);

/**
 * A draft with the rules that standing denies added when it was saved.
 * @param {Draft} draft
 * @param {Draft} before What the draft was made from.
 * @param {Draft} after
 * @returns {Draft}
 */
export function withStandingRules(draft, before, after) {
  const isNew = (/** @type {Rule} */ rule) =>
    rule.standing && !ruleFor(before.deny, rule) && !ruleFor(draft.deny, rule);
  return { ...draft, deny: [...draft.deny, ...after.deny.filter(isNew)] };
}

/**
 * @param {Rule[]} rules
 * @param {Named} target
 */
export function ruleFor(rules, target) {
  return rules.find((rule) => rule.kind === target.kind && rule.id === target.id);
}

/**
 * Sharing starts at Restricted, which with nobody listed is the same as private.
 * @param {Draft} saved
 * @returns {Draft}
 */
export function startDraft({ level, allow, deny }) {
  return structuredClone({ level: level === "private" ? "restricted" : level, allow, deny });
}

/**
 * The draft as the server would store it.
 * @param {Draft} draft
 * @returns {Draft}
 */
export function settled({ level, allow, deny }) {
  if (level !== "restricted") return { level, allow: [], deny };
  return { level: allow.length ? level : "private", allow, deny };
}

/**
 * @typedef {{type: "level", level: Level}
 *   | {type: "added" | "removed" | "pushed" | "until", effect: Effect, rule: Rule}} Change
 * @param {Draft} from
 * @param {Draft} to
 */
export function changes(from, to) {
  const [before, after] = [settled(from), settled(to)];
  /** @type {Change[]} */
  const found = before.level === after.level ? [] : [{ type: "level", level: after.level }];
  for (const effect of EFFECTS) {
    for (const rule of after[effect]) {
      const old = ruleFor(before[effect], rule);
      if (!old) found.push({ type: "added", effect, rule });
      else if (Boolean(old.pushed) !== Boolean(rule.pushed))
        found.push({ type: "pushed", effect, rule });
      if (old && endOf(old) !== endOf(rule)) found.push({ type: "until", effect, rule });
    }
    for (const rule of before[effect]) {
      if (!ruleFor(after[effect], rule)) found.push({ type: "removed", effect, rule });
    }
  }
  return found;
}

/**
 * The body of a save or a preview.
 * @param {Draft} draft
 * @param {number} version
 * @param {boolean} mayPush
 */
export function requestBody(draft, version, mayPush) {
  const target = (/** @type {Rule} */ rule) => ({ [rule.kind]: rule.id });
  return {
    version,
    level: draft.level,
    allow: settled(draft).allow.map((rule) => ({
      ...target(rule),
      until: rule.until ?? null,
      ...(mayPush && { pushed: Boolean(rule.pushed) }),
    })),
    deny: draft.deny.map(target),
  };
}
