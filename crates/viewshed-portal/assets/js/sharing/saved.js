// What the server holds of a resource's sharing, and what this person may do with it.

import { ApiError, api } from "../api.js";
import { readState } from "./draft.js";

/** @param {string} id */
export async function readSaved(id) {
  const { items } = await api(
    "GET",
    `/v1/visibility/resources?${new URLSearchParams({ ids: id })}`,
  );
  if (items.length === 0) throw new ApiError(404, null);
  return readState(items[0]);
}

/** @param {string} type */
export async function readPowers(type) {
  /** @type {{capabilities: string[]}} */
  const { capabilities } = await api("GET", "/v1/me");
  const shelvable = type !== "artifact" && type !== "knowledge_base";
  const may = {
    publish: capabilities.includes(`${type}.publish_org`),
    push: shelvable && capabilities.includes(`${type}.manage`),
    liftDenies: capabilities.includes("visibility.manage"),
  };
  return { may, shelvable };
}
