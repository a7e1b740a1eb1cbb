// An MCP app that wants a key, and on another port the service where people sign in to get one.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const KEY = "key-of-the-app";

/** @param {(url: URL, request: import("node:http").IncomingMessage) => unknown} answer */
async function listen(answer) {
  const server = createServer(async (request, response) => {
    const body = await answer(new URL(request.url, `http://${request.headers.host}`), request);
    if (typeof body === "number") return response.writeHead(body).end();
    const isPage = typeof body === "string";
    response.writeHead(200, { "Content-Type": isPage ? "text/html" : "application/json" });
    response.end(isPage ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(server, { host: `127.0.0.1:${server.address().port}` });
}

/** @param {URL} url */
function answerSignIn({ origin, pathname, searchParams }) {
  const back = (answer) =>
    `${searchParams.get("redirect_uri")}?state=${searchParams.get("state")}&${answer}`;
  const answers = {
    "/.well-known/oauth-authorization-server": {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
    },
    "/register": { client_id: "viewshed", redirect_uris: [] },
    "/authorize": `<a href="${back("code=1")}">Allow</a> <a href="${back("error=access_denied")}">Decline</a>`,
    "/token": { access_token: KEY, token_type: "Bearer" },
    "/favicon.ico": 204,
  };
  return answers[pathname] ?? 404;
}

export async function startApp() {
  const inputSchema = { type: "object" };
  const annotations = { readOnlyHint: true };
  const tools = [
    { name: "find_ticket", description: "Finds a ticket.", inputSchema, annotations },
    { name: "close/ticket", description: "Closes a ticket.", inputSchema },
  ];
  const signIn = await listen(answerSignIn);
  const app = await listen(async ({ origin, pathname }, request) => {
    if (pathname.startsWith("/.well-known/oauth-protected-resource")) {
      return { resource: `${origin}/mcp`, authorization_servers: [`http://${signIn.host}`] };
    }
    if (request.headers.authorization !== `Bearer ${KEY}`) return 401;
    if (request.method !== "POST") return 405;
    const { id, method, params } = await json(request);
    const serverInfo = { name: "desk", version: "1" };
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo },
      "tools/list": { tools },
    }[method];
    const outcome = result ? { result } : { error: { code: -32601, message: "no such method" } };
    return id === undefined ? 202 : { jsonrpc: "2.0", id, ...outcome };
  });
  const stop = () => {
    for (const server of [app, signIn]) server.close().closeAllConnections();
  };
  const url = `http://${app.host}/mcp`;
  return { url, host: app.host, signInHost: signIn.host, key: KEY, tools, stop };
}
