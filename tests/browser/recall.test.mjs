// Taking a document back, and setting how long conversations are kept.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY } from "./harness/company.mjs";
import { checkScreen, startServer, toast } from "./harness/index.mjs";

const resource = (id, type) => ({
  kind: "resource",
  id,
  type,
  name: id,
  owner: "olive",
  allow: [{ department: "sales" }],
});
const server = await startServer({
  records: [...COMPANY, resource("pay", "knowledge_base"), resource("helper", "agent")],
});
after(() => server.stop());

const confirmWith = (page, name) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

test("a deleted document is found again, traced and recalled, and only readers see its name", async () => {
  const documents = "/v1/knowledge/pay/documents";
  await server.api("olive", "POST", `${documents}?name=salaries.txt`, Buffer.from("Salary list"));
  await server.api("sal", "POST", "/v1/search", { query: "salary" });

  const olive = await server.signIn("olive");
  await olive.goto("/resources/pay");
  await olive.getByRole("button", { name: "Delete salaries.txt" }).click();
  await olive.getByText("can recall it from the Receipts tab").waitFor();
  await confirmWith(olive, "Delete");
  await toast(olive, "Deleted");
  await olive.getByRole("link", { name: "Receipts", exact: true }).click();
  await olive.getByRole("link", { name: "Former documents" }).click();
  await olive.getByRole("link", { name: "salaries.txt" }).click();
  await olive.getByText("Ask someone who manages visibility").waitFor();

  const rae = await server.signIn("rae");
  await rae.goto(olive.url());
  await rae.getByRole("row", { name: /Sal Seller\s+Found it in a search/ }).waitFor();
  assert.doesNotMatch(await rae.content(), /salaries/);
  await checkScreen(rae);
  await rae.locator("#recall").click();
  await confirmWith(rae, "Recall");
  await rae.getByText("This document was recalled").waitFor();
  const { items } = await server.api("olive", "GET", "/v1/knowledge/pay/former-documents");
  assert.equal(items[0].state, "recalled");
});

test("a corrected file is kept when what it replaced is recalled", async () => {
  const upload = (text) =>
    server.api("olive", "POST", "/v1/knowledge/pay/documents?name=rates.txt", Buffer.from(text));
  await upload("Wrong rates");
  const { id } = await upload("Right rates");
  const rae = await server.signIn("rae");
  await rae.goto(`/resources/pay/receipts/${id}`);
  await checkScreen(rae);
  await rae.getByRole("button", { name: "Recall, and keep the current file" }).click();
  await confirmWith(rae, "Recall");
  await rae.getByText("This document was recalled").waitFor();
  const { items } = await server.api("olive", "POST", "/v1/search", { query: "rates" });
  assert.deepEqual(
    items.map((item) => item.text),
    ["Right rates"],
  );
});

test("an admin previews a period and sets it, and people see it in Chat", async () => {
  const admin = await server.signIn(server.admin);
  await admin.goto("/system/retention");
  await admin.getByLabel("Days to keep").fill("0");
  await admin.getByText("Type a whole number from 1 to 36,500.").waitFor();
  await admin.getByLabel("Days to keep").fill("30");
  await admin.getByText("No conversation is that old yet").waitFor();
  await admin.locator("#set-retention").click();
  await confirmWith(admin, "Delete after 30 days");
  const notice = "A conversation is deleted 30 days after its last question.";
  await admin.getByText(notice).waitFor();
  await checkScreen(admin);

  const sal = await server.signIn("sal");
  await sal.goto(
    `/chat/${(await server.api("sal", "POST", "/v1/conversations", { agent: "helper" })).id}`,
  );
  await sal.getByText(notice).waitFor();
  await admin.getByRole("button", { name: "Keep everything" }).click();
  await admin.getByText("Conversations are kept until people delete them.").waitFor();
});
