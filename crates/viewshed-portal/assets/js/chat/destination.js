// The conversation that the message box writes to. A new one is made only when it is first needed.

import { api } from "../api.js";
import { Once } from "../once.js";

export class Destination {
  #starting = new Once();
  #agent;
  /** Whether it has no message yet, and was made from this box. */
  #isNew;

  /**
   * @param {string} agent
   * @param {string | undefined} id
   * @param {boolean} isNew
   */
  constructor(agent, id, isNew) {
    this.#agent = agent;
    this.id = id;
    this.#isNew = isNew;
  }

  get path() {
    return `/v1/conversations/${this.id}`;
  }

  async open() {
    const body = { agent: this.#agent };
    this.id ??= (await this.#starting.send("POST", "/v1/conversations", body)).answer.id;
  }

  /** Deletes a new conversation in which nothing has been said, in this tab or any other. */
  async discard() {
    const { id, path } = this;
    if (!id || !this.#isNew) return;
    this.id = undefined;
    try {
      if ((await api("GET", `${path}/messages?limit=1`)).total === 0) await api("DELETE", path);
    } catch {
      // It stays in the list, where it can be deleted.
    }
  }
}
