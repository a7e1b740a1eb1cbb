// Changes that can be sent again safely when their answer was lost.

import { ApiError, exchange, settle } from "./api.js";

const PATIENCE_MS = 60_000;

/** `crypto.randomUUID` is missing on plain HTTP. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The change that was saved is an earlier one, which differed from the one just sent. */
export class EarlierSaved extends ApiError {
  /** @param {string | null} made The id of what it created, if the server keeps one. */
  constructor(made) {
    super(409, { code: "already_done" });
    this.made = made;
  }
}

/**
 * Whether nobody knows if the change was saved.
 * @param {unknown} error
 */
export const isUnanswered = (error) => error instanceof ApiError && error.code === "unanswered";

/** Sends one change at a time. Its tries share a key, under which the server saves only one. */
export class Once {
  /**
   * What was sent under the key and not answered.
   * @type {{route: string, content: unknown}[]}
   */
  #open = [];

  /** @param {string} [key] That of a change which an earlier page left unanswered. */
  constructor(key) {
    this.key = key ?? newKey();
    if (key) this.#open = [{ route: "", content: undefined }];
  }

  get inDoubt() {
    return this.#open.length > 0;
  }

  /**
   * If an earlier try of the same change was the one saved, `isRepeat` is set, and the answer holds
   * no more than the `id` of what it created.
   * @param {string} method
   * @param {string} path
   * @param {unknown} [body] JSON, or a file.
   * @param {import("./api.js").Options} [options]
   * @returns {Promise<{answer: any, etag: string | null, isRepeat: boolean}>}
   */
  async send(method, path, body, options = {}) {
    const route = `${method} ${path}`;
    const content = body instanceof Blob ? body : JSON.stringify(body);
    const earlier = this.#open;
    this.#open = [...earlier, { route, content }];
    const reply = await exchange(method, path, body, {
      signal: AbortSignal.timeout(PATIENCE_MS),
      ...options,
      headers: { ...options.headers, "Viewshed-Once": this.key },
    });
    // 502 and 504 are a proxy's, which has given up on a server that may still be working.
    if ([0, 502, 504].includes(reply.status)) {
      throw new ApiError(reply.status, { code: "unanswered" });
    }
    try {
      const answer = settle(reply);
      this.#startAfresh();
      return { answer, etag: reply.header("ETag"), isRepeat: false };
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== "already_done") {
        // After a fault of the server's own, the change may have been committed all the same.
        if (reply.status < 500) this.#open = earlier;
        throw error;
      }
    }
    this.#startAfresh();
    const id = reply.header("Viewshed-Made");
    const differs = earlier.some((sent) => sent.route !== route || sent.content !== content);
    if (differs) throw new EarlierSaved(id);
    return { answer: { id }, etag: null, isRepeat: true };
  }

  #startAfresh() {
    this.key = newKey();
    this.#open = [];
  }
}
