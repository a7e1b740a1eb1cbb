// Calls to this server, with the session cookie and its CSRF token.

import { hasString, t } from "./strings.js";

const CSRF = document.querySelector('meta[name="csrf-token"]')?.getAttribute("content") ?? "";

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
    const detail = problem?.detail ?? "";
    const known = [problem?.code, CODE_BY_STATUS[status]].find((code) =>
      hasString(`error-${code}`),
    );
    super(known ? t(`error-${known}`, { detail }) : detail || t("error-unexpected"));
    this.status = status;
    this.code = problem?.code ?? CODE_BY_STATUS[status];
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof ApiError ? error.message : t("error-unexpected");
}

/**
 * @param {number} status
 * @param {string} text
 */
function settle(status, text) {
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
 * Sends `body` as JSON and resolves to the parsed answer, or throws an `ApiError`.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {{signal?: AbortSignal, headers?: Record<string, string>}} [options]
 * @returns {Promise<any>}
 */
export async function api(method, path, body, { signal, headers } = {}) {
  const json = body === undefined ? undefined : { "Content-Type": "application/json" };
  try {
    const response = await fetch(path, {
      method,
      signal,
      body: JSON.stringify(body),
      headers: { Accept: "application/json", "X-CSRF-Token": CSRF, ...json, ...headers },
    });
    return settle(response.status, await response.text());
  } catch (error) {
    throw error instanceof TypeError ? new ApiError(0, null) : error;
  }
}

/**
 * Sends a file as the body. `fetch` cannot report an upload's progress, so this is XHR.
 * @param {string} method
 * @param {string} path
 * @param {Blob} file
 * @param {(fraction: number) => void} [onProgress]
 * @returns {Promise<any>}
 */
export async function upload(method, path, file, onProgress) {
  const request = new XMLHttpRequest();
  request.open(method, path);
  request.setRequestHeader("X-CSRF-Token", CSRF);
  request.upload.onprogress = (event) => onProgress?.(event.loaded / (event.total || 1));
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  return settle(request.status, request.responseText);
}
