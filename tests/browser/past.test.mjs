import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { COMPANY, prompt } from "./harness/company.mjs";
import { checkScreen, startServer } from "./harness/index.mjs";

const server = await startServer({
  records: [...COMPANY, prompt("payroll", { allow: [{ department: "sales" }] })],
});
after(() => server.stop());

test("an auditor finds what is gone, and asks who could see it on a date", async () => {
  const rae = await server.signIn("rae", { timezoneId: "Asia/Ho_Chi_Minh" });
  await rae.goto("/resources/payroll/audience");
  await rae.getByRole("link", { name: "On an earlier date" }).click();
  await rae.getByText("3 people could see “payroll”").waitFor();
  await rae.getByText("Time zone: Asia/").waitFor();
  await checkScreen(rae);

  // The export is of the instant that the page showed.
  await server.load([
    { kind: "resource", id: "payroll", deleted: true },
    { kind: "person", id: "sal", deleted: true },
  ]);
  const download = rae.waitForEvent("download");
  await rae.getByRole("link", { name: "Export CSV" }).click();
  const csv = await readFile(await (await download).path(), "utf8");
  assert.match(csv, /\+07:00","payroll","payroll","sal","Sal Seller","sal@example.com","allow"/);

  for (const [name, mark, answer] of [
    ["Sal Seller", "Since removed", "They could see nothing"],
    ["payroll", "Since deleted", "It did not exist then"],
  ]) {
    await rae.getByRole("link", { name: "Ask about another" }).click();
    await rae.getByRole("searchbox").fill(name.slice(0, 5));
    await rae.locator("li", { hasText: mark }).getByRole("link", { name }).click();
    await rae.getByText(answer).waitFor();
  }
  await rae.getByLabel("Date", { exact: true }).fill("2999-01-01");
  await rae.getByText("Choose a time that has passed").waitFor();
  await checkScreen(rae);
});
