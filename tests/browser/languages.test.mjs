// Language, time zone, and refusals in people's words.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY, prompt } from "./harness/company.mjs";
import { callApi, startServer } from "./harness/index.mjs";
import { messages, untranslated } from "./harness/refusals.mjs";

const IN_HANOI = { locale: "vi-VN", timezoneId: "Asia/Ho_Chi_Minh" };

const server = await startServer({ records: COMPANY });
after(() => server.stop());

async function settings(page) {
  await page.goto("/settings");
  return [await page.locator("#locale").inputValue(), await page.locator("#timezone").inputValue()];
}

/** What the portal would say of a call that the server refuses. */
function refusalOf(page, ...call) {
  return page.evaluate(async (call) => {
    const { api } = await import(new URL("api.js", document.querySelector("[src$='app.js']").src));
    return api(...call).catch((error) => error.message);
  }, call);
}

test("the browser's language and zone hold until the person or the directory chooses", async () => {
  const sal = await server.signIn("sal", IN_HANOI);
  const [language, zone] = await settings(sal);
  assert.equal(language, "vi");
  assert.match(zone, /^Asia\/(Saigon|Ho_Chi_Minh)$/);
  const { locale, timezone } = await server.api("sal", "GET", "/v1/me");
  assert.deepEqual([locale, timezone], ["en", "UTC"]);

  await callApi(sal, "PATCH", "/v1/me", { locale: "en" });
  assert.deepEqual(await settings(sal), ["en", zone]);
  await server.load([{ kind: "person", id: "sue", locale: "en", timezone: "UTC" }]);
  assert.deepEqual(await settings(await server.signIn("sue", IN_HANOI)), ["en", "UTC"]);
});

test("a typed time means the zone that the page names, not the browser's", async () => {
  await server.load([prompt("base", { type: "knowledge_base" })]);
  const olive = await server.signIn("olive", { timezoneId: "Asia/Tokyo" });
  for (const [timezone, typed, instant, shown] of [
    ["Asia/Kolkata", "2090-01-05T09:00", "2090-01-05T03:30", "5 Jan 2090, 09:00 UTC+5:30"],
    ["America/New_York", "2090-07-05T09:00", "2090-07-05T13:00", "5 Jul 2090, 09:00 UTC-4"],
    ["UTC", "2090-03-05T09:00", "2090-03-05T09:00", "5 Mar 2090, 09:00 UTC"],
  ]) {
    await callApi(olive, "PATCH", "/v1/me", { timezone });
    await olive.goto("/resources/base?view=statements");
    await olive.locator("[data-open=new-statement]").click();
    await olive.getByText(`Time zone: ${timezone.replace("_", " ")}`).waitFor();
    await olive.locator("#new-statement [name=text]").fill(timezone);
    await olive.locator("[name=expires_at]").fill(typed);
    await olive.locator("#new-statement .primary").click();
    await olive.getByText(shown).waitFor();
    const { items } = await callApi(olive, "GET", "/v1/knowledge/base/statements");
    assert.equal(items.find(({ text }) => text === timezone).expires_at.slice(0, 16), instant);
  }
});

test("a refusal's cause is in the page's language, with people's own words unchanged", async () => {
  await server.load([{ kind: "person", id: server.admin, locale: "vi" }]);
  const admin = await server.signIn(server.admin);
  for (const [path, body, words] of [
    ["/v1/groups", { name: "x".repeat(257) }, "tên dài quá giới hạn 256 ký tự"],
    ["/v1/people", { name: "A", email: "name" }, '"name" không phải là địa chỉ email'],
    ["/v1/people", { name: "A", email: "sal@example.com" }, "đã là email của Sal Seller"],
    ["/v1/models", { daily_messages: -1 }, "phải là số nguyên từ 0 đến 4294967295"],
  ]) {
    const message = await refusalOf(admin, "POST", path, body);
    assert.ok(message.includes(words), message);
  }
  const con = await server.signIn("con", IN_HANOI);
  assert.match(
    await refusalOf(con, "POST", "/v1/groups", { name: "Mine" }),
    /thay đổi danh bạ cần quyền directory\.manage$/,
  );
});

test("every refusal that the portal can meet is listed in causes.ftl", () => {
  assert.deepEqual(untranslated(), []);
});

test("a translated cause keeps every variable part", () => {
  const parts = (text) => text.match(/\$\w+/g)?.sort();
  const vietnamese = messages("vi");
  const causes = [...messages("en")].filter(([key]) => key.startsWith("cause-"));
  assert.ok(causes.length > 0);
  for (const [key, text] of causes) assert.deepEqual(parts(vietnamese.get(key)), parts(text), key);
});

test("each listed sentence finds its own translation, and an unlisted one is kept", async () => {
  const page = await server.visit(IN_HANOI);
  await page.goto("/sign-in");
  const filled = (text) => text.replace(/\{ \$\w+ \}/g, "7");
  const vietnamese = messages("vi");
  const pairs = [...messages("en")]
    .filter(([key]) => key.startsWith("cause-"))
    .map(([key, text]) => [filled(text), filled(vietnamese.get(key))]);
  pairs.push(["row 3: name is empty", "dòng 3: tên đang để trống"], ["who knows", "who knows"]);
  const found = await page.evaluate(async (pairs) => {
    const scripts = document.querySelector("[src$='app.js']").src;
    const { causeInWords } = await import(new URL("causes.js", scripts));
    return pairs.map(([sentence]) => [sentence, causeInWords(sentence)]);
  }, pairs);
  assert.deepEqual(found, pairs);
});
