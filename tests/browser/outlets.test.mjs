// Where a knowledge base's text may go.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, inspect, startWorld } from "./chat/world.mjs";
import { toast } from "./harness/index.mjs";

const { server, addAgent, addWebhookAgent, addModel, stop } = await startWorld();
after(stop);
const OUTLETS = "/v1/knowledge/policies/outlets";
const model = await addModel();
const theirs = await addModel({ name: "Board model", everyone: false });
await addWebhookAgent("hooked", "Leave Calculator");
await addAgent("played", "Played Guide", { relay: { kind: "model", model: model.id } });

test("an owner ticks where a base's text may go, and keeps what was named meanwhile", async () => {
  const page = await server.signIn("ada");
  await page.goto("/resources/policies");
  await page.getByRole("link", { name: "Where it may go" }).click();
  await page.getByLabel("Only to what is ticked").check();
  await page.getByLabel("House model").check();
  await page.getByLabel("Tickets").check();
  await page.getByLabel("Leave Calculator").waitFor();
  assert.doesNotMatch(await page.locator("main").textContent(), /Played Guide|Board model/);
  await inspect(page, "outlets");

  await server.api("ada", "PUT", OUTLETS, { only: false, to: [theirs.id] });
  await button(page, "Save").click();
  await page.getByRole("alert").getByText("A model that you may not use").waitFor();
  await button(page, "Save").click();
  await toast(page, "Saved");
  const { only, to } = await server.api("ada", "GET", OUTLETS);
  assert.deepEqual([only, to.sort()], [true, [model.id, theirs.id, "tickets"].sort()]);
  assert.doesNotMatch(await page.content(), /Board model/);
});

test("a reader is not offered the page, and to anyone else it is the missing one", async () => {
  const [bao, cy] = [await server.signIn("bao"), await server.signIn("cy")];
  await bao.goto("/resources/policies");
  assert.equal(await bao.getByRole("link", { name: "Where it may go" }).count(), 0);
  assert.equal((await bao.request.get("/resources/policies/outlets")).status(), 403);
  const open = async (id) => (await cy.request.get(`/resources/${id}/outlets`)).text();
  assert.equal(await open("policies"), await open("nothing"));
});
