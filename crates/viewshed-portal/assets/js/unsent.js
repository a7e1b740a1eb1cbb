// What a person has typed and not sent. It lasts as long as its tab, or until they sign out.

import { on } from "./dom.js";

const PREFIX = "viewshed-typed ";
const signOuts = new BroadcastChannel("viewshed-sign-out");

/**
 * @template Value
 * @param {string} name
 */
export function unsent(name) {
  const key = `${PREFIX}${document.body.dataset.person} ${name}`;
  return {
    /** @returns {Value | null} */
    get: () => JSON.parse(sessionStorage.getItem(key) ?? "null"),
    set(/** @type {Value | null} */ value) {
      if (value) sessionStorage.setItem(key, JSON.stringify(value));
      else sessionStorage.removeItem(key);
    },
  };
}

function forget() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
  }
}

signOuts.addEventListener("message", forget);
on("done", "[data-api='POST /sign-out']", () => {
  forget();
  signOuts.postMessage(null);
});
