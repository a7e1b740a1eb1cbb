// Two people's edits of one sharing, put together. Where both cannot hold, neither is picked here.

import { changes, endOf, ruleFor, settled, startDraft } from "./draft.js";

/**
 * @typedef {import("./draft.js").Draft} Draft
 * @typedef {import("./draft.js").Rule} Rule
 *
 * Each side's level and allow list, or each side's form of one allow rule (none if they removed it).
 * @typedef {{about: "level", theirs: Draft, mine: Draft}
 *   | {about: "rule", target: Rule, theirs?: Rule, mine?: Rule}} Clash
 */

/**
 * @param {Rule[]} rules
 * @param {Rule} target
 * @param {Rule | undefined} rule
 */
function withRule(rules, target, rule) {
  const old = ruleFor(rules, target);
  if (!old) return rule ? [...rules, rule] : rules;
  return rules.flatMap((other) => (other === old ? (rule ?? []) : other));
}

/**
 * Replays this person's edits on what somebody else saved meanwhile. Where they clash, the draft
 * has the other's until `takeMine` is called.
 * @param {Draft} base What both started from.
 * @param {Draft} mine
 * @param {Draft} theirs
 * @param {boolean} mayPush Without it, this person's allow rules say nothing about shelves.
 */
export function merge(base, mine, theirs, mayPush) {
  const draft = startDraft(theirs);
  /** @type {Clash[]} */
  const clashes = [];
  const myChanges = changes(base, mine);
  const changesReach = (/** @type {Draft} */ side) =>
    changes(base, { ...side, deny: base.deny }).length > 0;

  for (const change of myChanges) {
    if (change.type === "level" || change.effect !== "deny") continue;
    const { type, rule } = change;
    draft.deny = withRule(draft.deny, rule, type === "removed" ? undefined : rule);
  }
  if (!changesReach(mine)) return { draft, clashes };
  if (!changesReach(theirs)) {
    return { draft: { ...draft, level: mine.level, allow: mine.allow }, clashes };
  }
  if (settled(mine).level !== theirs.level) {
    clashes.push({ about: "level", theirs, mine });
    return { draft, clashes };
  }
  if (theirs.level !== "restricted") return { draft, clashes };

  const form = (/** @type {Rule | undefined} */ rule) =>
    rule && `${Boolean(mayPush && rule.pushed)} ${endOf(rule)}`;
  for (const change of myChanges) {
    if (change.type === "level" || change.effect !== "allow") continue;
    const target = change.rule;
    if (clashes.some((clash) => clash.about === "rule" && clash.target === target)) continue;
    const [was, my, their] = [base, mine, theirs].map(({ allow }) => ruleFor(allow, target));
    if (form(their) === form(was)) draft.allow = withRule(draft.allow, target, my);
    else if (form(their) !== form(my))
      clashes.push({ about: "rule", target, theirs: their, mine: my });
  }
  return { draft, clashes };
}

/**
 * Settles a clash in this person's favour.
 * @param {Draft} draft Changed in place.
 * @param {Clash} clash
 */
export function takeMine(draft, clash) {
  if (clash.about === "rule") draft.allow = withRule(draft.allow, clash.target, clash.mine);
  else Object.assign(draft, { level: clash.mine.level, allow: clash.mine.allow });
}
