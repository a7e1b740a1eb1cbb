// Forms that are out of date: in a second tab, after Back, or beside a colleague.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, inspect, startWorld } from "./chat/world.mjs";
import { pick, toast } from "./harness/index.mjs";

const { server, outside, addAgent, addWebhookAgent, addModel, stop } = await startWorld();
after(stop);
const model = await addModel();
const page = await server.signIn(server.admin);
page.on("dialog", (leaving) => leaving.accept());

const call = (method, path, body) => server.api(server.admin, method, `/v1${path}`, body);
const field = (label) => page.getByLabel(label, { exact: true });
const press = (name) => button(page, name).click();
const conflict = page.getByRole("alert").filter({ hasText: "Somebody else changed this" });
const text = page.locator("[name='content.text']");
const skillText = (steps) => `---\nname: tidy\ndescription: Tidies.\n---\n${steps}`;

async function make(type, content) {
  return `/resources/${(await call("POST", "/resources", { type, name: "Shared", content })).id}`;
}

async function save() {
  await press("Save");
  await toast(page, /^Saved$/);
}

async function ownAgent(id) {
  await addAgent(id, id, { relay: { kind: "model", model: model.id, instructions: "Be brief." } });
  await server.load([{ kind: "resource", id, owner: server.admin }]);
  await page.goto(`/resources/${id}/edit`);
  return `/agents/${id}/manifest`;
}

test("Back to an Edit that was saved does not bring its text back over a colleague's", async () => {
  const path = await make("prompt", { text: "First" });
  await page.goto(`${path}/edit`);
  await text.fill("Mine");
  await save();
  await call("PATCH", path, { content: { text: "Theirs" } });
  await page.goBack();
  await field("Description").fill("Later");
  await save();
  const { description, content } = await call("GET", path);
  assert.deepEqual([description, content.text], ["Later", "Theirs"]);
});

test("Back brings unsaved edits back, and they still conflict with what was saved meanwhile", async () => {
  const path = await make("prompt", { text: "First" });
  await page.goto(`${path}/edit`);
  await text.fill("Mine");
  await page.getByRole("link", { name: "Overview" }).click();
  await page.waitForURL(path);
  await call("PATCH", path, { content: { text: "Theirs" } });
  await page.goBack();
  await page.waitForLoadState();
  await press("Save");
  assert.equal(await conflict.locator("pre").innerText(), "Theirs");
  assert.equal(await text.inputValue(), "Mine");
  assert.equal((await call("GET", path)).content.text, "Theirs");
  await inspect(page, "conflict");
  await save();
  assert.equal((await call("GET", path)).content.text, "Mine");
});

test("of two tabs, the second shows the first's changes and keeps its own", async () => {
  const path = await make("prompt", { text: "First" });
  const other = await page.context().newPage();
  for (const tab of [page, other]) await tab.goto(`${path}/edit`);
  await other.getByLabel("Name").fill("Their name");
  await other.locator("[name='content.text']").fill("Their text");
  await button(other, "Save").click();
  await toast(other, "Saved");
  await other.close();

  await field("Description").fill("My description");
  await text.fill("My text");
  await press("Save");
  await conflict.getByText("their changes to: Name").waitFor();
  await press("Use their version");
  await save();
  const { name, description, content } = await call("GET", path);
  assert.deepEqual(
    [name, description, content.text],
    ["Their name", "My description", "Their text"],
  );
});

test("a ZIP does not replace a colleague's newer skill unannounced", async () => {
  const path = await make("skill", { text: skillText("Old") });
  const buffer = await (await page.request.get(`/v1${path}/archive`)).body();
  await page.goto(`${path}/edit`);
  await call("PATCH", path, { content: { text: skillText("Theirs") } });
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "a.zip", mimeType: "application/zip", buffer });
  await press("Save");
  await press("Replace");
  await conflict.getByText("with your file").waitFor();
  assert.equal((await call("GET", path)).content.text, skillText("Theirs"));
  await press("Save");
  await press("Replace");
  await toast(page, "Saved");
  assert.equal((await call("GET", path)).content.text, skillText("Old"));
});

test("an agent's setup from a stale tab keeps a colleague's instructions and bindings", async () => {
  const manifest = await ownAgent("stale");
  const { id: base } = await call("POST", "/resources", { type: "knowledge_base", name: "Newer" });
  const relay = { kind: "model", model: model.id, instructions: "Theirs." };
  await call("PUT", manifest, { relay, knowledge_bases: [base] });
  await field("Read their memory").check();
  await page.getByRole("button", { name: /^Save/ }).last().click();
  await conflict.getByText("Instructions").waitFor();
  await save();
  assert.deepEqual(await call("GET", manifest), {
    relay: { ...relay, max_steps: 12, search_first: true },
    requested_scopes: ["memory:read"],
    knowledge_bases: [base],
    skills: [],
    connected_apps: [],
  });
});

