// Calls to this server, with the session cookie and its CSRF token.

import { causeInWords } from "./causes.js";
import { hasString, t } from "./strings.js";

const CSRF = document.querySelector('meta[name="csrf-token"]')?.getAttribute("content") ?? "";

export const LARGEST_PAGE = 200;

/** @type {Record<number, string>} */
const CODE_BY_STATUS = {
  0: "offline",
  401: "signed_out",
  404: "not_found",
  413: "too_large",
  503: "unavailable",
};

/** A refusal. Its `message` is translated and fit to show. */
export class ApiError extends Error {
  /**
   * @param {number} status 0 when the server could not be reached.
   * @param {{code?: string, detail?: string} | null} problem
   */
  constructor(status, problem) {
    const detail = causeInWords(problem?.detail ?? "");
    const known = [problem?.code, CODE_BY_STATUS[status]].find((code) =>
      hasString(`error-${code}`),
    );
    super(known ? t(`error-${known}`, { detail }) : detail || t("error-unexpected"));
    this.status = status;
    this.detail = detail;
    this.code = problem?.code ?? CODE_BY_STATUS[status];
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof ApiError ? error.message : t("error-unexpected");
}

/**
 * @typedef {{status: number, text: string, header: (name: string) => string | null}} Reply
 * @typedef {object} Options
 * @property {AbortSignal} [signal] For JSON only.
 * @property {Record<string, string>} [headers]
 * @property {(fraction: number) => void} [onProgress] For a file only.
 */

/** @type {Reply} */
const NO_REPLY = { status: 0, text: "", header: () => null };

/**
 * A reply's JSON, or else its refusal, thrown.
 * @param {Reply} reply
 * @returns {any}
 */
export function settle({ status, text }) {
  let body = null;
  try {
    body = JSON.parse(text);
  } catch {
    // An empty answer, or a proxy's own error page: the status says enough.
  }
  if (status < 200 || status > 299) throw new ApiError(status, body);
  return body;
}

/**
 * Sends a file as it is, and any other `body` as JSON. The status is 0 if no reply came.
 * @param {string} method
 * @param {string} path
 * @param {unknown} body
 * @param {Options} options
 * @returns {Promise<Reply>}
 */
export async function exchange(method, path, body, { signal, headers, onProgress }) {
  const all = { Accept: "application/json", "X-CSRF-Token": CSRF, ...headers };
  if (body instanceof Blob) return sendFile(method, path, body, all, onProgress);
  try {
    const response = await fetch(path, {
      method,
      signal,
      body: JSON.stringify(body),
      headers: body === undefined ? all : { "Content-Type": "application/json", ...all },
    });
    const text = await response.text();
    return { status: response.status, text, header: (name) => response.headers.get(name) };
  } catch (error) {
    if (error instanceof TypeError || signal?.reason?.name === "TimeoutError") return NO_REPLY;
    throw error;
  }
}

/**
 * `fetch` cannot report an upload's progress, so this is XHR.
 * @param {string} method
 * @param {string} path
 * @param {Blob} file
 * @param {Record<string, string>} headers
 * @param {Options["onProgress"]} onProgress
 * @returns {Promise<Reply>}
 */
async function sendFile(method, path, file, headers, onProgress) {
  const request = new XMLHttpRequest();
  request.open(method, path);
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  request.upload.onprogress = (event) => onProgress?.(event.loaded / (event.total || 1));
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  const { status, responseText: text } = request;
  return { status, text, header: (name) => request.getResponseHeader(name) };
}

/**
 * Resolves to the parsed answer, or throws an `ApiError`. A change goes through `once.js` instead.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function api(method, path, body, options = {}) {
  return settle(await exchange(method, path, body, options));
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Blob} file
 * @param {Options["onProgress"]} [onProgress]
 */
export function upload(method, path, file, onProgress) {
  return api(method, path, file, { onProgress });
}

/**
 * A long list can outrun the rate that one person is allowed, so this waits and goes on.
 * @param {Parameters<typeof api>} call
 * @returns {Promise<any>}
 */
export async function patiently(...call) {
  for (;;) {
    try {
      return await api(...call);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "rate_limited")) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

/**
 * Every item of a list, from all its pages.
 * @param {string} path
 * @param {Record<string, string> | string} [filter]
 * @returns {Promise<any[]>}
 */
export async function everyItem(path, filter = {}) {
  const query = new URLSearchParams(filter);
  query.set("limit", String(LARGEST_PAGE));
  const items = [];
  for (;;) {
    const page = await patiently("GET", `${path}?${query}`);
    items.push(...page.items);
    if (!page.next_cursor) return items;
    query.set("cursor", page.next_cursor);
  }
}
