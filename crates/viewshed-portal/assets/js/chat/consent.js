// Asking what an agent may do, before a message goes to it.

import { fetchPage } from "../regions.js";

/**
 * Resolves to false if the person was asked and gave no answer. The server is asked each time, since
 * the agent may have begun to request more since the page was drawn.
 * @param {string} agent
 */
export async function consented(agent) {
  const { page } = await fetchPage(`/chat/new/${encodeURIComponent(agent)}/consent`);
  const dialog = page.querySelector("dialog#consent-now");
  if (!(dialog instanceof HTMLDialogElement)) return true;
  let isAnswered = false;
  dialog.addEventListener("done", () => {
    isAnswered = true;
  });
  document.body.appendChild(dialog).showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  dialog.remove();
  return isAnswered;
}
