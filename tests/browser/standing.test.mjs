import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY, prompt, savedSharing } from "./harness/company.mjs";
import { button, checkScreen, pick, startServer, toast } from "./harness/index.mjs";

const SALES = { department: "sales" };
const ADA = { kind: "person", id: "ada", name: "Ada", email: "ada@example.com", roles: ["admin"] };
const IN_HANOI = { timezoneId: "Asia/Ho_Chi_Minh" };

const server = await startServer({ records: [...COMPANY, ADA] });
after(() => server.stop());

async function openSheet(page, id) {
  await page.goto(`/resources/${id}/audience`);
  await button(page, "Share").click();
}

async function save(page) {
  await page.locator(".sheet .primary[aria-disabled=false]").click();
  await toast(page, "Sharing saved");
}

async function firstAllow(id) {
  const { items } = await server.api("rae", "GET", `/v1/visibility/resources?ids=${id}`);
  return items[0].allow[0];
}

test("a standing deny is previewed, and an owner sees its rule before the save", async () => {
  await server.load([
    prompt("replies", { owner: "sue", allow: [SALES] }),
    prompt("macros", { owner: "sue" }),
  ]);
  const rae = await server.signIn("rae");
  await rae.goto("/review/standing");
  await pick(rae, "What is owned by people in", "Support");
  await pick(rae, "Is hidden from", "Contractors");
  await button(rae, "Preview").click();
  const dialog = rae.getByRole("dialog", { name: "Nothing of Support reaches Contractors" });
  await dialog.getByText("Con Tractor").waitFor();
  await dialog.getByText("replies").waitFor();
  await checkScreen(rae);
  assert.deepEqual((await savedSharing(server, "replies")).deny, []);
  await button(rae, "Create standing deny").click();
  await toast(rae, "The standing deny is in force");
  await rae.locator("#standing").getByText("Nothing of Support reaches Contractors").waitFor();
  assert.deepEqual((await savedSharing(server, "replies")).deny, ["contractors"]);

  const sue = await server.signIn("sue");
  await openSheet(sue, "macros");
  const row = sue.locator("[data-effect=deny] li", { hasText: "Contractors" });
  assert.match(await row.textContent(), /Standing deny on what Support shares.*Locked/);
  await pick(sue, "Add to Can use it", "Sales");
  await sue.locator(".impact-line", { hasText: "1 person gains accessSal Seller" }).waitFor();
  await checkScreen(sue);
  await save(sue);
  assert.deepEqual((await savedSharing(server, "macros")).deny, ["contractors"]);

  await openSheet(rae, "macros");
  await button(rae, "Remove Contractors").click();
  await save(rae);
  await rae.goto("/review/standing");
  await rae.getByText("Dropped by a reviewer from 1").waitFor();
  await rae.goto("/review/audit?topic=sharing");
  await rae.getByText("Nothing of Support reaches Contractors · All types").waitFor();
});

test("an allow's last day is read in the page's zone, kept, and taken away", async () => {
  await server.load([prompt("brief", { allow: [SALES] })]);
  const olive = await server.signIn("olive", IN_HANOI);
  await openSheet(olive, "brief");
  await button(olive, "End date for Sales").click();
  await olive.getByLabel("Last day for Sales").fill("2047-03-31");
  await checkScreen(olive);
  await save(olive);
  assert.equal((await firstAllow("brief")).until, "2047-03-31T17:00:00Z");

  await openSheet(olive, "brief");
  assert.equal(await olive.getByLabel("Last day for Sales").inputValue(), "2047-03-31");
  await pick(olive, "Add to Can use it", "Support");
  await olive.getByText("1 person gains access").waitFor();
  await server.load([prompt("brief", { allow: [{ ...SALES, until: "2048-01-01T00:00:00Z" }] })]);
  await button(olive, "Save").click();
  await olive.getByText("The end date for Sales changed").waitFor();
  await save(olive);
  assert.equal((await firstAllow("brief")).until, "2048-01-01T00:00:00Z");

  await openSheet(olive, "brief");
  await button(olive, "End date for Sales").click();
  await save(olive);
  assert.equal((await firstAllow("brief")).until, undefined);
  await olive.goto("/resources/brief/history");
  await olive.getByText("Access for Sales ends 1 Apr 2047, 00:00 UTC+7").waitFor();
  await olive.getByText("Access for Sales no longer ends").waitFor();
});

test("a person's last day is set and cleared on their page", async () => {
  const ada = await server.signIn("ada", IN_HANOI);
  const endOfSal = async () => (await server.api("ada", "GET", "/v1/people/sal")).ends_at;
  for (const [day, end] of [
    ["2047-03-31", "2047-03-31T17:00:00Z"],
    ["", null],
  ]) {
    await ada.goto("/directory/people/sal");
    await ada.getByLabel("Last day (optional)").fill(day);
    await button(ada, "Save").click();
    await toast(ada, "Saved");
    assert.equal(await endOfSal(), end);
    assert.equal(await ada.getByText("Last day 31 Mar 2047").count(), end ? 1 : 0);
  }
  await checkScreen(ada);
});
