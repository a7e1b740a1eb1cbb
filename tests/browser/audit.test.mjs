import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { checkScreen, pick, startServer } from "./harness/index.mjs";

const NAME = "=Plan <img src=x>";
const person = (id, name, more) => ({
  kind: "person",
  id,
  name,
  email: `${id}@example.com`,
  ...more,
});
const server = await startServer({
  records: [
    { kind: "department", id: "sales", name: "Sales" },
    { kind: "group", id: "contractors", name: "Contractors" },
    person("ana", "Ana"),
    person("bo", "Bo", { department: "sales" }),
    person("dee", "Dee", { roles: ["compliance"] }),
    person("linh", "Linh", { roles: ["auditor"], locale: "vi", timezone: "Asia/Ho_Chi_Minh" }),
    { kind: "resource", id: "plan", type: "prompt", name: NAME, owner: "ana" },
  ],
});
after(() => server.stop());

const save = (who, version, allow, deny) =>
  server.api(who, "PUT", "/v1/visibility/resources/plan", {
    version,
    level: "restricted",
    allow,
    deny,
  });
await save("ana", 1, [{ department: "sales" }], [{ group: "contractors" }]);
await save("dee", 2, [{ department: "sales" }, { person: "dee" }], []);
await server.load([{ kind: "person", id: "bo", groups: ["contractors"] }]);

const rows = (page) => page.locator(".trail > li");
const counted = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();

test("a reviewer filters the trail, opens an entry and exports what is shown", async () => {
  const page = await server.signIn("dee");
  await page.goto("/review/audit");
  await page.getByText("Groups added: Contractors").waitFor();
  await checkScreen(page);

  await page.getByRole("link", { name: NAME }).first().click();
  await counted(page, "3 entries");
  await page.getByLabel("Kind of entry").selectOption("flagged");
  await counted(page, "1 entry");
  assert.match(
    await rows(page).innerText(),
    /Changed their own access.*Shared with Dee.*No longer hidden from Contractors/s,
  );
  await rows(page).locator("summary").click();
  assert.match(await rows(page).locator("dl").innerText(), /sharing\.changed.*"version": 3/s);
  await checkScreen(page);

  await page.getByLabel("Kind of entry").selectOption("sharing");
  await counted(page, "2 entries");
  await pick(page, "Done by", "Ana");
  await counted(page, "1 entry");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\r\n");
  assert.equal(lines.length, 2);
  assert.ok(lines[1].includes(`"Ana"`) && lines[1].includes(`"'${NAME}"`), lines[1]);

  await page.getByLabel("To", { exact: true }).fill("2020-01-01");
  await page.getByText("Nothing matches").waitFor();
  await checkScreen(page);
});

test("a reviewer finds entries by typing a name", async () => {
  const page = await server.signIn("dee");
  await page.goto("/review/audit");
  await page.getByRole("searchbox", { name: "Resource or person" }).fill("plan");
  await counted(page, "3 entries");
  assert.match(await page.getByRole("link", { name: "Export CSV" }).getAttribute("href"), /q=plan/);
  await checkScreen(page);
});

test("days are the reviewer's own, and the page speaks their language on a phone", async () => {
  const { items } = await server.api("linh", "GET", "/v1/audit?resource=plan");
  const day = new Date(items[0].at).toLocaleDateString("sv", { timeZone: "Asia/Ho_Chi_Minh" });
  const page = await server.signIn("linh", { size: "phone", theme: "dark" });
  await page.goto(`/review/audit?from=${day}&to=${day}`);
  await page.getByText("Đã đổi cách chia sẻ").first().waitFor();
  const link = await page.getByRole("link", { name: "JSON Lines" }).getAttribute("href");
  assert.match(decodeURIComponent(link), /since=\S{10}T17:00:00Z&until=\S{10}T17:00:00Z/);
  await checkScreen(page);
});

test("the owner reads the sharing history, and a mere reader gets neither it nor the trail", async () => {
  const page = await server.signIn("ana");
  await page.goto("/resources/plan");
  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("heading", { name: "Sharing history" }).waitFor();
  const [latest, shared, created, ...others] = await rows(page).allInnerTexts();
  assert.match(latest, /Sharing changed\s+Dee.*No longer hidden from Contractors/s);
  assert.match(shared, /Restricted\s+Shared with Sales\s+Hidden from Contractors/);
  assert.match(created, /Resource created.*Owned by Ana\s+Only the owner/s);
  assert.deepEqual(others, []);
  await checkScreen(page);

  const reader = await server.signIn("bo");
  for (const path of ["/resources/plan/history", "/review/audit"]) {
    assert.equal((await reader.goto(path)).status(), 403);
  }
});
