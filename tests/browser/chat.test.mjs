import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, composer, consent, inspect, PASSAGE, say, startWorld } from "./chat/world.mjs";
import { checkScreen, IS_FIREFOX, pick } from "./harness/index.mjs";

const { server, outside, addAgent, addModel, stop } = await startWorld();
after(stop);
const model = await addModel();
const relay = { kind: "model", model: model.id, instructions: "Be brief." };
const guide = {
  relay,
  requested_scopes: ["knowledge:read", "memory:read"],
  knowledge_bases: ["policies"],
};
await addAgent("guide", "People Guide", guide);
await addAgent("plain", "Plain Talker", { relay });
const TAP = IS_FIREFOX ? "click" : "tap";

async function answer(text) {
  const completion = await outside.nextCompletion();
  completion.write(text);
  completion.end();
  return completion.request;
}

test("consent, a streamed answer, its citation, and the answer withheld once its base is revoked", async () => {
  const page = await server.signIn("bao");
  // So that events alone, and not the page's own regular check, keep it current.
  await page.addInitScript(() => Object.assign(window, { setInterval: () => 0 }));
  await page.goto("/chat/agents");
  await inspect(page, "choose");
  await page.getByRole("link", { name: "People Guide" }).click();
  await inspect(page, "begin");

  await say(page, "How much paid leave do I get?");
  await page.getByRole("dialog").waitFor();
  await inspect(page, "consent");
  await page.keyboard.press("Escape");
  assert.equal(
    (await server.api("bao", "GET", "/v1/conversations")).total,
    0,
    "nothing is sent unasked",
  );
  await page.locator("#composer button:not([aria-busy]).primary").click();
  await consent(page);
  const { granted_scopes } = await server.api("bao", "GET", "/v1/agents/guide/membership");
  assert.deepEqual(granted_scopes, ["knowledge:read"], "memory is not granted unless it is ticked");

  const completion = await outside.nextCompletion();
  await page.getByRole("img", { name: "Writing an answer" }).waitFor();
  completion.write("You get **27 days**");
  await page.locator(".writing strong", { hasText: "27 days" }).waitFor();
  completion.write(" a year [1].\n\n- Five carry over");
  await page.locator(".writing li").waitFor();
  await page.reload();
  await page.locator(".writing li").waitFor();
  await inspect(page, "streaming");
  completion.end();
  const citation = page.getByRole("button", { name: "Handbook.md" });
  await citation.waitFor();
  assert.equal(await page.locator(".answer").count(), 1, "the reply takes its draft's place");
  assert.match(await page.locator("#chat-news").textContent(), /27 days/);

  await button(page, "Source 1").click();
  await page.getByRole("dialog").getByText(PASSAGE).waitFor();
  await inspect(page, "citation");
  const context = await page.getByRole("link", { name: "Open in context" }).getAttribute("href");
  assert.match(await (await page.request.get(context)).text(), /27 days of paid leave/);

  await server.load([{ kind: "resource", id: "policies", allow: [] }]);
  await page.getByText("no longer shared with you").waitFor();
  assert.doesNotMatch(await page.content(), /27 days|Handbook|Policies/);
  await page.keyboard.press("Escape");
  await page.getByRole("note").getByText("Answer withheld").waitFor();
  await page.reload();
  assert.doesNotMatch(await page.content(), /27 days|Handbook|Policies/);
  await inspect(page, "withheld");
  await server.load([{ kind: "resource", id: "policies", allow: [{ group: "staff" }] }]);
});

test("a member without the base sees the question, but neither the draft nor the answer", async () => {
  await server.api("ada", "PUT", "/v1/agents/guide/membership", {
    granted_scopes: ["knowledge:read"],
  });
  const { id } = await server.api("ada", "POST", "/v1/conversations", { agent: "guide" });
  const [ada, cy] = [await server.signIn("ada"), await server.signIn("cy")];
  const missing = await (await cy.request.get("/chat/cnv_none")).text();
  assert.equal(await (await cy.request.get(`/chat/${id}`)).text(), missing);

  await ada.goto(`/chat/${id}`);
  await button(ada, "People: 1").click();
  await pick(ada, "Add a person", "Cy Walker");
  await button(ada, "Remove Cy Walker").waitFor();
  await inspect(ada, "people");
  await ada.keyboard.press("Escape");
  await cy.goto(`/chat/${id}`);

  await say(ada, "What about leave?");
  const completion = await outside.nextCompletion();
  completion.write("It is 27 days [1].");
  await ada.locator(".writing").waitFor();
  await cy.getByRole("note").waitFor();
  const draft = `/chat/drafts/${await ada.locator(".writing").getAttribute("id")}`;
  assert.equal(await (await cy.request.get(draft)).text(), missing);
  completion.end();
  await ada.locator(".citation").waitFor();
  await cy.locator("[id^=msg_][role=note]").waitFor();
  await cy.locator("article", { hasText: "Ada Moreno" }).getByText("What about leave?").waitFor();
  assert.doesNotMatch(await cy.content(), /27 days/);
  await inspect(cy, "member");

  await button(cy, "More actions").click();
  await button(cy, "Leave the conversation").click();
  await button(cy, "Leave").click();
  await cy.waitForURL("**/chat");
  assert.equal((await server.api("ada", "GET", `/v1/conversations/${id}`)).members.length, 1);
});

