// From signing in to the first message.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, composer, consent, inspect, say, startWorld } from "./chat/world.mjs";

const { server, outside, addAgent, addModel, stop } = await startWorld();
after(stop);

async function arrive(person) {
  const page = await server.visit();
  await page.goto(await server.signInLink(person));
  await page.locator("main .button.primary").click();
  await page.locator("#message:focus").waitFor();
  return page;
}

test("the first model offers an assistant, to which everyone can then type at once", async () => {
  const admin = await server.signIn(server.admin);
  await admin.goto("/system/models");
  assert.equal(await button(admin, "Make the assistant").count(), 0);
  await addModel();
  await admin.reload();
  await inspect(admin, "assistant");
  await button(admin, "Make the assistant").click();
  await admin.waitForURL("**/chat");
  const { agent } = await server.api("cy", "GET", "/v1/settings/default-agent");
  const manifest = () => server.api(server.admin, "GET", `/v1/agents/${agent}/manifest`);
  assert.deepEqual((await manifest()).knowledge_bases, ["*"]);

  const cy = await arrive("cy");
  await inspect(cy, "home");
  await cy.keyboard.type("Hello");
  await cy.keyboard.press("Enter");
  await consent(cy);
  (await outside.nextCompletion()).end();

  await admin.goto(`/resources/${agent}/edit`);
  await admin.getByLabel("each person’s own bases").uncheck();
  await button(admin, "Save").click();
  await admin.waitForURL(`**/resources/${agent}`);
  assert.deepEqual((await manifest()).knowledge_bases, []);
  await admin.goto("/system/models");
  await admin.getByRole("combobox", { name: "Default agent" }).selectOption("");
  await button(admin, "Set the default").click();
  await button(admin, "Make the assistant").waitFor();

  await cy.goto("/");
  await cy.getByRole("link", { name: "Chat", exact: true }).click();
  await cy.locator("#message:focus").waitFor();
});

test("what is newly shared is told until it is marked as seen", async () => {
  await server.api("cy", "POST", "/v1/news/seen", {});
  const page = await server.signIn("cy");
  await page.goto("/chat");
  const news = page.getByRole("region", { name: "Newly shared with you" });
  assert.equal(await news.count(), 0);
  await server.load([{ kind: "resource", id: "policies", allow: [{ person: "cy" }] }]);
  await page.reload();
  await news.getByRole("link", { name: "Policies" }).waitFor();
  await page.goto("/library?view=news");
  await page.getByRole("link", { name: "Policies" }).waitFor();
  await page.goBack();
  await button(page, "Mark these as seen").click();
  await news.waitFor({ state: "detached" });
  assert.equal((await server.api("cy", "GET", "/v1/news")).total, 0);
});

test("a permission that is requested later is offered at the next message, once", async () => {
  const relay = { kind: "model", model: (await addModel({ name: "Other" })).id };
  await addAgent("curious", "Curious", { relay, requested_scopes: ["knowledge:read"] });
  const page = await server.signIn("bao");
  await page.goto("/chat/new/curious");
  await say(page, "One");
  await consent(page);
  (await outside.nextCompletion()).end();

  const requested_scopes = ["knowledge:read", "memory:read"];
  await server.api("ada", "PUT", "/v1/agents/curious/manifest", { relay, requested_scopes });
  await say(page, "Two");
  const dialog = page.getByRole("dialog");
  await dialog.getByText("now asks for more").waitFor();
  await inspect(page, "consent-later");
  await button(dialog, "Continue").click();
  (await outside.nextCompletion()).end();
  const { granted_scopes } = await server.api("bao", "GET", "/v1/agents/curious/membership");
  assert.deepEqual(granted_scopes, ["knowledge:read"]);
  await page.locator("#message:placeholder-shown").waitFor();
  await say(page, "Three");
  (await outside.nextCompletion()).end();
});

test("signing out erases what was typed, in every tab", async () => {
  const page = await server.signIn("bao");
  const other = await page.context().newPage();
  for (const tab of [other, page]) {
    await tab.goto("/chat");
    await composer(tab).fill("Half a thought");
  }
  await page.locator(".account").click();
  await button(page, "Sign out").click();
  await page.waitForURL("**/sign-in");
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  await other.waitForFunction(() => sessionStorage.length === 0, null, { polling: 100 });
});

test("a second try at making the assistant keeps a standing deny's rule", async () => {
  const call = (method, path, body) => server.api(server.admin, method, `/v1${path}`, body);
  await addModel({ name: "Third" });
  await call("PUT", "/settings/default-agent", { agent: null });
  await call("POST", "/standing-denies", { owners: null, deny: { group: "staff" } });
  const admin = await server.signIn(server.admin);
  await admin.goto("/system/models");
  await admin.route("**/v1/settings/default-agent", (route) => route.abort(), { times: 1 });
  await button(admin, "Make the assistant").click();
  await admin.locator(".form-error").waitFor();
  await button(admin, "Make the assistant").click();
  await admin.waitForURL("**/chat");
  const { agent } = await call("GET", "/settings/default-agent");
  await assert.rejects(server.api("bao", "GET", `/v1/resources/${agent}`), /404/);
  await server.api("cy", "GET", `/v1/resources/${agent}`);
});
