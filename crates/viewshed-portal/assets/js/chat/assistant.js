// Makes an agent that everyone can see, and makes it the default.

import { api } from "../api.js";
import { on } from "../dom.js";
import { perform } from "../forms.js";
import { Once } from "../once.js";
import { requestBody } from "../sharing/draft.js";
import { readSaved } from "../sharing/saved.js";
import { t } from "../strings.js";
import { go } from "../toast.js";

const making = new Once();
/** Kept, so that a second try goes on with the same agent. */
let id = "";

/** @param {FormData} fields */
async function make(fields) {
  const name = fields.get("title");
  const agent = { type: "agent", name, description: t("assistant-description") };
  if (id) await api("PATCH", `/v1/resources/${id}`, { name });
  else id = (await making.send("POST", "/v1/resources", agent)).answer.id;
  await api("PUT", `/v1/agents/${id}/manifest`, {
    relay: { kind: "model", model: fields.get("runs_on"), instructions: t("assistant-brief") },
    requested_scopes: ["knowledge:read"],
    knowledge_bases: ["*"],
  });
  // After an earlier try it has the rules of standing denies, which must stay.
  const saved = await readSaved(id);
  const sharing = requestBody({ ...saved, level: "everyone" }, saved.version, false);
  await api("PUT", `/v1/visibility/resources/${id}`, sharing);
  await api("PUT", "/v1/settings/default-agent", { agent: id });
  go("/chat", t("assistant-made"));
}

on("submit", "#assistant", (form, event) => {
  event.preventDefault();
  perform(form, () => make(new FormData(/** @type {HTMLFormElement} */ (form))));
});
