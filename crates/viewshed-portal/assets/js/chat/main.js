// The Chat screen.

import "./citations.js";
import { on } from "../dom.js";
import { perform } from "../forms.js";
import { Once } from "../once.js";
import { mountComposer } from "./composer.js";
import { follow } from "./stream.js";
import { mountThread } from "./thread.js";

const form = document.getElementById("composer");
const thread = document.getElementById("thread")?.dataset.conversation ? mountThread() : undefined;

if (thread) follow(thread);
if (form instanceof HTMLFormElement) mountComposer(form, thread);

on("pick", "[data-members]", (field, event) => {
  const person = /** @type {CustomEvent} */ (event).detail;
  if (!person) return;
  perform(field, async () => {
    await new Once().send("PUT", `${field.dataset.members}/${encodeURIComponent(person.id)}`);
    await thread?.redraw();
  });
});
