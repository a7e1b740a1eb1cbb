// Building elements. Strings always become text nodes, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

const ICONS = new URL("../images/icons.svg", import.meta.url).pathname;
const SVG = "http://www.w3.org/2000/svg";

/**
 * An element. A function under `onclick` and the like is a listener; `false` and `null` are skipped.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces an element's children.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().flatMap((child) => child || []));
  return parent;
}

/**
 * The element that a template promises to hold.
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @param {ParentNode} [root]
 */
export function find(selector, kind, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Listens on the document, so that it also hears elements drawn later.
 * @param {string} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: Event) => unknown} listener
 */
export function on(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) listener(element, event);
  });
}

/** @param {string} name A symbol in images/icons.svg. */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `${ICONS}#${name}`);
  return svg;
}

/**
 * A person's initials, or the icon of a group or department. Matches `portal::format`.
 * @param {string} kind
 * @param {string} name
 */
function avatar(kind, name) {
  if (kind !== "person") return h("span", { class: "avatar", "data-tint": kind }, icon(kind));
  const letters = name.split(/\s+/).flatMap((word) => word.match(/[\p{L}\p{N}]/u) ?? []);
  const initials = (letters[0] ?? "") + (letters.length > 1 ? letters.at(-1) : "");
  const tint = new TextEncoder().encode(name).reduce((sum, byte) => sum + byte, 0) % 6;
  return h(
    "span",
    { class: "avatar", "data-tint": tint, "aria-hidden": "true" },
    initials.toUpperCase(),
  );
}

/**
 * An avatar beside a name and a line of small print.
 * @param {string} kind
 * @param {string} name
 * @param {string} [detail]
 */
export function identity(kind, name, detail) {
  const words = h("span", {}, h("span", { class: "name" }, name), detail && h("small", {}, detail));
  return h("span", { class: "identity grow" }, avatar(kind, name), words);
}

/**
 * @param {"accent" | "warning" | "danger" | ""} tone
 * @param {...(Child | Child[])} children
 */
export function notice(tone, ...children) {
  const urgent = tone === "warning" || tone === "danger";
  return h(
    "div",
    { class: `notice ${tone}`, role: tone === "danger" && "alert" },
    icon(urgent ? "warning" : "info"),
    h("div", { class: "grow" }, ...children),
  );
}

/**
 * @param {HTMLProgressElement | null} progress
 * @param {number} fraction Once all is sent, the wait is of unknown length.
 */
export function showProgress(progress, fraction) {
  if (progress && fraction < 1) progress.value = fraction;
  else progress?.removeAttribute("value");
}

/**
 * Wraps a task so that each call aborts the one before, and starts after `delay` ms of quiet.
 * @template {unknown[]} Args
 * @param {(signal: AbortSignal, ...args: Args) => Promise<unknown>} task
 * @param {number} [delay]
 * @returns {(...args: Args) => Promise<void>}
 */
export function latest(task, delay = 0) {
  let current = new AbortController();
  return async (...args) => {
    current.abort();
    current = new AbortController();
    const { signal } = current;
    await new Promise((resolve) => setTimeout(resolve, delay));
    try {
      if (!signal.aborted) await task(signal, ...args);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  };
}
