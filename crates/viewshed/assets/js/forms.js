// Forms and buttons that call the API, declared in markup. docs/portal.md lists the attributes.

import { api, messageOf } from "./api.js";
import { confirm, showSecrets } from "./dialogs.js";
import { notice, on } from "./dom.js";
import { refresh } from "./regions.js";
import { t } from "./strings.js";
import { go, toast } from "./toast.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** @param {Control} control */
function readControl(control) {
  if (control.type === "checkbox") return /** @type {HTMLInputElement} */ (control).checked;
  if (control.value === "" && control.dataset.empty) {
    return control.dataset.empty === "null" ? null : undefined;
  }
  if (control.type === "number" || "number" in control.dataset) return Number(control.value);
  if (control.type === "datetime-local") return new Date(control.value).toISOString();
  return control.value;
}

/**
 * A form as JSON. `a.b` nests, `a[]` collects a list, and a lone check box is a boolean.
 * @param {HTMLFormElement} form
 */
export function formBody(form) {
  /** @type {Record<string, any>} */
  const body = JSON.parse(form.dataset.body ?? "{}");
  /** @type {NodeListOf<Control>} */
  const controls = form.querySelectorAll(":is(input, select, textarea)[name]:enabled");
  for (const control of controls) {
    const unchecked =
      control.matches("[type=checkbox], [type=radio]") && !control.matches(":checked");
    const path = control.name.replace("[]", "").split(".");
    const key = path.pop() ?? "";
    let parent = body;
    for (const step of path) parent = parent[step] ??= {};
    if (control.name.endsWith("[]")) {
      parent[key] ??= [];
      if (!unchecked && control.value) parent[key].push(control.value);
    } else if (control.type !== "radio" || !unchecked) {
      parent[key] = readControl(control);
    }
  }
  return body;
}

/**
 * Shows a refusal in a form, above its buttons, or clears it.
 * @param {HTMLElement} form
 * @param {string} [message]
 */
export function showError(form, message) {
  form.querySelector(".form-error")?.remove();
  if (!message) return;
  const error = notice("danger", message);
  error.classList.add("form-error");
  const body = form.querySelector(".dialog-body");
  if (body) body.append(error);
  else form.insertBefore(error, form.lastElementChild);
  error.scrollIntoView({ block: "nearest" });
}

/**
 * Runs `task` for a form or button: once at a time, showing that it is busy and any refusal.
 * @param {HTMLElement} source
 * @param {() => Promise<unknown>} task
 */
export async function perform(source, task) {
  const isForm = source instanceof HTMLFormElement;
  const button = source.querySelector("button:not([type=button])") ?? source;
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  if (isForm) showError(source);
  try {
    await task();
  } catch (error) {
    if (isForm) showError(source, messageOf(error));
    else toast(messageOf(error), "danger");
  } finally {
    button.removeAttribute("aria-busy");
  }
}

/** @param {HTMLElement} source */
function send(source) {
  const { api: route = "", body: fixed, ifMatch } = source.dataset;
  const [method, template] = route.split(" ");
  let body = fixed ? JSON.parse(fixed) : undefined;
  if (source instanceof HTMLFormElement) body = formBody(source);
  // A field that the path names goes there instead of in the body.
  const path = template.replace(/\{(\w+)\}/g, (_, name) => {
    const { [name]: value, ...rest } = body;
    body = Object.keys(rest).length ? rest : undefined;
    return encodeURIComponent(value);
  });
  return api(method, path, body, { headers: ifMatch ? { "If-Match": ifMatch } : {} });
}

/**
 * Asks the question in `data-confirm`, if there is one.
 * @param {HTMLElement} source
 */
export async function confirmed(source) {
  const { confirm: title, confirmDetail: detail, confirmAction } = source.dataset;
  return !title || confirm({ title, detail, action: confirmAction ?? t("confirm") });
}

/** @param {HTMLElement} source */
async function call(source) {
  const { done, secret, then } = source.dataset;
  if (!(await confirmed(source))) return;
  const result = await send(source);
  source.removeAttribute("data-edited");
  const dialog = source.closest("dialog");
  dialog?.close();
  if (dialog && source instanceof HTMLFormElement) source.reset();
  if (secret) {
    const fields = secret.split(" ");
    await showSecrets(
      done ?? "",
      fields.map((field) => [t(`secret-${field}`), result[field]]),
    );
  }
  source.dispatchEvent(new CustomEvent("done", { bubbles: true, detail: result }));
  const message = secret ? undefined : done;
  if (then === "reload" || (!then && !document.querySelector("[data-region]"))) {
    return go(location.pathname + location.search, message);
  }
  if (then && then !== "stay") {
    return go(
      then.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(result[name])),
      message,
    );
  }
  if (!then) await refresh();
  if (message) toast(message);
}

on("submit", "form[data-api]", (form, event) => {
  event.preventDefault();
  perform(form, () => call(form));
});

on("click", "button[data-api]", (button) => perform(button, () => call(button)));

on("pick", "form[data-submit-on-pick]", async (form, event) => {
  if (!(/** @type {CustomEvent} */ (event).detail)) return;
  await perform(form, () => call(form));
  /** @type {HTMLFormElement} */ (form).reset();
});

on("input", "form[data-guard]", (form) => form.setAttribute("data-edited", ""));

addEventListener("beforeunload", (event) => {
  if (document.querySelector("form[data-edited]")) event.preventDefault();
});
