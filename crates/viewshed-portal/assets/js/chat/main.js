// The Chat screen.

import "./citations.js";
import "./saving.js";
import { on } from "../dom.js";
import { perform } from "../forms.js";
import { Once } from "../once.js";
import { mountComposer } from "./composer.js";
import { mountFinding } from "./finding.js";
import { mountLive } from "./live.js";
import { follow } from "./stream.js";
import { watchWaits } from "./waiting.js";

const form = document.getElementById("composer");
const live = mountLive();

if (live.conversation) {
  follow(live);
  watchWaits(live);
}
if (form instanceof HTMLFormElement) mountComposer(form, live);
mountFinding(live);

on("pick", "[data-members]", (field, event) => {
  const person = /** @type {CustomEvent} */ (event).detail;
  if (!person) return;
  perform(field, async () => {
    await new Once().send("PUT", `${field.dataset.members}/${encodeURIComponent(person.id)}`);
    await live.redraw();
  });
});
