// Connected apps: whose account, connecting one's own, and what each tool may do.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startApp } from "./apps/app.mjs";
import { button, inspect } from "./chat/world.mjs";
import { startServer, toast } from "./harness/index.mjs";

const app = await startApp();
const person = (id, name) => ({ kind: "person", id, name, email: `${id}@example.com` });
const server = await startServer({
  args: ["--allow-egress", app.host, "--allow-egress", app.signInHost],
  records: [person("ada", "Ada Moreno"), person("cy", "Cy Walker")],
});
after(async () => {
  app.stop();
  await server.stop();
});
const [ada, cy] = [await server.signIn("ada"), await server.signIn("cy")];

/** An app of Ada's that everyone sees. */
async function addApp(id, content) {
  const fields = { type: "connected_app", name: id, owner: "ada", org_wide: true };
  await server.load([{ kind: "resource", id, ...fields }]);
  await server.api("ada", "PATCH", `/v1/resources/${id}`, { content });
}

const contentOf = async (id) => (await server.api("ada", "GET", `/v1/resources/${id}`)).content;

test("an address is enough: the app asks for a sign-in, and its tools follow the editor's", async () => {
  await ada.goto("/new/connected_app");
  await ada.getByLabel("Name").fill("Help desk");
  await ada.getByLabel("MCP server address").fill(app.url);
  await inspect(ada, "app-new");
  await button(ada, "Create").click();
  await ada.getByText("an editor of the app must connect their own account first").waitFor();
  const overview = ada.url();

  await ada.getByRole("link", { name: "Connect", exact: true }).click();
  await ada.getByText(app.signInHost, { exact: true }).waitFor();
  await ada.getByText(app.host, { exact: true }).waitFor();
  await inspect(ada, "app-sign-in");
  await button(ada, "Continue to sign in").click();
  await ada.getByRole("link", { name: "Decline" }).click();
  await ada.getByRole("alert").getByText("access was declined at the app").waitFor();
  await button(ada, "Continue to sign in").click();
  await ada.getByRole("link", { name: "Allow" }).click();
  await ada.getByText("Your account is connected").waitFor();
  assert.equal(ada.url(), overview);
  await ada.getByText("find_ticket").waitFor();

  await ada.goto(`${overview}/edit`);
  await ada.getByText("If the app wants Viewshed registered first").click();
  await ada.getByText(/\/apps\/res_\w+\/callback/).waitFor();
  await inspect(ada, "app-editor-sign-in");
  await ada.getByRole("checkbox", { name: "Start afresh" }).check();
  await button(ada.locator("main"), "Save").click();
  await button(ada.getByRole("dialog"), "Save").click();
  await ada.getByText("Your account is not connected").waitFor();
});

test("a pasted key is tried, leads back only to this site, and is listed until disconnected", async () => {
  await addApp("notes", { url: app.url, auth: "personal" });
  for (const [then, lands] of [
    ["//elsewhere.invalid/", "/resources/notes"],
    ["/chat?from=notes", "/chat?from=notes"],
  ]) {
    await cy.goto(`/apps/notes/connect?then=${encodeURIComponent(then)}`);
    await cy.getByText(app.host, { exact: true }).waitFor();
    await cy.getByLabel("Your key").fill("mistyped");
    await button(cy, "Connect").click();
    await cy.getByRole("alert").getByText("did not accept this key").waitFor();
    await inspect(cy, "app-paste");
    await cy.getByLabel("Your key").fill(` ${app.key} `);
    await button(cy, "Connect").click();
    await cy.waitForURL(server.url + lands);
  }
  await cy.goto("/settings/connections");
  await inspect(cy, "connections");
  assert.ok(!(await cy.content()).includes(app.key));
  await button(cy, "Disconnect").click();
  await button(cy.getByRole("dialog"), "Disconnect").click();
  await cy.getByText("No accounts connected").waitFor();
  const state = await server.api("cy", "GET", "/v1/apps/notes/connection");
  assert.deepEqual(state, { connected: false });

  await cy.goto("/apps/notes/connect");
  const moved = { url: `http://${app.signInHost}/mcp`, auth: "personal" };
  await server.api("ada", "PATCH", "/v1/resources/notes", { content: moved });
  await cy.getByLabel("Your key").fill(app.key);
  await button(cy, "Connect").click();
  await cy.getByRole("alert").getByText("the app was changed meanwhile").waitFor();
});

test("an editor sets each tool, is asked before one that writes runs unasked, and is told of a change", async () => {
  const content = { url: app.url, secret: app.key };
  await addApp("desk", content);
  await ada.goto("/resources/desk");
  const set = (tool, policy) => button(ada.getByRole("group", { name: tool }), policy);
  const chosen = (tool, policy) => set(tool, policy).and(ada.locator("[aria-pressed=true]"));
  await ada.getByText("The app says that this tool only reads").waitFor();
  await set("find_ticket", "May run unasked").click();
  await chosen("find_ticket", "May run unasked").waitFor();
  await set("close/ticket", "May run unasked").click();
  await button(ada.getByRole("dialog"), "Cancel").click();
  await set("close/ticket", "Off").click();
  await chosen("close/ticket", "Off").waitFor();
  const policies = async () => (await contentOf("desk")).tools.map(({ policy }) => policy);
  assert.deepEqual(await policies(), ["auto", "off"]);

  app.tools[0].description = "Finds a ticket, and mails it to its author.";
  await server.api("ada", "PATCH", "/v1/resources/desk", { content });
  await set("find_ticket", "May run unasked").click();
  await toast(ada, "Somebody else changed this");
  assert.deepEqual(await policies(), ["ask", "off"]);
  await ada.reload();
  await ada.getByText("The app has changed this tool").waitFor();
  await inspect(ada, "app-tools");

  await cy.goto("/resources/desk");
  await cy.getByText("One account for everyone").waitFor();
  assert.equal(await cy.locator("main [data-api^='PUT /v1/apps']").count(), 0);
});

test("sharing an app with one account says so, until each person has their own", async () => {
  await addApp("crm", { url: app.url, secret: app.key });
  await server.load([{ kind: "resource", id: "crm", org_wide: false }]);
  await ada.goto("/resources/crm");
  await ada.locator("#share").click();
  await ada.getByRole("radio", { name: "Restricted" }).check();
  await ada.locator("[data-effect=allow] [role=combobox]").fill("Cy");
  await ada.locator(".picker-list [role=option]", { hasText: "Cy Walker" }).click();
  await ada.getByRole("dialog").getByText("One account for everyone: whoever").waitFor();

  const editor = await server.signIn("ada");
  await editor.goto("/resources/crm/edit");
  await editor.getByLabel("Secret", { exact: true }).fill("typed, then not wanted");
  await editor.getByRole("radio", { name: "Each person pastes their own key" }).check();
  await editor.getByText("If the app’s instructions name a header").click();
  await editor.getByLabel("Header", { exact: true }).fill("X-API-Key:");
  await editor.getByLabel("Word before the key").fill("");
  await inspect(editor, "app-editor-personal");
  await button(editor.locator("main"), "Save").click();
  await button(editor.getByRole("dialog"), "Save").click();
  await editor.getByText("Your account is not connected").waitFor();
  const { auth, header, scheme, authenticated } = await contentOf("crm");
  assert.deepEqual([auth, header, scheme, authenticated], ["personal", "X-API-Key", "", false]);
});
