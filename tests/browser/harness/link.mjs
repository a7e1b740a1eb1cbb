// A link between the browser and the server that a test can slow down or cut.

import { EventEmitter, once } from "node:events";
import { createServer, request } from "node:http";

/** A proxy to `target` on a free port. A fault applies to the next change whose path matches. */
export async function startLink(target) {
  let fault;
  const changes = [];
  const proxy = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const isChange = method !== "GET";
    if (isChange) changes.push(`${method} ${url}`);
    const applied = isChange && fault?.path.test(url) ? fault : {};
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
    lose(loses, path = /./) {
      fault = { loses, path };
    },
    /** Holds the next change's answer back until `release` is called. */
    delay() {
      const events = new EventEmitter();
      const arrived = () => events.emit("arrived");
      fault = { path: /./, arrived, released: once(events, "released") };
      return { arrived: once(events, "arrived"), release: () => events.emit("released") };
    },
    stop: () => proxy.close().closeAllConnections(),
  };
}
