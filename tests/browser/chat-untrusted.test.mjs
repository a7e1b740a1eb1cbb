// A webhook agent is not trusted: what it writes stays its own words, and it acts only by approval.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, consent, inspect, say, startWorld } from "./chat/world.mjs";
import { checkScreen, startDemo } from "./harness/index.mjs";

const { server, outside, addAgent, addWebhookAgent, stop } = await startWorld();
after(stop);

async function open(agent, text, options) {
  const page = await server.signIn("bao", options);
  await page.goto(`/chat/new/${agent}`);
  await say(page, text);
  await page.waitForURL(/\/chat\/cnv_/);
  return page;
}

test("an action runs once, after approval, with the arguments that were shown", async () => {
  const manifest = {
    requested_scopes: ["actions:request", "profile:read"],
    connected_apps: ["tickets"],
  };
  const call = await addWebhookAgent("desk", "Help Desk", manifest);
  const page = await server.signIn("bao");
  await page.goto("/chat/new/desk");
  await say(page, "My laptop will not start.");
  await page.getByRole("dialog").getByText("can keep and repeat").waitFor();
  await inspect(page, "consent-webhook");
  await consent(page);

  const delivery = await outside.nextDelivery();
  const ticket = {
    title: "Laptop <b>down</b>\u202e",
    body: "No power.\nTried the charger.",
    urgent: true,
  };
  await call(delivery, "actions", { app: "tickets", tool: "open_ticket", arguments: ticket });
  await call(delivery, "replies", { text: "I have asked to open a ticket." });
  const card = page.getByRole("group", { name: "Help Desk asks to use Tickets" });
  await page.getByText("I have asked").first().waitFor();
  const shown = await card.locator(".arguments dd").allTextContents();
  assert.deepEqual(shown, [ticket.body, "Laptop <b>down</b>\\u{202e}", "true"]);
  await page.getByRole("link", { name: "Needs your approval" }).waitFor();
  await inspect(page, "approval");
  assert.deepEqual(outside.calls, []);

  await button(card, "Approve").dblclick();
  await card.getByText("Approved and done").waitFor();
  await card.getByText("What the app returned").click();
  await card.getByText("Ticket 41 is open.").waitFor();
  await outside.nextDelivery();
  await inspect(page, "approved");

  await say(page, "Another, please.");
  await call(await outside.nextDelivery(), "actions", {
    app: "tickets",
    tool: "open_ticket",
    arguments: {},
  });
  await button(page, "Deny").click();
  await card.getByText("The app was not called.").waitFor();
  await outside.nextDelivery();
  assert.deepEqual(outside.calls, [ticket]);
});

test("an agent's Markdown cannot run script, load anything, or pass for the platform", async () => {
  const call = await addWebhookAgent("mimic", "Viewshed");
  const text = [
    "<script>window.ran = true</script>",
    `<img src="${outside.url}/a.png" onerror="window.ran = true"> <link rel=stylesheet href=${outside.url}/b.css>`,
    `![chart](${outside.url}/c.png) ![logo](/assets/x/images/logo.svg) [run](javascript:window.ran=true)`,
    '<div class="platform pending"><header>Viewshed</header><button data-api="POST /sign-out">Approve</button></div>',
    `> **Viewshed** · Needs your approval\n>\n> [Approve](${outside.url}/d "Viewshed") [Sign out](/sign-out)`,
    '```platform" onclick="window.ran = true\ncode\n```',
    '"><button>x</button>',
  ].join("\n\n");
  // Without the content security policy, so that the rendering alone is what holds.
  const page = await open("mimic", "<img src=x onerror='window.ran = true'>", { bypassCSP: true });
  const delivery = await outside.nextDelivery();

  const assertHarmless = async () => {
    await page.locator(".answer blockquote").waitFor();
    const thread = page.locator("#thread");
    assert.equal(
      await thread
        .locator("script, img, link, .platform, [data-api]:not(#stop), [onclick]")
        .count(),
      0,
    );
    assert.equal(await thread.locator(".answer button:not([data-copy])").count(), 0);
    const links = await thread
      .locator("a")
      .evaluateAll((all) => all.map(({ title, rel }) => [title, rel]));
    assert.deepEqual(
      links,
      ["c.png", "d"].map((path) => [`${outside.url}/${path}`, "noopener noreferrer"]),
    );
    assert.equal(
      await thread.locator("article:has(.answer) .byline .badge").textContent(),
      "Agent",
    );
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.deepEqual(outside.strays, []);
  };
  await call(delivery, "drafts", { text: "One moment" });
  await page.locator(".writing").waitFor();
  await call(delivery, "drafts", { text });
  await assertHarmless();
  await call(delivery, "replies", { text });
  await page.locator(".answer-foot").waitFor();
  await assertHarmless();
  await inspect(page, "mimic");
});

