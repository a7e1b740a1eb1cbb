// The invitations' page: follows the queue while some are waiting.

import "./selecting.js";
import { refresh } from "./regions.js";

const FOLLOW_EVERY = 3000;

setInterval(() => {
  // Drawing the list again would drop a selection, or the button that a dialog came from.
  const isInUse = document.querySelector("#invite :checked, dialog[open], [aria-busy=true]");
  if (!document.hidden && !isInUse && document.querySelector("[data-state=queued]")) refresh();
}, FOLLOW_EVERY);
