// Live pages without templates in the browser: fetch the page again, and swap its `data-region`s.

import { ApiError, messageOf } from "./api.js";
import { latest, on } from "./dom.js";
import { choicesMade } from "./picker.js";
import { toast } from "./toast.js";

const regions = () => [...document.querySelectorAll("[data-region][id]")];

export const hasRegions = () => regions().length > 0;

/**
 * A page as the server draws it now, and the address that it was found at.
 * @param {string} url
 * @param {AbortSignal} [signal]
 */
export async function fetchPage(url, signal) {
  try {
    const response = await fetch(url, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { page, url: response.url, status: response.status };
  } catch (error) {
    throw error instanceof TypeError ? new ApiError(0, null) : error;
  }
}

/**
 * @param {AbortSignal} signal
 * @param {string} url
 */
async function redraw(signal, url) {
  if (!hasRegions()) return location.assign(url);
  for (const region of regions()) region.setAttribute("aria-busy", "true");
  try {
    const { page, url: found, status } = await fetchPage(url, signal);
    if (status >= 500) throw new ApiError(status, null);
    const isElsewhere = new URL(found).pathname !== new URL(url, location.href).pathname;
    if (status !== 200 || isElsewhere) return location.assign(url);
    for (const region of regions()) swap(region, page.getElementById(region.id));
    history.replaceState(history.state, "", found);
    document.title = page.title;
    document.dispatchEvent(new Event("refreshed"));
  } catch (error) {
    if (signal.aborted) return;
    toast(messageOf(error), "danger");
  }
  for (const region of regions()) region.removeAttribute("aria-busy");
}

/**
 * @param {Element} region
 * @param {Element | null} fresh
 */
function swap(region, fresh) {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  region.replaceChildren(...(fresh?.childNodes ?? []));
  if (!focused || !(region instanceof HTMLElement)) return;
  // The focused element is gone; without this a keyboard would start again from the top.
  region.tabIndex = -1;
  (document.getElementById(focused.id) ?? region).focus({ preventScroll: true });
}

const redrawLatest = latest(redraw);

/** Redraws the page's regions from the server, or loads the page anew if it has none. */
export function refresh(url = location.pathname + location.search) {
  return redrawLatest(url);
}

const filter = latest(async (_signal, /** @type {HTMLFormElement} */ form) => {
  if (!choicesMade(form)) return;
  const query = new URLSearchParams();
  const filters = [...document.forms].filter(({ dataset }) => "filter" in dataset);
  for (const [name, value] of filters.flatMap((each) => [...new FormData(each)])) {
    if (value) query.append(name, String(value));
  }
  await refresh(location.pathname + (query.size ? `?${query}` : ""));
}, 120);

for (const type of ["input", "submit", "pick"]) {
  on(type, "form[data-filter]", (form, event) => {
    if (type === "submit") event.preventDefault();
    filter(/** @type {HTMLFormElement} */ (form));
  });
}
