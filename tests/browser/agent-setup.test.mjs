import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, consent, inspect, say, startWorld } from "./chat/world.mjs";
import { checkScreen, pick, toast } from "./harness/index.mjs";

const { server, outside, addWebhookAgent, stop } = await startWorld();
after(stop);

test("an admin adds a model, and someone with no server makes, shares and runs an agent on it", async () => {
  const admin = await server.signIn(server.admin);
  await admin.goto("/system/models");
  await inspect(admin, "models-empty");
  await button(admin, "Add a model").click();
  const form = admin.getByRole("dialog");
  await form.getByLabel("Name", { exact: true }).fill("House model");
  await form.getByLabel("Model id").fill("small");
  await form.getByLabel("Base address").fill(`${outside.url}/v1`);
  await form.getByLabel("API key").fill("key-marker");
  await form.getByLabel("Messages per person").fill("200");
  await form.getByLabel("Everyone").uncheck();
  await pick(admin, "Allow a department, group or person", "Staff");
  await inspect(admin, "model-form");
  await button(form, "Add").click();
  await admin.getByText("200 messages a day each").waitFor();
  await admin.waitForLoadState();
  await inspect(admin, "models");
  await button(admin, "Edit").click();
  await form.getByLabel("Messages per person").fill("");
  await button(form, "Save").click();
  await admin.getByText("No daily limit").waitFor();
  const [model] = (await server.api(server.admin, "GET", "/v1/models")).items;
  assert.deepEqual(
    [model.name, model.has_key, model.everyone, model.groups],
    ["House model", true, false, ["staff"]],
  );
  assert.doesNotMatch(await admin.content(), /key-marker/);

  const ada = await server.signIn("ada");
  await ada.goto("/chat");
  await inspect(ada, "choose-empty");
  await ada.getByRole("link", { name: "Make an agent" }).click();
  await ada.waitForURL("**/new/agent");
  await ada.getByLabel("Name").fill("Leave Helper");
  await button(ada, "Create").click();
  await ada.waitForURL("**/edit");
  await ada.getByLabel("Instructions").fill("Answer in one line.");
  await ada.getByLabel("Policies").check();
  await inspect(ada, "editor");
  await button(ada, "Save").click();
  await ada.getByRole("link", { name: "Start a chat" }).waitFor();
  await ada.waitForLoadState();
  await button(ada, "Share").click();
  await ada.getByRole("radio", { name: "Restricted" }).check();
  await pick(ada, "Add to Can use it", "Staff");
  await button(ada.getByRole("dialog"), "Save").click();
  await ada.getByRole("dialog").waitFor({ state: "hidden" });

  const bao = await server.signIn("bao");
  await bao.goto("/chat");
  await bao.getByRole("link", { name: "Leave Helper" }).click();
  await say(bao, "How much leave is there?");
  await consent(bao);
  const completion = await outside.nextCompletion();
  assert.match(completion.request.messages[0].content, /^Answer in one line\..*27 days/s);
  completion.write("27 days [1].");
  completion.end();
  await bao.locator(".citation").waitFor();

  await ada.reload();
  await ada.getByRole("cell", { name: "Answered" }).waitFor();
  assert.doesNotMatch(
    await ada.content(),
    /Bảo|How much leave/,
    "operations show no person or text",
  );
  await inspect(ada, "overview");
  await bao.goto(ada.url());
  assert.doesNotMatch(await bao.content(), /Operations|Answer in one line/);
  await checkScreen(bao);
});

