// Puts a token that was just made into the client settings, so that they can be pasted as they are.

import { on } from "./dom.js";

on("done", "#mcp-token", (form, event) => {
  const { token } = /** @type {CustomEvent<{ token: string }>} */ (event).detail;
  for (const settings of document.querySelectorAll("#mcp-clients pre")) {
    settings.textContent = (settings.textContent ?? "").replace("YOUR_TOKEN", token);
  }
  form.hidden = true;
  const notice = document.getElementById("mcp-token-made");
  notice?.removeAttribute("hidden");
  notice?.focus();
});
