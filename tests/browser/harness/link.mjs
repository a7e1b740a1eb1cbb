// A link between the browser and the server that a test can slow down or cut.

import { EventEmitter, once } from "node:events";
import { createServer, request } from "node:http";

const ANY_CHANGE = /^(?!GET)/;

/** A proxy to `target` on a free port. A fault applies to the next `METHOD /path` that matches. */
export async function startLink(target) {
  let fault;
  const changes = [];
  const proxy = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const line = `${method} ${url}`;
    if (ANY_CHANGE.test(line)) changes.push(line);
    const applied = fault?.match.test(line) ? fault : {};
    if (applied === fault) fault = undefined;
    // Cut before any byte, a connection would have its request sent again by the browser itself.
    const cut = () =>
      outgoing.writeHead(200, { "Content-Length": 9 }).write("{", () => outgoing.destroy());
    if (applied.loses === "request") return incoming.resume().on("end", cut);
    const onward = request(target + url, { method, headers }, async (answer) => {
      if (applied.loses === "answer") return answer.resume().on("end", cut);
      applied.arrived?.();
      await applied.released;
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  return {
    url: `http://127.0.0.1:${proxy.address().port}`,
    /** Each change that was sent, as its method and path. */
    changes,
    /** `loses` is "request" or "answer". */
    lose(loses, match = ANY_CHANGE) {
      fault = { loses, match };
    },
    /** Holds an answer back until `release` is called. */
    delay(match = ANY_CHANGE) {
      const events = new EventEmitter();
      const arrived = () => events.emit("arrived");
      fault = { match, arrived, released: once(events, "released") };
      return { arrived: once(events, "arrived"), release: () => events.emit("released") };
    },
    stop: () => proxy.close().closeAllConnections(),
  };
}
