import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { button, inspect, startWorld } from "./chat/world.mjs";
import { pick } from "./harness/browser.mjs";

const { server, outside, addAgent, addModel, stop } = await startWorld();
after(stop);

async function save(page, form, path) {
  await Promise.all([page.waitForResponse(`**${path}`), button(form, "Save").click()]);
}

test("an admin prices a model, caps a department, and finance reads what it spent", async () => {
  await server.load([
    { kind: "department", id: "sales", name: "Sales" },
    { kind: "person", id: "bao", department: "sales" },
    { kind: "person", id: "cy", roles: ["finance"] },
  ]);
  const { id } = await addModel();
  await addAgent("guide", "Guide", { relay: { kind: "model", model: id } });
  const admin = await server.signIn(server.admin);
  const form = admin.getByRole("dialog");
  await admin.goto("/system/models");
  await admin.waitForLoadState();
  await button(admin, "Edit").click();
  await pick(admin, "Deny a department, group or person", "Cy Walker");
  await form.getByLabel("million output tokens").fill("1,000");
  await button(form, "Save").click();
  await form.getByText(/price of output.*no comma/).waitFor();
  await inspect(admin, "model-price");
  await form.getByLabel("million output tokens").fill("90000.5");
  await save(admin, form, `/v1/models/${id}`);
  await admin.getByText("Everyone, except Cy Walker").waitFor();
  const saved = await server.api(server.admin, "GET", `/v1/models/${id}`);
  assert.deepEqual([saved.deny, saved.price.output], [[{ person: "cy" }], "90000.5"]);

  await admin.goto("/system/budgets");
  await admin.waitForLoadState();
  await button(admin, "Set a budget").click();
  await pick(admin, "Department", "Sales");
  await form.getByLabel("Each month").fill("10");
  await save(admin, form, "/v1/budgets/departments/sales");
  await admin.getByText("10 USD a month").waitFor();

  const chat = await server.api("bao", "POST", "/v1/conversations", { agent: "guide" });
  await server.api("bao", "POST", `/v1/conversations/${chat.id}/messages`, { text: "Hello" });
  const bao = await server.signIn("bao");
  await bao.goto(`/chat/${chat.id}`);
  const completion = await outside.nextCompletion();
  completion.write("word ".repeat(80));
  completion.end();
  await bao.locator("#chat-budget").getByText("Sales has used 90%").waitFor();
  await inspect(bao, "budget-warning");
  await bao.getByRole("link", { name: "See your usage" }).click();
  await bao.waitForURL("**/settings/usage");
  await bao.getByText("Sales has used 90% of this month’s budget").waitFor();
  assert.equal(await bao.locator("a.nav-link", { hasText: "Usage" }).count(), 0);
  await inspect(bao, "own-usage");

  const finance = await server.signIn("cy");
  await finance.goto("/usage");
  assert.match(await finance.locator("tbody tr").innerText(), /Sales\s+90% of budget.*≈ 9.00/s);
  await finance.getByRole("link", { name: "Person", exact: true }).click();
  await finance.getByRole("rowheader", { name: "Lê Gia Bảo" }).waitFor();
  const download = finance.waitForEvent("download");
  await finance.getByRole("link", { name: "Export CSV" }).click();
  const file = await readFile(await (await download).path(), "utf8");
  assert.match(file, /"bao","Lê Gia Bảo","1","\d+","100","9.00005","USD","true"/);
});
