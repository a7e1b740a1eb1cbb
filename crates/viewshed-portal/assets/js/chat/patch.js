// Changing what is on the page no more than needed, so that focus and a selection survive.

/** What the server sent for each part, before any script or reader changed it. */
const drawn = /** @type {WeakMap<Element, string>} */ (new WeakMap());

/** @param {Element} list As the server drew it. */
export function remember(list) {
  for (const part of list.children) drawn.set(part, part.outerHTML);
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function copyAttributes(shown, fresh) {
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) shown.setAttribute(name, value);
}

/**
 * Makes `shown` hold what `fresh` does. Text that only grew keeps its node.
 * @param {Node} shown
 * @param {Node} fresh
 */
function morph(shown, fresh) {
  const [old, wanted] = [[...shown.childNodes], [...fresh.childNodes]];
  for (const [place, node] of wanted.entries()) {
    const was = old[place];
    if (!was) shown.appendChild(node);
    else if (was.isEqualNode(node)) continue;
    else if (was instanceof Text && node instanceof Text) {
      let same = 0;
      while (same < was.length && was.data[same] === node.data[same]) same++;
      was.replaceData(same, was.length - same, node.data.slice(same));
    } else if (was instanceof Element && node instanceof Element && was.tagName === node.tagName) {
      copyAttributes(was, node);
      morph(was, node);
    } else was.replaceWith(node);
  }
  for (const extra of old.slice(wanted.length)) extra.remove();
}

/**
 * @param {Element} draft An answer that is being written.
 * @param {Element} answer Its text as it is now.
 */
export function grow(draft, answer) {
  morph(draft.querySelector(".answer") ?? draft, answer);
  drawn.delete(draft);
}

/**
 * Turns a draft into `fresh`, its later self or its reply, around the text that they share.
 * @param {Element} draft
 * @param {Element} fresh
 */
function become(draft, fresh) {
  const [shown, answer] = [draft.querySelector(".answer"), fresh.querySelector(".answer")];
  if (!shown || !answer) return fresh;
  copyAttributes(draft, fresh);
  for (const part of [...draft.children]) if (part !== shown) part.remove();
  const parts = [...fresh.children];
  shown.before(...parts.slice(0, parts.indexOf(answer)));
  shown.after(...parts.slice(parts.indexOf(answer) + 1));
  morph(shown, answer);
  return draft;
}

/**
 * Makes `list` hold the children of `fresh`. An unchanged child stays as it is.
 * @param {Element} list
 * @param {Element} fresh
 * @param {(part: Element) => void} prepare Is given each new part before it is shown.
 * @returns {Element[]} The children that are new or changed.
 */
export function reconcile(list, fresh, prepare) {
  const present = new Map([...list.children].map((child) => [drawn.get(child), child]));
  const shownIds = new Set([...list.children].map(({ id }) => id));
  const freshIds = new Set([...fresh.children].map(({ id }) => id));
  const drafts = [...list.querySelectorAll(":scope > .writing")];
  const ended = drafts.filter(({ id }) => !freshIds.has(id));
  /** @type {Element[]} */
  const changed = [];
  const wanted = [...fresh.children].map((child) => {
    const html = child.outerHTML;
    const kept = present.get(html);
    if (kept && present.delete(html)) return kept;
    prepare(child);
    const isReply = !shownIds.has(child.id) && child.matches("article[data-announce]");
    const draft = isReply ? ended.shift() : drafts.find(({ id }) => id === child.id);
    const part = draft ? become(draft, child) : child;
    drawn.set(part, html);
    changed.push(part);
    return part;
  });
  for (const child of [...list.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, place) => {
    if (list.children[place] !== child) list.insertBefore(child, list.children[place] ?? null);
  });
  return changed;
}