test("by keyboard alone, / inserts a prompt with its arguments filled in", async () => {
  const content = { text: "Sum up {{topic}} for {{ reader }}." };
  await server.api("cy", "POST", "/v1/resources", {
    type: "prompt",
    name: "Summary",
    description: "Short and plain.",
    content,
  });
  await server.api("cy", "POST", "/v1/resources", {
    type: "prompt",
    name: "Agenda",
    content: { text: "Draft an agenda." },
  });
  await server.api("ada", "POST", "/v1/resources", { type: "prompt", name: "Secret plan" });
  const page = await server.signIn("cy");
  await page.goto("/chat/new/plain");
  await page.keyboard.type("/");
  await page.getByRole("option", { name: "Summary" }).waitFor();
  assert.equal(await page.getByRole("option").count(), 2);
  await inspect(page, "prompts");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.getByLabel("topic").waitFor();
  await page.keyboard.type("$& costs");
  await page.keyboard.press("Tab");
  await page.keyboard.type("Bảo");
  await checkScreen(page);
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.locator("#message:focus:not(:placeholder-shown)").waitFor();
  await page.waitForFunction(() => document.activeElement.value.startsWith("Sum"));
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("Thanks");
  await page.keyboard.press("Enter");
  assert.equal((await answer("Done.")).messages.at(-1).content, "Sum up $& costs for Bảo.\nThanks");
});

test("Enter that ends a word in an input method sends nothing, and unsent text survives a reload", async () => {
  const page = await server.signIn("bao");
  await page.goto("/chat/new/plain");
  await composer(page).fill("Xin chào");
  const wasHandled = await composer(page).evaluate((field) => {
    const enter = { key: "Enter", isComposing: true, cancelable: true };
    return !field.dispatchEvent(new KeyboardEvent("keydown", enter));
  });
  assert.equal(wasHandled, false);
  await page.reload();
  assert.equal(await composer(page).inputValue(), "Xin chào");
});

test("a message whose answer was lost is sent again, and arrives once", async () => {
  const { id } = await server.api("bao", "POST", "/v1/conversations", { agent: "plain" });
  const page = await server.signIn("bao");
  await page.goto(`/chat/${id}`);
  // In the page, since Firefox does not hand a request's body to a route.
  await page.evaluate(() => {
    const send = fetch;
    window.fetch = async (path, options) => {
      const response = await send(path, options);
      if (!path.endsWith("/messages")) return response;
      window.fetch = send;
      throw new TypeError("the answer was lost");
    };
  });
  await say(page, "Only once");
  await page.getByRole("alert").getByText("cannot be reached").waitFor();
  await composer(page).press("Enter");
  await page.locator("#message:placeholder-shown").waitFor();
  await answer("Once.");
  await page.locator(".answer-foot").waitFor();
  assert.equal(await page.locator(".bubble").count(), 1);
});

test("a refused first message keeps its text, says why, and leaves no conversation", async () => {
  const spent = await addModel({ name: "Spent", daily_messages: 0 });
  await addAgent("frugal", "Frugal", { relay: { ...relay, model: spent.id } });
  const page = await server.signIn("cy");
  await page.goto("/chat/new/frugal");
  await say(page, "Hello");
  await page
    .getByRole("alert")
    .getByText(/used today.s/)
    .waitFor();
  assert.equal(await composer(page).inputValue(), "Hello");
  assert.equal((await server.api("cy", "GET", "/v1/conversations?agent=frugal")).total, 0);
  await inspect(page, "refused");

  await server.api(server.admin, "PATCH", `/v1/models/${spent.id}`, { everyone: false });
  await page.reload();
  await page.getByText("a model that you may not use").waitFor();
  assert.equal(await composer(page).isVisible(), false);
});

test("on a phone, in Vietnamese and the dark: write, rename and delete", async () => {
  await server.api("bao", "PATCH", "/v1/me", { locale: "vi" });
  const page = await server.signIn("bao", {
    size: "phone",
    theme: "dark",
    hasTouch: true,
    isMobile: true,
  });
  // Firefox cannot play a touch screen.
  if (IS_FIREFOX) {
    await page.addInitScript(() => {
      const match = matchMedia;
      window.matchMedia = (query) => match(query.replace("(pointer: coarse)", "all"));
    });
  }
  await page.goto("/chat/new/plain");
  await say(page, "Xin chào");
  assert.equal(
    await composer(page).inputValue(),
    "Xin chào\n",
    "on a touch screen Enter breaks the line",
  );
  await button(page, "Gửi")[TAP]();
  await page.waitForURL(/\/chat\/cnv_/);
  await answer("Chào bạn! Tôi giúp được gì?");
  await page.locator(".answer-foot").waitFor();
  await checkScreen(page);

  await button(page, "Thao tác khác")[TAP]();
  await button(page, "Đổi tên")[TAP]();
  await page.getByLabel("Tiêu đề").fill("Lời chào");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Lời chào" }).waitFor();
  await button(page, "Các cuộc trò chuyện")[TAP]();
  await Promise.all([
    page.waitForEvent("load"),
    page.getByRole("link", { name: "Lời chào" })[TAP](),
  ]);
  await button(page, "Thao tác khác")[TAP]();
  await button(page, "Xóa cuộc trò chuyện")[TAP]();
  await button(page, "Xóa")[TAP]();
  await page.waitForURL("**/chat");
  assert.doesNotMatch(await page.locator("#chat-history").textContent(), /Lời chào/);
  await checkScreen(page);
});