test("an agent's page has one Save, which asks before the instructions go", async () => {
  const manifest = await ownAgent("moving");
  assert.equal(await page.getByRole("button", { name: /^Save/ }).count(), 1);
  await field("Name").fill("Moved");
  await page.getByRole("radio", { name: "Your own server" }).check();
  await field("Webhook address").fill(`${outside.url}/hook`);
  const question = page.getByRole("dialog");
  for (const answer of ["Cancel", "Delete"]) {
    assert.equal((await call("GET", manifest)).relay.instructions, "Be brief.");
    await button(page.locator("main"), "Save").click();
    await button(question, "Save").click();
    await button(question.filter({ hasText: "Delete the instructions?" }), answer).click();
  }
  await toast(page, "Saved");
  assert.equal((await call("GET", manifest)).relay.kind, "webhook");
  assert.equal((await call("GET", "/resources/moving")).name, "Moved");
});

test("a Save that goes through only in part says so, and keeps the rest", async () => {
  const manifest = await ownAgent("partly");
  await field("Instructions").fill("Be kind.");
  await field("Name").fill("x".repeat(2000));
  await press("Save");
  await page.getByRole("alert").getByText("Only a part of this was saved").waitFor();
  assert.equal((await call("GET", manifest)).relay.instructions, "Be kind.");
  await field("Name").fill("Shorter");
  await save();
  assert.equal((await call("GET", "/resources/partly")).name, "Shorter");
});

test("a person's page keeps a colleague's change of department and roles", async () => {
  await server.load([{ kind: "department", id: "legal", name: "Legal" }]);
  await call("PATCH", "/people/cy", { roles: ["compliance"] });
  await page.goto("/directory/people/cy");
  await call("PATCH", "/people/cy", { department: "legal", roles: [] });
  await field("Name").fill("Cy Runner");
  await field("Auditor").check();
  await press("Save");
  await conflict.getByText("Department, Compliance").waitFor();
  await save();
  const { name, department, roles } = await call("GET", "/people/cy");
  assert.deepEqual([name, department, roles], ["Cy Runner", "legal", ["auditor"]]);
});

test("a role's page does not give back a capability that a colleague took away", async () => {
  const { id } = await call("POST", "/roles", { name: "Clerk", capabilities: ["audit.read"] });
  await page.goto(`/directory/roles/${id}`);
  await call("PATCH", `/roles/${id}`, { capabilities: [] });
  await field("Prompt: Manage").check();
  await press("Save");
  await conflict.waitFor();
  await save();
  assert.deepEqual((await call("GET", `/roles/${id}`)).capabilities, ["prompt.manage"]);
});

test("a model's dialog does not send a new key to an address that it has not shown", async () => {
  await page.goto("/system/models");
  const moved = `${outside.url}/other`;
  await call("PATCH", `/models/${model.id}`, { url: moved, everyone: false, groups: ["staff"] });
  await press("Edit");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("API key").fill("secret");
  await press("Save");
  await conflict.getByText("Base address").waitFor();
  assert.equal((await call("GET", `/models/${model.id}`)).has_key, false);
  await save();
  const { url, has_key, groups } = await call("GET", `/models/${model.id}`);
  assert.deepEqual([url, has_key, groups], [moved, true, ["staff"]]);
});

test("a stale tab does not grant an agent again what the person took back", async () => {
  const scopes = ["memory:read", "profile:read"];
  await addWebhookAgent("nosy", "Nosy", { requested_scopes: scopes });
  const grant = "/agents/nosy/membership";
  await call("PUT", grant, { granted_scopes: scopes });
  await page.goto("/settings/grants");
  await call("PUT", grant, { granted_scopes: ["memory:read"] });
  await press("Change");
  await page.getByLabel("Read your memory").uncheck();
  await press("Save");
  await conflict.waitFor();
  await save();
  assert.deepEqual(await call("GET", grant), { granted_scopes: [], unasked_apps: [] });
});

test("a page's own other actions are no conflict", async () => {
  await page.goto("/directory/people/cy");
  await field("Name").fill("Cy Sprinter");
  await pick(page, "Add to a group", "Staff");
  await page.getByRole("link", { name: "Staff" }).waitFor();
  await save();
  await press("Save");
  await toast(page, "no changes to save");
  const { name, groups } = await call("GET", "/people/cy");
  assert.deepEqual([name, groups], ["Cy Sprinter", ["staff"]]);
});
