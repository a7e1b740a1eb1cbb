// An agent on a model at work: its steps, its cards, and the ways in which an answer can end.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, inspect, say, startWorld } from "./chat/world.mjs";
import { checkScreen, toast } from "./harness/index.mjs";

const { server, outside, addAgent, addModel, stop } = await startWorld();
after(stop);
const model = await addModel();
const relay = { kind: "model", model: model.id, instructions: "Be brief." };
const scopes = ["knowledge:read", "memory:write", "actions:request"];
const manifest = { relay, requested_scopes: scopes, knowledge_bases: ["policies"] };
await addAgent("desk", "Help Desk", { ...manifest, connected_apps: ["tickets"] });
await server.api("ada", "GET", "/v1/resources/tickets");
await server.api("ada", "PUT", "/v1/apps/tickets/tools/open_ticket", { policy: "auto" });
const page = await server.signIn("bao");

const setOutlets = (only, to) =>
  server.api("ada", "PUT", "/v1/knowledge/policies/outlets", { only, to });
const membership = () => server.api("bao", "GET", "/v1/agents/desk/membership");
const steps = async () =>
  (await page.locator(".run-steps li").allInnerTexts()).map((it) => it.replace(/\s+/g, " ").trim());

/** Begins a conversation, and resolves to the model's first step. */
async function ask(text, agent = "desk") {
  await server.api("bao", "PUT", `/v1/agents/${agent}/membership`, { granted_scopes: scopes });
  const { id } = await server.api("bao", "POST", "/v1/conversations", { agent });
  await page.goto(`/chat/${id}`);
  await say(page, text);
  return outside.nextCompletion();
}

async function finish(text, step) {
  const completion = step ?? (await outside.nextCompletion());
  completion.write(text);
  completion.end();
  await page.locator(".said:not(.writing) .answer", { hasText: text }).waitFor();
}

test("a card says what was read and where it goes, and can be told not to ask again", async () => {
  await setOutlets(false, ["tickets"]);
  const first = await ask("Book my leave");
  first.write("I will open a ticket.");
  first.call("open_ticket", { title: "Leave in May" });
  const card = page.getByRole("group", { name: "Help Desk asks to use Tickets" });
  await card.waitFor();
  assert.match(await card.locator(".flow").innerText(), /has read\s+Policies.*goes to\s+Tickets/s);
  await page.locator(".run-steps").getByText("Waiting").waitFor();
  assert.deepEqual(await steps(), ["Searched Policies", "Use Tickets open_ticket Waiting"]);
  assert.equal(await page.locator(".dots, #stop").count(), 0, "it is the person's turn");
  await page.locator(".chat-link[aria-current]").getByText("Needs your approval").waitFor();
  await inspect(page, "run-approval");

  await button(card, "Approve, and don’t ask again").click();
  await finish("Ticket 41 is open for you.");
  assert.deepEqual(await steps(), ["Searched Policies", "Used Tickets open_ticket"]);
  assert.deepEqual((await membership()).unasked_apps, ["tickets"]);

  await say(page, "And my leave in June");
  (await outside.nextCompletion()).call("open_ticket", { title: "Leave in June" });
  await finish("That is booked too.");
  assert.equal(await card.count(), 1, "the second call has no card");
  assert.equal(await page.locator("#thread code", { hasText: "open_ticket" }).count(), 3);
  assert.equal((await steps()).at(-1), "Used Tickets open_ticket · without asking");
  await inspect(page, "run-unasked");
  await page.getByText("without asking").first().click();
  await page.locator(".unasked dd", { hasText: "Leave in June" }).waitFor();
  assert.equal(await page.locator(".unasked button").count(), 0);
  assert.deepEqual(outside.calls.splice(0), [
    { title: "Leave in May" },
    { title: "Leave in June" },
  ]);
  await inspect(page, "run-unasked-open");

  await page.goto("/settings/grants");
  await page.getByText("Uses Tickets without asking").waitFor();
  await button(page, "Change").click();
  await page.getByLabel("Add to your memory").uncheck();
  await inspect(page, "consent-unasked");
  await button(page, "Save").click();
  await toast(page, "Saved");
  assert.deepEqual((await membership()).unasked_apps, ["tickets"], "a save keeps the choice");
  await page.reload();
  await button(page, "Change").click();
  await page.getByRole("checkbox", { name: "Tickets" }).uncheck();
  await button(page, "Save").click();
  await toast(page, "Saved");
  assert.deepEqual((await membership()).unasked_apps ?? [], []);
});

test("the editor is told what a base's outlets mean, and a refused call has no card", async () => {
  const ada = await server.signIn("ada");
  const notices = async (only, to) => {
    await setOutlets(only, to);
    await ada.goto("/resources/desk/edit");
    return (await ada.locator("#setup .notice").allInnerTexts()).join();
  };
  assert.equal(await notices(false, ["tickets"]), "");
  assert.match(await notices(false, []), /Tickets is not ticked.*Policies.*ask first/);
  await inspect(ada, "editor-advice");
  assert.match(await notices(true, ["tickets"]), /^This agent gets nothing from Policies/);
  assert.match(await notices(true, [model.id]), /read Policies, this agent cannot use Tickets/);

  (await ask("Book my leave")).call("open_ticket", { title: "27 days" });
  await finish("I may not do that.");
  assert.match((await steps()).at(-1), /^Use Tickets open_ticket Not allowed/);
  assert.equal(await page.getByRole("group").count(), 0);
  assert.deepEqual(outside.calls, []);
  await inspect(page, "run-refused");
  await setOutlets(false, []);
});

