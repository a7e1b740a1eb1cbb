// Forms on a slow link, and on one that loses a request or its answer.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { button } from "./chat/world.mjs";
import { COMPANY, prompt } from "./harness/company.mjs";
import { checkScreen, startServer, toast } from "./harness/index.mjs";
import { startLink } from "./harness/link.mjs";

const server = await startServer({ records: COMPANY });
const link = await startLink(server.url);
after(() => {
  link.stop();
  return server.stop();
});
const page = await server.signIn(server.admin);
page.on("dialog", (leaving) => leaving.accept());

const call = (method, path, body) => server.api(server.admin, method, `/v1${path}`, body);
const named = async (path, q) => (await call("GET", `${path}?q=${q}`)).items;
const open = (path) => page.goto(link.url + path);
const field = (label) => page.getByLabel(label, { exact: true });
const press = (name) => button(page, name).click();
const alerted = (text) => page.getByRole("alert").getByText(text).waitFor();
const IN_DOUBT = "may or may not have been saved";

async function zipOf(steps) {
  const text = `---\nname: tidy\ndescription: Tidies.\n---\n\n${steps}\n`;
  const { id } = await call("POST", "/resources", {
    type: "skill",
    name: "Source",
    content: { text },
  });
  const buffer = await (await page.request.get(`/v1/resources/${id}/archive`)).body();
  return { id, file: { name: "tidy.zip", mimeType: "application/zip", buffer } };
}

test("Create makes one resource, though it is pressed again before the next page arrives", async () => {
  await open("/new/prompt");
  await field("Name").fill("Single");
  link.changes.length = 0;
  const answer = link.delay();
  await button(page, "Create").dblclick();
  await answer.arrived;
  const nextPage = link.delay(/^GET \/resources\//);
  answer.release();
  await nextPage.arrived;
  await page.mouse.down();
  await page.mouse.up();
  await sleep(500);
  nextPage.release();
  await toast(page, "Created");
  assert.deepEqual(link.changes, ["POST /v1/resources"]);
  assert.equal((await named("/resources", "Single")).length, 1);
});

test("a double click on a card's Add leaves the card that takes its place", async () => {
  const offered = { allow: [{ person: server.admin }] };
  await server.load([prompt("card-a", offered), prompt("card-b", offered)]);
  await open("/?view=offered");
  const adds = page.getByRole("button", { name: /^Add card/ });
  await adds.first().hover();
  link.changes.length = 0;
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await toast(page, "Added to your shelf");
  }
  // Nor does a second half act on a page that has loaded since the first.
  await page.reload();
  await adds.first().hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.reload();
  assert.equal(link.changes.length, 1);
  assert.equal(await adds.count(), 1);
});

test("a dialog can be neither edited nor cancelled while it is being saved", async () => {
  await open("/directory/groups/interns");
  await press("Rename");
  await field("Name").fill("Trainees");
  const slow = link.delay();
  await field("Name").press("Enter");
  await slow.arrived;
  await page.keyboard.type("x");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await page.locator("#rename [data-close]").click({ force: true });
  assert.equal(await page.locator("#rename[open] input").inputValue(), "Trainees");
  slow.release();
  await toast(page, "Saved");
});

test("a save whose answer is lost is tried again, and is nobody else's change", async () => {
  const { id } = await call("POST", "/resources", { type: "prompt", name: "Lost" });
  for (const [first, second] of [
    ["Same", "Same"],
    ["First", "Second"],
    ["Undone", "Second"],
  ]) {
    await open(`/resources/${id}/edit`);
    await field("Description").fill(first);
    link.lose("answer");
    await press("Save");
    await page.getByRole("alert").waitFor();
    assert.equal(await field("Description").inputValue(), first);
    await field("Description").fill(second);
    await press("Save");
    await toast(page, /^Saved$/);
    assert.equal((await call("GET", `/resources/${id}`)).description, second);
  }
});

test("a creation whose answer is lost makes one thing, as it was last typed", async () => {
  for (const [first, second] of [
    ["Alpha", "Alpha"],
    ["Betta", "Beta"],
  ]) {
    await open("/directory/groups");
    await press("New group");
    await field("Name").fill(first);
    link.lose("answer");
    await press("Create");
    await alerted(IN_DOUBT);
    await field("Name").fill(second);
    await press("Create");
    await page.getByRole("heading", { name: second }).waitFor();
    assert.equal((await named("/groups", first.slice(0, 3))).length, 1);
  }
});

test("a reload after a lost answer keeps what was typed, and Create then says what happened", async () => {
  await open("/new/prompt");
  await field("Name").fill("Reloaded");
  link.lose("answer");
  await press("Create");
  await page.getByRole("alert").waitFor();
  await page.reload();
  await page.getByText("Your unsaved edits were put back").waitFor();
  await press("Create");
  await alerted("was saved after all");
  assert.equal((await named("/resources", "Reloaded")).length, 1);
});

test("a dialog that is cancelled after a lost answer does not pass for unsaved", async () => {
  await open("/directory/departments");
  await press("New department");
  await field("Name").fill("Doubtful");
  link.lose("answer");
  await press("Create");
  await page.getByRole("alert").waitFor();
  await press("Cancel");
  await toast(page, "may have been saved");
  await page.getByRole("link", { name: "Doubtful" }).waitFor();
});

test("a token whose answer is lost is made once, and its secret is said to be lost", async () => {
  await open("/settings/tokens");
  await page.locator("[data-open=new-token]").first().click();
  await page.getByRole("dialog").getByLabel("Name").fill("Laptop");
  link.lose("answer");
  await press("Create");
  await page.getByRole("alert").waitFor();
  await press("Create");
  await alerted("its secret was lost");
  const { items } = await call("GET", "/tokens");
  assert.equal(items.filter(({ name }) => name === "Laptop").length, 1);
});

test("a new skill whose ZIP is cut off is finished by the next Create", async () => {
  const { file } = await zipOf("Sweep.");
  for (const loses of ["request", "answer"]) {
    await open("/new/skill");
    await field("Name").fill(`Cut-${loses}`);
    // With a ZIP, the box is neither needed nor sent.
    await field("SKILL.md").fill("");
    await page.locator("[type=file]").setInputFiles(file);
    link.lose(loses, /archive/);
    await press("Create");
    await alerted(IN_DOUBT);
    await checkScreen(page);
    await press("Create");
    await page.getByText("Sweep.").waitFor();
    assert.equal((await named("/resources", `Cut-${loses}`)).length, 1);
  }
});

test("a ZIP and a new name are one Save, also across a lost answer", async () => {
  const [{ file }, { id }] = [await zipOf("Newer."), await zipOf("Older.")];
  await open(`/resources/${id}/edit`);
  await field("Name").fill("Renamed");
  await page.locator("[type=file]").setInputFiles(file);
  link.lose("answer", /archive/);
  for (const outcome of [() => alerted(IN_DOUBT), () => toast(page, "Saved")]) {
    await press("Save");
    await press("Replace");
    await outcome();
  }
  const { name, content } = await call("GET", `/resources/${id}`);
  assert.deepEqual([name, content.text.endsWith("Newer.\n")], ["Renamed", true]);
});
