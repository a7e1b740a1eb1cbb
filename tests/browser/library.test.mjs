import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { COMPANY, prompt } from "./harness/company.mjs";
import { button, checkScreen, startServer, toast } from "./harness/index.mjs";

const server = await startServer({ records: COMPANY });
after(() => server.stop());
const sal = await server.signIn("sal");
const olive = await server.signIn("olive");

const cardNames = (page) => page.locator(".resource-card h2").allTextContents();

async function view(name) {
  await sal.goto(`/?view=${name}`);
  return cardNames(sal);
}

async function pushInTheSheet(page, id) {
  await page.goto(`/resources/${id}`);
  await button(page, "Share").click();
  await page.getByLabel("How it reaches Sales").selectOption("On their shelf");
  await button(page, "Save").click();
  await toast(page, "Sharing saved");
}

test("an offered share is added, and a removed one stays removed after a push", async () => {
  const offered = { owner: "cleo", allow: [{ department: "sales" }] };
  await server.load([prompt("unwanted", offered), prompt("untouched", offered)]);
  assert.deepEqual(await view("shelf"), []);
  await view("offered");
  await button(sal, "Add unwanted").click();
  await toast(sal, "Added to your shelf");
  assert.deepEqual(await cardNames(sal), ["untouched"]);
  assert.deepEqual(await view("shelf"), ["unwanted"]);
  await button(sal, "Remove unwanted").click();
  await toast(sal, "Moved to Removed");

  const cleo = await server.signIn("cleo");
  await pushInTheSheet(cleo, "unwanted");
  await pushInTheSheet(cleo, "untouched");
  assert.deepEqual(await view("shelf"), ["untouched"]);
  assert.deepEqual(await view("removed"), ["unwanted"]);
});

test("the library is paged, and filtered as you type", async () => {
  const many = Array.from({ length: 60 }, (_, index) => prompt(`note-${index}`, { owner: "sue" }));
  await server.load([...many, prompt("vn", { owner: "sue", type: "skill", name: "Hợp đồng" })]);
  const sue = await server.signIn("sue");
  const first = await cardNames(sue);
  await sue.getByRole("link", { name: "Next" }).click();
  await sue.getByText("49–61 of 61").waitFor();
  assert.equal(new Set([...first, ...(await cardNames(sue))]).size, 61);

  await sue.getByRole("searchbox").pressSequentially("hop dong");
  await sue.waitForURL("/?q=hop+dong");
  assert.deepEqual(await cardNames(sue), ["Hợp đồng"]);
  await sue.getByRole("radio", { name: "Prompts" }).check();
  await sue.getByText("Nothing matches").waitFor();
});

test("a prompt is made, filled in, copied, edited and deleted", async () => {
  await olive.goto("/");
  await button(olive, "New").click();
  await olive.getByRole("link", { name: "Prompt" }).click();
  await olive.getByLabel("Name").fill("Greeting");
  await olive.getByLabel("Prompt").fill("\nDear {{who}},\n  {{ what }} for {{who}}.");
  await button(olive, "Create").click();
  await olive.getByLabel("who", { exact: true }).fill("<b>Ana</b>");
  await button(olive, "Copy prompt").click();
  await toast(olive, "Copied");
  assert.equal(
    await olive.evaluate(() => navigator.clipboard.readText()),
    "\nDear <b>Ana</b>,\n  {{what}} for <b>Ana</b>.",
  );

  const path = new URL(olive.url()).pathname;
  await olive.goto(`${path}/edit`);
  assert.equal(
    await olive.locator("[name='content.text']").inputValue(),
    "\nDear {{who}},\n  {{ what }} for {{who}}.",
  );
  assert.equal(await olive.getByLabel("Name").inputValue(), "Greeting");
  await server.api("olive", "PATCH", `/v1${path}`, { description: "Edited elsewhere" });
  await olive.getByLabel("Name").fill("Mine");
  await button(olive, "Save").click();
  await olive.getByRole("alert").getByText("Somebody else changed this").waitFor();
  assert.equal(await olive.getByLabel("Name").inputValue(), "Mine");

  await button(olive, "Delete").click();
  await olive.getByRole("dialog").getByText("lost for good").waitFor();
  await button(olive.getByRole("dialog"), "Delete").click();
  await toast(olive, "Deleted");
  await assert.rejects(server.api("olive", "GET", `/v1${path}`), /404/);
});

test("a skill is downloaded as a ZIP and uploaded again; a bad ZIP leaves nothing behind", async () => {
  await olive.goto("/new/skill");
  await olive.getByLabel("Name").fill("Written");
  await olive
    .getByRole("textbox", { name: "SKILL.md" })
    .fill("---\nname: tidy\ndescription: Tidies.\n---\n\nSweep **twice**.\n");
  await button(olive, "Create").click();
  const [download] = await Promise.all([
    olive.waitForEvent("download"),
    olive.getByText("Download as ZIP").click(),
  ]);

  const create = async (name, buffer) => {
    await olive.locator("[type=file]").setInputFiles({ name, mimeType: "application/zip", buffer });
    await button(olive, "Create").click();
  };
  await olive.goto("/new/skill");
  await create("copy.zip", Buffer.from("not a ZIP"));
  await olive.getByRole("alert").waitFor();
  assert.equal((await server.api("olive", "GET", "/v1/resources?type=skill")).total, 1);
  await create("copy.zip", await readFile(await download.path()));
  await olive.getByRole("heading", { name: "copy" }).waitFor();
  assert.equal(
    (await olive.locator("div.prose").innerHTML()).trim(),
    "<p>Sweep <strong>twice</strong>.</p>",
  );
  await checkScreen(olive);
});