test("words are remembered only once the person has confirmed them", async () => {
  const memory = async () => (await server.api("bao", "GET", "/v1/knowledge/me/statements")).items;
  (await ask("I take my leave in May")).call("remember", { text: "Takes <b>leave</b> in May" });
  const card = page.getByRole("group", { name: "Help Desk asks to remember this" });
  assert.equal(await card.locator(".statement").textContent(), "Takes <b>leave</b> in May");
  await inspect(page, "run-remember");
  assert.deepEqual(await memory(), []);
  await button(card, "Remember").click();
  await finish("Noted.");
  await card.getByText("Remembered").waitFor();
  assert.equal((await memory())[0].text, "Takes <b>leave</b> in May");
});

test("a run that needs the person's own account goes on once they have connected", async () => {
  const content = { url: `${outside.url}/mcp`, auth: "personal" };
  const app = { kind: "resource", type: "connected_app", id: "crm", name: "Customers" };
  await server.load([{ ...app, owner: "ada", org_wide: true }]);
  await server.api("ada", "PATCH", "/v1/resources/crm", { content });
  await server.api("ada", "PUT", "/v1/apps/crm/connection", { secret: "ada-marker" });
  await server.api("ada", "GET", "/v1/resources/crm");
  await addAgent("seller", "Sales Desk", { ...manifest, connected_apps: ["crm"] });

  (await ask("Note the visit", "seller")).call("open_ticket", { title: "Visit" });
  const card = page.getByRole("group", { name: "Sales Desk asks to use Customers" });
  await card.getByText(outside.address).waitFor();
  await inspect(page, "run-connect");
  await button(card, "Approve").click();
  await card.getByText("goes on by itself").waitFor();
  await page.locator(".chat-link[aria-current]").getByText("Needs your account").waitFor();
  await inspect(page, "run-connect-approved");
  const conversation = page.url();
  await card.getByRole("link", { name: "Connect" }).click();
  await page.locator("[type=password]").fill("bao-marker");
  assert.deepEqual(outside.calls, []);
  await page.locator("main .button.primary").click();
  await page.waitForURL(conversation);
  await finish("It is noted.");
  assert.deepEqual(outside.calls.splice(0), [{ title: "Visit" }]);
});

test("only an address that the agent was given is a link, and none is while it writes", async () => {
  const given = "https://intranet.example/leave";
  const text = Buffer.from(`Sabbaticals are booked at ${given} in spring.\n\n`);
  await server.api("ada", "POST", "/v1/knowledge/policies/documents?name=Forms.txt", text);
  const step = await ask("Where are sabbaticals and leave booked?");
  step.write(`On [the form](${given}) [1, 2], or [here](${given}?days=27). ![a](${outside.url}/a)`);
  await page.locator(".writing .inert").first().waitFor();
  assert.equal(await page.locator(".answer a").count(), 0);
  step.end();
  await page.locator(".citation").first().waitFor();
  const links = await page.locator(".answer a").evaluateAll((all) => all.map(({ href }) => href));
  assert.deepEqual(links, [given]);
  const inert = await page.locator(".inert").allTextContents();
  assert.deepEqual(inert, [`${given}?days=27`, `${outside.url}/a`]);
  assert.deepEqual(await page.locator(".answer .marker").allTextContents(), ["1", "2"]);
  await inspect(page, "run-links");
});

test("a slow answer is said to be slow, and Stop keeps what was written", async () => {
  const step = await ask("Tell me all about leave");
  await page.locator(".thread").getByText("longer than usual").waitFor();
  await inspect(page, "run-slow");
  step.write("There are 27 days, and");
  await page.locator(".writing").waitFor();
  await button(page, "Stop").click();
  await page.locator(".said:not(.own, .writing)").getByText("Stopped before").waitFor();
  assert.match(await page.locator(".answer").textContent(), /There are 27 days, and/);
  assert.equal(await page.locator("#stop, .dots, #thread .platform").count(), 0);
  await inspect(page, "run-stopped");

  await say(page, "Go on");
  const next = await outside.nextCompletion();
  next.write("Five carry");
  next.end("length");
  await page.locator(".receipt").getByText("length limit").waitFor();
});

test("trouble is named with a way on, in both languages", async () => {
  (await ask("Any leave left?")).refuse(503);
  await page.locator(".receipt").getByText("keeps trying").waitFor();
  await inspect(page, "run-retrying");
  (await outside.nextCompletion()).refuse(401);
  const note = page.getByRole("note");
  await note.getByText("did not accept Viewshed’s key").waitFor();
  await note.getByText("needs a new key").waitFor();
  await inspect(page, "run-failed");
  await button(note, "Try again").click();
  await finish("Yes.");

  await server.api("bao", "PATCH", "/v1/me", { locale: "vi" });
  const { items } = await server.api("bao", "GET", "/v1/conversations");
  for (const { id } of items) {
    await page.goto(`/chat/${id}`);
    assert.doesNotMatch((await steps()).join(), /Search|Use/);
    await checkScreen(page);
  }
});
