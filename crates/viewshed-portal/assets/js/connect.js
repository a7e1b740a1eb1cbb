// Puts a token that was just made into the client settings, so that they can be pasted as they are.

import { on } from "./dom.js";
import { showError } from "./forms.js";
import { t } from "./strings.js";

on("done", "#mcp-token", (form, event) => {
  const { token } = /** @type {CustomEvent<{ token?: string }>} */ (event).detail;
  if (!token) return showError(form, t("error-secret_lost"));
  for (const settings of document.querySelectorAll("#mcp-clients pre")) {
    settings.textContent = (settings.textContent ?? "").replace("YOUR_TOKEN", token);
  }
  form.hidden = true;
  const notice = document.getElementById("mcp-token-made");
  notice?.removeAttribute("hidden");
  notice?.focus();
});
