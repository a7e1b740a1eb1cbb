// Single sign-on against oidc-provider, from an empty settings page to a signed-in person.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import Provider from "oidc-provider";
import { callApi, checkScreen, restyle, startServer, toast } from "./harness/index.mjs";

const ACCOUNTS = {
  ana: { email: "ana@example.com", email_verified: true, groups: ["staff"] },
  admin: { email: "admin@example.com", email_verified: true, groups: ["it"] },
  bo: { email: "bo@example.com", email_verified: false, groups: [] },
};

const listener = createServer().listen(0, "127.0.0.1");
await once(listener, "listening");
// Another host name than Viewshed's, so that the browser treats the way back as cross-site.
const host = `localhost:${listener.address().port}`;
const issuer = `http://${host}`;
const person = (id, name) => ({ kind: "person", id, name, email: `${id}@example.com` });
const server = await startServer({
  records: [person("ana", "Ana Silva"), person("bo", "Bo Berg")],
  args: ["--allow-egress", host],
});
after(async () => {
  await server.stop();
  listener.close().closeAllConnections();
});

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "viewshed",
      client_secret: "a secret/with+signs",
      redirect_uris: [`${server.url}/sign-in/oidc/callback`],
    },
  ],
  claims: { email: ["email", "email_verified"], profile: ["groups"] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, ...ACCOUNTS[id] }) }),
});

// The package's own login page loads a remote font.
async function logIn(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end(`<form method="post"><input name="account"></form>`);
  }
  const accountId = new URLSearchParams(await text(request)).get("account");
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}
const serveProvider = provider.callback();
listener.on("request", (request, response) =>
  (request.url.startsWith("/interaction/") ? logIn : serveProvider)(request, response),
);

async function throughProvider(page, link, account) {
  await page.getByRole("link", { name: link }).click();
  await page.locator("[name=account]").fill(account);
  await page.keyboard.press("Enter");
  await page.waitForURL(`${server.url}/**`);
}

async function checkEveryLook(page) {
  await checkScreen(page);
  await restyle(page, { size: "phone", theme: "dark" });
  await checkScreen(page);
  await restyle(page, { size: "desktop", theme: "light" });
}

const admin = await server.signIn(server.admin);

test("an admin sets the provider up, tests it and switches it on", async () => {
  await admin.goto("/system/sign-in");
  await admin.getByRole("link", { name: "Microsoft Entra ID" }).click();
  await admin.waitForURL(/preset=entra/);
  assert.equal(await admin.locator("[name=id_claim]").inputValue(), "oid");
  await checkScreen(admin);

  await admin.goto("/system/sign-in?preset=keycloak");
  await admin.getByLabel("Issuer").fill(`${issuer}/realms/wrong`);
  await admin.getByLabel("Client ID").fill("viewshed");
  await admin.getByLabel("Client secret").fill("a secret/with+signs");
  await admin.getByLabel("Groups claim").fill("groups");
  await admin.getByRole("button", { name: "Save" }).click();
  await admin.locator(".form-error", { hasText: "404" }).waitFor();
  await admin.getByLabel("Issuer").fill(issuer);
  await admin.getByRole("button", { name: "Save" }).click();
  await toast(admin, "Saved");

  await throughProvider(admin, "Run a test", "admin");
  assert.match(await admin.locator("#test").innerText(), /worked.*admin@example\.com.*\bit\b/s);
  await admin.getByLabel("Offer it on the sign-in page").check();
  await admin.getByRole("button", { name: "Save" }).click();
  await admin.getByText("The groups of 2 people are unknown").waitFor();
  assert.ok(!(await admin.content()).includes("with+signs"));
});

test("a person signs in, lands where they were going, and gets MCP settings that work", async () => {
  const page = await server.visit();
  await page.goto("/settings/mcp");
  await checkScreen(page);
  await throughProvider(page, "Sign in with single sign-on", "ana");
  assert.equal(page.url(), `${server.url}/settings/mcp`);
  assert.equal((await callApi(page, "GET", "/v1/me")).id, "ana");
  const [group] = (await callApi(admin, "GET", "/v1/groups")).items;
  assert.deepEqual([group.name, group.size, group.source], ["staff", 1, "claim"]);

  await page.getByRole("button", { name: "Make a token" }).click();
  await page.getByText("Your new token is in the settings below").waitFor();
  await checkEveryLook(page);
  const pasted = await page.locator("pre", { hasText: "mcpServers" }).innerText();
  const { url, headers } = JSON.parse(pasted).mcpServers.viewshed;
  const answer = await fetch(url, {
    method: "POST",
    headers: {
      ...headers,
      Accept: "application/json, text/event-stream",
      "Content-Type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
  assert.equal((await answer.json()).result.tools.length, 4);
  assert.equal((await fetch(`${server.url}/v1/me`, { headers })).status, 401);

  await callApi(page, "PATCH", "/v1/me", { locale: "vi" });
  await page.reload();
  await checkScreen(page);
});

test("an unverified email is refused, and the admin reads why", async () => {
  const page = await server.visit({ locale: "vi" });
  await page.goto("/sign-in");
  await throughProvider(page, "Đăng nhập một lần", "bo");
  await page.getByText("chưa được xác minh").waitFor();
  await checkEveryLook(page);
  assert.equal((await page.request.get("/v1/me")).status(), 401);

  await admin.reload();
  assert.match(await admin.locator("#attempts").innerText(), /bo@example\.com is verified/);
  await checkEveryLook(admin);
  await callApi(admin, "PATCH", "/v1/me", { locale: "vi" });
  await admin.reload();
  await checkScreen(admin);
});
