// One loopback server that plays a model, a webhook agent and an MCP app, each under a test's control.

import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

function answerMcp({ id, method, params }, response, calls) {
  if (id === undefined) return response.writeHead(202).end();
  if (method === "tools/call") calls.push(params.arguments);
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "tickets", version: "1" },
    },
    "tools/list": {
      tools: [
        { name: "open_ticket", description: "Opens a ticket.", inputSchema: { type: "object" } },
      ],
    },
    "tools/call": { content: [{ type: "text", text: "Ticket 41 is open." }] },
  }[method];
  const outcome = result ? { result } : { error: { code: -32601, message: "no such method" } };
  response.writeHead(200, { "Content-Type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}

function streamCompletion(request, response) {
  response.setHeader("Content-Type", "text/event-stream");
  const send = (choice) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
  const end = (reason = "stop") => {
    send({ delta: {}, finish_reason: reason });
    response.end("data: [DONE]\n\n");
  };
  return {
    request,
    write: (content) => send({ delta: { content } }),
    think: (reasoning_content) => send({ delta: { reasoning_content } }),
    end,
    /** Ends the step with a call to one of the functions on offer. */
    call(name, values) {
      const called = { name, arguments: JSON.stringify(values) };
      const id = `call_${request.messages.length}`;
      send({ delta: { tool_calls: [{ index: 0, id, type: "function", function: called }] } });
      end("tool_calls");
    },
    refuse(status) {
      response.writeHead(status, { "Content-Type": "application/json" });
      response.end(JSON.stringify({ error: { message: "not now" } }));
    },
  };
}

/** The next arrival. It fails instead of hanging. */
async function next(arrivals) {
  const { value } = await Promise.race([arrivals.next(), sleep(60_000, {}, { ref: false })]);
  if (!value) throw new Error("gave up waiting for Viewshed to call");
  return value[0];
}

export async function startOutside() {
  const arrivals = new EventEmitter();
  const [completions, deliveries] = ["completion", "delivery"].map((name) => on(arrivals, name));
  const calls = [];
  const strays = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") {
      if (request.url !== "/mcp") strays.push(request.url);
      return response.writeHead(405).end();
    }
    const body = await json(request);
    if (request.url === "/mcp") return answerMcp(body, response, calls);
    if (request.url === "/gone") return response.writeHead(410).end();
    if (request.url !== "/hook")
      return arrivals.emit("completion", streamCompletion(body, response));
    arrivals.emit("delivery", body.data);
    response.writeHead(202).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${server.address().port}`;
  return {
    address,
    url: `http://${address}`,
    /** The arguments of each tool call. */
    calls,
    /** The paths that a browser asked for. */
    strays,
    nextCompletion: () => next(completions),
    nextDelivery: () => next(deliveries),
    stop: () => server.close().closeAllConnections(),
  };
}
