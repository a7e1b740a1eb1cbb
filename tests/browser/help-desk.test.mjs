// From an empty organisation to a colleague's answered request, in the portal alone.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startOutside } from "./chat/outside.mjs";
import { button, consent, inspect, say } from "./chat/world.mjs";
import { pick, startServer } from "./harness/index.mjs";

const outside = await startOutside();
const server = await startServer({
  args: ["--allow-egress", outside.address],
  records: [
    { kind: "group", id: "staff", name: "Staff" },
    { kind: "person", id: "bao", name: "Lê Gia Bảo", email: "bao@example.com", groups: ["staff"] },
  ],
});
after(async () => {
  outside.stop();
  await server.stop();
});

const SKILL = "---\nname: triage\ndescription: How to report a fault\n---\nAsk for the asset tag.";

async function shareWithStaff(page) {
  await page.waitForLoadState();
  await button(page, "Share").click();
  await page.getByRole("radio", { name: "Restricted" }).check();
  await pick(page, "Add to Can use it", "Staff");
  await button(page.getByRole("dialog"), "Save").click();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
}

/** Follows a link of the set-up page into its own tab, makes and shares the thing, and ticks it. */
async function make(setup, link, name, { before, afterwards }) {
  const opening = setup.context().waitForEvent("page");
  await setup.getByRole("link", { name: link }).click();
  const tab = await opening;
  await tab.getByLabel("Name", { exact: true }).fill(name);
  await before?.(tab);
  await button(tab, "Create").click();
  await tab.getByRole("heading", { name, level: 1 }).waitFor();
  await tab.waitForLoadState();
  await afterwards?.(tab);
  await shareWithStaff(tab);
  await tab.close();
  // A browser under test tells no tab that it is in front again.
  await setup.evaluate(() => dispatchEvent(new Event("focus")));
  await setup.getByRole("checkbox", { name }).check();
}

test("a help desk with a model, a base, a skill and an app is set up and used", async () => {
  const admin = await server.signIn(server.admin);
  await admin.goto("/system/models");
  await button(admin, "Add a model").click();
  const form = admin.getByRole("dialog");
  await form.getByLabel("Name", { exact: true }).fill("House model");
  await form.getByLabel("Model id").fill("small");
  await form.getByLabel("Base address").fill(`${outside.url}/v1`);
  await button(form, "Add").click();
  await admin.getByText("No daily limit").waitFor();

  await admin.goto("/chat/agents");
  await admin.getByRole("link", { name: "Make an agent" }).click();
  await admin.getByLabel("Name").fill("Help Desk");
  await button(admin, "Create").click();
  await admin.waitForURL("**/edit");
  await inspect(admin, "desk-empty");
  await admin.getByLabel("Instructions").fill("Help with equipment.");
  await make(admin, "New knowledge base", "IT guide", {
    async afterwards(tab) {
      const buffer = Buffer.from("A broken laptop is replaced within two days.");
      await tab.locator("[type=file]").setInputFiles({ name: "Laptops.txt", mimeType: "", buffer });
      await tab.getByRole("link", { name: "Laptops.txt" }).first().waitFor();
    },
  });
  await make(admin, "New skill", "Triage", {
    before: (tab) => tab.getByLabel("SKILL.md", { exact: true }).fill(SKILL),
  });
  await make(admin, "New connected app", "Tickets", {
    before: (tab) => tab.locator("[name='content.url']").fill(`${outside.url}/mcp`),
  });
  await inspect(admin, "desk-filled");
  await button(admin, "Save").click();
  await admin.getByRole("link", { name: "Triage" }).waitFor();
  await shareWithStaff(admin);

  const bao = await server.signIn("bao");
  await bao.goto("/chat/agents");
  await bao.getByRole("link", { name: "Help Desk" }).click();
  await say(bao, "My laptop is broken");
  await bao.getByRole("checkbox", { name: "Tickets" }).waitFor();
  await inspect(bao, "desk-consent");
  await consent(bao);
  const first = await outside.nextCompletion();
  assert.match(JSON.stringify(first.request), /Help with equipment.*within two days/);
  first.call("load_skill", { name: "triage" });
  const second = await outside.nextCompletion();
  assert.match(second.request.messages.at(-1).content, /asset tag/);
  second.call("open_ticket", { title: "Broken laptop" });
  const card = bao.getByRole("group", { name: "Help Desk asks to use Tickets" });
  assert.match(await card.locator(".flow dd").first().innerText(), /IT guide/);
  await button(card, "Approve").click();
  const last = await outside.nextCompletion();
  last.write("Ticket 41 is open. You get a new one within two days [1].");
  last.end();
  await bao.getByRole("button", { name: "Laptops.txt" }).waitFor();
  const steps = await bao.locator(".run-steps").innerText();
  assert.match(steps, /Searched IT guide\s+Used the skill Triage\s+Used Tickets/);
  assert.deepEqual(outside.calls, [{ title: "Broken laptop" }]);
  await inspect(bao, "desk-answer");
});
