// The versions of a prompt, a skill and an agent's instructions.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, inspect, startWorld } from "./chat/world.mjs";
import { toast } from "./harness/index.mjs";

const { server, addAgent, addModel, stop } = await startWorld();
after(stop);
const changed = (page, change) => page.locator(`[data-change=${change}] mark`).allTextContents();

test("an editor sees what each save changed, and restores an earlier one", async () => {
  const steps = Array.from({ length: 12 }, (_, number) => `Step ${number + 1} stays as it is.`);
  const saying = (first, last) => [first, ...steps, last].join("\n");
  const first = saying("Write a short note to {{customer}}.", "Sign as <b>Sales</b>.");
  const made = { type: "prompt", name: "Follow-up", content: { text: first } };
  const { id } = await server.api("ada", "POST", "/v1/resources", made);
  const page = await server.signIn("ada");
  await page.goto(`/resources/${id}/edit`);
  await page
    .locator("[name='content.text']")
    .fill(saying("Write a warm note to {{customer}}.", "Sign as <b>Support</b>."));
  await button(page, "Save").click();
  await toast(page, "Saved");

  await page.getByRole("link", { name: "Versions" }).click();
  await page.getByRole("heading", { name: "Version 2" }).waitFor();
  assert.deepEqual(await changed(page, "removed"), ["short", "<b>Sales</b>."]);
  assert.deepEqual(await changed(page, "added"), ["warm", "<b>Support</b>."]);
  assert.doesNotMatch(await page.locator("#version").textContent(), /Step 6/);
  assert.equal(await button(page, "Restore").count(), 0);

  await page.getByRole("link", { name: "Version 1" }).click();
  await page.getByText("Step 6 stays").waitFor();
  await page.getByRole("link", { name: "If restored" }).click();
  await page.locator("[data-change=added] mark", { hasText: "short" }).waitFor();
  await inspect(page, "versions");
  await button(page, "Restore").click();
  await page.locator("dialog[open]").getByRole("button", { name: "Restore" }).click();
  await page.getByRole("heading", { name: "Version 3" }).waitFor();
  assert.equal((await server.api("ada", "GET", `/v1/resources/${id}`)).content.text, first);
});

test("an agent's versions are for its editors, and to anyone else a missing page", async () => {
  const relay = { kind: "model", model: (await addModel()).id, instructions: "Be brief." };
  await addAgent("guide", "Guide", { relay });
  const [ada, bao] = [await server.signIn("ada"), await server.signIn("bao")];
  await ada.goto("/resources/guide/versions");
  await ada.getByText("Be brief.").waitFor();
  await bao.goto("/resources/guide");
  assert.equal(await bao.getByRole("link", { name: "Versions" }).count(), 0);
  assert.equal((await bao.request.get("/resources/guide/versions")).status(), 403);
  await server.load([{ kind: "resource", id: "guide", deny: [{ person: "bao" }] }]);
  const open = async (id) => (await bao.request.get(`/resources/${id}/versions`)).text();
  assert.equal(await open("guide"), await open("nothing"));
});