test("a person changes and revokes what they granted", async () => {
  await addWebhookAgent("nosy", "Nosy", { requested_scopes: ["memory:read", "profile:read"] });
  const page = await server.signIn("cy");
  await page.goto("/settings/grants");
  await inspect(page, "grants-empty");
  await server.api("cy", "PUT", "/v1/agents/nosy/membership", {
    granted_scopes: ["memory:read", "profile:read"],
  });
  await page.reload();
  await inspect(page, "grants");
  await button(page, "Change").click();
  await page.getByLabel("Read your memory").uncheck();
  await button(page, "Save").click();
  await toast(page, "Saved");
  assert.deepEqual(await server.api("cy", "GET", "/v1/agents/nosy/membership"), {
    granted_scopes: ["profile:read"],
    unasked_apps: [],
  });
  await button(page, "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await page.getByText("You have granted nothing").waitFor();
});

test("a webhook's editor gets credentials, is warned before a new address, and can take it down", async () => {
  await addWebhookAgent("hooked", "Hooked", {
    requested_scopes: ["profile:read"],
    knowledge_bases: ["policies"],
  });
  const page = await server.signIn("ada");
  await page.goto("/resources/hooked/edit");
  await inspect(page, "editor-webhook");
  const before = await server.api("ada", "GET", "/v1/agents/hooked/manifest");
  await button(page, "Save").click();
  await toast(page, "no changes to save");
  assert.deepEqual(await server.api("ada", "GET", "/v1/agents/hooked/manifest"), before);

  await page.getByLabel("Webhook address").fill(`${outside.url}/gone`);
  await button(page, "Save").click();
  await page.getByRole("dialog").getByText("permissions are cleared").waitFor();
  await button(page.getByRole("dialog"), "Cancel").click();
  assert.deepEqual(await server.api("ada", "GET", "/v1/agents/hooked/manifest"), before);
  page.on("dialog", (leaving) => leaving.accept());
  await page.reload();
  await button(page, "Discard them").click();
  await page.getByText("edits were put back").waitFor({ state: "hidden" });
  await page.waitForLoadState();

  await button(page, "New credentials").click();
  await button(page, "Create").click();
  await page.getByText("whsec_").waitFor();
  await inspect(page, "credentials");
  await button(page, "Done").click();

  await button(page, "Take down").click();
  await button(page.getByRole("dialog"), "Take down").click();
  await toast(page, "Taken down");
  const reader = await server.signIn("cy");
  await reader.goto("/chat/new/hooked");
  await reader.getByText("not taking messages").waitFor();
  await inspect(reader, "taken-down");
  assert.doesNotMatch(await reader.content(), /Policies/, "a hidden base is not named");
  await button(page, "Bring back").click();
  await toast(page, "The agent is back");
});

test("a base beyond the first few is found by name and bound", async () => {
  const base = (number) => ({
    kind: "resource",
    type: "knowledge_base",
    id: `kb${number}`,
    name: `Shelf ${number}`,
    org_wide: true,
  });
  await server.load([...Array(9).keys()].map(base));
  await addWebhookAgent("finder", "Finder");
  const page = await server.signIn("ada");
  await page.goto("/resources/finder/edit");
  await page.getByRole("searchbox").fill("polic");
  await page.getByLabel("Policies").check();
  await button(page, "Save").click();
  await toast(page, "Saved");
  const manifest = await server.api("ada", "GET", "/v1/agents/finder/manifest");
  assert.deepEqual(
    [manifest.knowledge_bases, manifest.requested_scopes],
    [["policies"], ["knowledge:read"]],
  );
});

test("an app's readers see its tools, its editors its address, and nobody its secret", async () => {
  const ada = await server.signIn("ada");
  await ada.goto("/resources/tickets/edit");
  await ada.getByLabel("Secret", { exact: true }).fill("secret-marker");
  await button(ada, "Save").click();
  await ada.getByText("open_ticket").waitFor();
  await ada.goto("/resources/tickets/edit");
  await ada.getByText("keep the stored one").waitFor();
  assert.doesNotMatch(await ada.content(), /secret-marker/);
  await inspect(ada, "app-editor");

  const cy = await server.signIn("cy");
  await cy.goto("/resources/tickets");
  await cy.getByText("Opens a ticket.").waitFor();
  assert.ok(!(await cy.content()).includes(outside.address));
  await inspect(cy, "app");
});
