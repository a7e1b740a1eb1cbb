// What forms ask, keep and forget.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, inspect } from "./chat/world.mjs";
import { COMPANY } from "./harness/company.mjs";
import { pick, startServer, toast } from "./harness/index.mjs";

const server = await startServer({ records: COMPANY });
after(() => server.stop());
const page = await server.signIn(server.admin);
page.on("dialog", (leaving) => leaving.accept());

const call = (method, path, body) => server.api(server.admin, method, `/v1${path}`, body);
const field = (label) => page.getByLabel(label, { exact: true });
const press = (name) => button(page, name).click();
const asksForChoice = () => page.getByRole("alert").getByText("Choose a name").waitFor();

test("a name that is typed and not picked stops a Save, in the form or beside it", async () => {
  await page.goto("/directory/people/sal");
  await field("Name").fill("Sal Sold");
  const picker = page.getByRole("combobox", { name: "Add to a group" });
  await picker.fill("Contractors");
  await picker.blur();
  await press("Save");
  await asksForChoice();
  assert.equal((await call("GET", "/people/sal")).name, "Sal Seller");

  await page.goto("/system/models");
  await press("Add a model");
  await field("Name").fill("M");
  await field("Model id").fill("m");
  await field("Base address").fill("https://models.example.com/v1");
  await field("Everyone").uncheck();
  await page.getByRole("combobox", { name: "Allow a department" }).fill("Interns");
  await field("Name").press("Enter");
  await asksForChoice();
  await page.getByRole("option", { name: "Interns" }).click();
  await press("Add");
  await toast(page, "Saved");
  assert.deepEqual((await call("GET", "/models")).items[0].groups, ["interns"]);
});

test("a cancelled dialog forgets its edit and its error", async () => {
  await page.goto("/directory");
  await press("Add a person");
  await field("Name").fill("Twin");
  await field("Email").fill("sal@example.com");
  await pick(page, "Department", "Support");
  await press("Add");
  await page.getByRole("alert").waitFor();
  await press("Cancel");
  await press("Add a person");
  const values = await page
    .locator("dialog[open] input")
    .evaluateAll((all) => all.map((it) => it.value));
  assert.deepEqual(values, ["", "", "", "", ""]);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a second group, department or role of one name is made only after a warning", async () => {
  for (const [noun, name] of [
    ["group", "contractors"],
    ["department", "Sales "],
    ["role", "Curator"],
  ]) {
    const count = async () => (await call("GET", `/${noun}s?q=${name.trim()}`)).total;
    await page.goto(`/directory/${noun}s`);
    await press(`New ${noun}`);
    await field("Name").fill(name);
    await press("Create");
    await page.getByRole("heading", { name: "exists already" }).waitFor();
    assert.equal(await count(), 1);
    await press("Use this name anyway");
    await toast(page, "Created");
    assert.equal(await count(), 2);
  }
});

test("a person's page names the roles that they hold through groups", async () => {
  await call("PATCH", "/groups/contractors", { roles: ["auditor"] });
  await page.goto("/directory/people/con");
  assert.match(await page.locator("#group-roles").innerText(), /Auditor\s+Through Contractors/);
  await inspect(page, "person");
});

test("a prompt that is filled in again by Back is copied filled in", async () => {
  const content = { text: "Dear {{who}}" };
  const { id } = await call("POST", "/resources", { type: "prompt", name: "Letter", content });
  await page.goto(`/resources/${id}`);
  await field("who").fill("Ana");
  await page.goto("/");
  await page.goBack();
  await page.waitForFunction(() => document.querySelector("textarea").value === "Ana");
  await press("Copy prompt");
  await toast(page, "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "Dear Ana");
});

test("a statement that has expired already is refused, and its text kept", async () => {
  await page.goto("/settings/memory");
  await press("Add a statement");
  const statement = page.getByRole("textbox", { name: "Statement" });
  await statement.fill("Too late");
  await page.getByLabel("Forget it on").fill("2020-01-02T12:00");
  await press("Add");
  await page.getByRole("alert").getByText("past").waitFor();
  assert.equal(await statement.inputValue(), "Too late");
});

test("of two files of one name, the second is refused and not called added", async () => {
  const { id } = await call("POST", "/resources", { type: "knowledge_base", name: "Twins" });
  await page.goto(`/resources/${id}`);
  const file = (text) => ({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.locator("[type=file]").setInputFiles([file("first"), file("second")]);
  await page.getByRole("link", { name: "a.txt", exact: true }).waitFor();
  const [refused, added] = await page.locator("#uploads small").allInnerTexts();
  assert.match(refused, /^Not added.*same name/);
  assert.match(added, /^Added/);
  await page.getByRole("link", { name: "a.txt", exact: true }).click();
  assert.equal(await page.locator(".passage").innerText(), "first");
});

test("a base's documents are filtered by name, and its search shows more", async () => {
  const { id } = await call("POST", "/resources", { type: "knowledge_base", name: "Many" });
  const parts = Array.from({ length: 25 }, (_, part) => `# Part ${part}\nholiday ${part}\n`);
  const add = (name, text) =>
    call("POST", `/knowledge/${id}/documents?name=${name}`, Buffer.from(text));
  await add("Báo cáo.md", parts.join(""));
  await add("Other.txt", "nothing");
  await page.goto(`/resources/${id}`);
  const filter = page.getByRole("searchbox", { name: "Filter by file name" });
  await filter.pressSequentially("bao");
  await page.waitForURL(/name=bao/);
  assert.deepEqual(await page.locator(".documents .name").allInnerTexts(), ["Báo cáo.md"]);
  await inspect(page, "documents");
  await page.keyboard.type("zz");
  await page.getByText("Nothing matches").waitFor();
  assert.equal(await filter.inputValue(), "baozz");

  await page.getByRole("searchbox", { name: "Search this knowledge base" }).fill("holiday");
  const more = page.getByRole("link", { name: "Show more results" });
  await more.waitFor();
  assert.equal(await page.locator(".hits li").count(), 20);
  await more.click();
  await page.locator("#hit-25").waitFor();
  assert.equal(await more.count(), 0);
});