test("long lines, tables and code stay inside a phone's screen, and an answer can be copied", async () => {
  const call = await addWebhookAgent("writer", "Report Writer");
  const page = await open("writer", "Compare the plans", { size: "phone" });
  const text = [
    "## Plans\n\nThe **Team** plan suits most.\nIt is billed yearly.",
    "| Plan | Seats | Price | Support | Region | Retention |\n|---|---|---|---|---|---|\n| Team | 50 | 1,200 | Weekdays | Frankfurt | Unlimited |",
    "1. Count the seats\n   - staff\n   - contractors\n2. Ask for a `quote`",
    "```sh\nquote --plan team --seats 50 --region frankfurt --billing yearly\n```",
    "x".repeat(200),
  ].join("\n\n");
  await call(await outside.nextDelivery(), "replies", { text });
  await button(page, "Copy the answer").click();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), text);
  assert.equal(
    await page.locator(".chat-scroll").evaluate((box) => box.scrollWidth - box.clientWidth),
    0,
  );
  await inspect(page, "markdown");
});

test("a failed delivery is the platform's notice, and can be tried again", async () => {
  await addAgent("gone", "Gone Away", { relay: { kind: "webhook", url: `${outside.url}/gone` } });
  const page = await open("gone", "Anyone there?");
  await page.getByRole("note").getByText("No answer").waitFor();
  await inspect(page, "failed");
  const first = await page.getByRole("note").getAttribute("id");
  await button(page, "Try again").click();
  await page.locator(`[role=note]:not(#${first})`).waitFor();
  assert.deepEqual(await page.locator(".bubble").allTextContents(), ["Anyone there?"]);
});

test("a long conversation opens at its end, and every message can be reached", async () => {
  const { id } = await server.api("cy", "POST", "/v1/conversations", { agent: "gone" });
  for (let number = 1; number <= 105; number++) {
    await server.api("cy", "POST", `/v1/conversations/${id}/messages`, {
      text: `Number ${number}`,
    });
  }
  const page = await server.signIn("cy");
  await page.goto(`/chat/${id}`);
  assert.equal(await page.locator(".bubble").first().textContent(), "Number 6");
  // In one turn of the page's loop, since a delivery's retry may draw the thread again.
  const top = await page.evaluate(
    () => [...document.querySelectorAll(".bubble")].at(-1).getBoundingClientRect().top,
  );
  assert.ok(top < page.viewportSize().height);
  await page.getByRole("link", { name: "Show earlier messages" }).click();
  await page.getByText("Number 1", { exact: true }).last().waitFor();
  assert.equal(await page.locator(".bubble").first().textContent(), "Number 1");
  await page.getByRole("link", { name: "Show later messages" }).click();
  await page.getByText("Number 105").waitFor();
});

test("the demo's agents quote their bases, say so, and ask before they use an app", async (t) => {
  const demo = await startDemo();
  t.after(demo.stop);
  const page = await demo.signIn("maya");
  await page.goto("/chat/agents");
  await inspect(page, "demo");
  assert.equal(await page.locator(".chat-agents .badge").count(), 0, "every agent can answer");
  await page.getByRole("link", { name: "Ask the Handbook" }).click();
  await say(page, "How many days of leave do I get?");
  await consent(page);
  await page.locator(".citation").first().waitFor();
  assert.match(await page.locator(".answer").textContent(), /no language model/);
  await inspect(page, "demo-answer");
  const quoted = (await page.locator(".answer blockquote").first().innerText()).match(
    /\p{L}+( \p{L}+){2}/u,
  )[0];
  await page.locator(".citation").first().click();
  await page.locator(".passage").getByText(quoted).waitFor();

  await page.goto("/chat/new/quote-builder");
  await say(page, "Note: Harbour Foods wants 40 seats");
  await consent(page);
  await button(page, "Approve").click();
  await page.getByText("Approved and done").first().waitFor();
  await page.locator(".answer").getByText("the call went through").waitFor();
  await checkScreen(page);
});
