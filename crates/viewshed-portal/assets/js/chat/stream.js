// Listens to the person's events. They hold only ids, so each one is a reason to read again.

const CHANGES = [
  "resync",
  "message.created",
  "message.removed",
  "delivery.updated",
  "approval.requested",
  "approval.resolved",
];
const RECONNECT_MS = 3_000;
/** No event tells of what only time changes, or of a new title, so a page also asks by itself. */
const RECHECK_MS = 20_000;

/** @param {import("./live.js").Live} live */
export function follow(live) {
  /** @type {EventSource | undefined} */
  let source;

  const connect = () => {
    source?.close();
    // A browser opens six connections to a host at most, so tabs out of sight give theirs up.
    if (document.hidden) return;
    const current = new EventSource("/v1/events");
    source = current;
    for (const name of CHANGES) {
      current.addEventListener(name, ({ data }) => {
        const { conversation_id: about = live.conversation } = JSON.parse(data || "{}");
        if (about === live.conversation) live.redraw();
      });
    }
    current.addEventListener("draft.updated", ({ data }) => {
      const { conversation_id: about, draft_id: draft } = JSON.parse(data);
      if (about === live.conversation) live.redraw(draft);
    });
    // The browser reconnects by itself after a broken connection, but not after a refusal.
    current.onerror = () => {
      live.redraw();
      if (current.readyState !== EventSource.CLOSED) return;
      setTimeout(() => source === current && connect(), RECONNECT_MS);
    };
  };

  document.addEventListener("visibilitychange", connect);
  setInterval(() => document.hidden || live.redraw(), RECHECK_MS);
  connect();
}
