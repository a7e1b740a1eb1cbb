import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY, prompt } from "./harness/company.mjs";
import { checkScreen, pick, startServer, toast } from "./harness/index.mjs";

const server = await startServer({ records: COMPANY });
after(() => server.stop());
const rae = await server.signIn("rae");

const button = (name) => rae.getByRole("button", { name, exact: true });
const person = (id, name) => ({ kind: "person", id, name, email: `${id}@example.com` });

async function ownedBy(id) {
  return (await server.api("rae", "GET", `/v1/visibility/inventory?owner=${id}`)).total;
}

async function offerAll(leaver, heir) {
  await rae.goto(`/review/leavers?person=${leaver}`);
  await rae.getByLabel("Select all on this page").check();
  await pick(rae, "New owner", heir);
  await button("Transfer selected").click();
}

test("a deny whose target was deleted is marked wherever it is named", async () => {
  const live = ["sal", "sue", "con"].map((person) => ({ person }));
  await server.load([
    { kind: "group", id: "temps", name: "Temps" },
    person("tim", "Tim Temp"),
    prompt("marked", { org_wide: true, deny: [...live, { group: "temps" }, { person: "tim" }] }),
  ]);
  await server.load([
    { kind: "group", id: "temps", deleted: true },
    { kind: "person", id: "tim", deleted: true },
    { kind: "group", id: "namesake", name: "Temps" },
  ]);
  await rae.goto("/review?q=marked");
  const summary = await rae.locator(".sharing-summary small").textContent();
  assert.match(summary, /Temps \(deleted group\), Tim Temp \(removed person\), Sal Seller/);
  const csv = await (await rae.request.get("/review/inventory.csv?q=marked")).text();
  assert.match(csv, /; person: Con Tractor; deleted group: Temps; deleted person: Tim Temp"/);
  await rae.goto("/resources/marked/playground");
  assert.equal(await rae.getByRole("switch", { name: "Temps (deleted group)" }).count(), 1);
});

test("a transfer says what the new owner could not open, and what an agent loses", async () => {
  await server.load([
    person("lea", "Lea Leaver"),
    prompt("barred", { owner: "lea", deny: [{ group: "contractors" }] }),
    prompt("helper", { owner: "lea", type: "agent" }),
  ]);
  await offerAll("lea", "Con Tractor");
  await rae.getByText("A rule hides “barred” from Con Tractor").waitFor();
  await rae.getByText("“helper” is an agent").waitFor();
  await checkScreen(rae);
  await button("Transfer the other one").click();
  await toast(rae, "1 resource now belongs to Con Tractor");
  assert.deepEqual(await rae.locator("tbody .name").allTextContents(), ["barred"]);

  await offerAll("lea", "Con Tractor");
  await button("Transfer anyway").waitFor();
  assert.equal(await rae.getByText("will be able to open").count(), 0);
  await button("Transfer anyway").click();
  await toast(rae, "1 resource now belongs to Con Tractor");
  assert.equal(await ownedBy("con"), 2);
});

test("nothing goes to someone inactive, to its own owner, or from a stale page", async () => {
  await server.load([person("lou", "Lou Leaver"), prompt("stays", { owner: "lou" })]);
  await offerAll("lou", "Gus Gone");
  await rae.getByText("Gus Gone is suspended or disabled").waitFor();
  await offerAll("lou", "Lou Leaver");
  await rae.getByText("belongs to Lou Leaver already").waitFor();
  assert.equal(await ownedBy("lou"), 1);

  await server.api("rae", "PUT", "/v1/visibility/resources/stays/owner", { person: "cleo" });
  await pick(rae, "New owner", "Sal Seller");
  await button("Transfer selected").click();
  await rae.getByText("handed on meanwhile").waitFor();
  assert.equal(await ownedBy("cleo"), 1);
});

test("every page of a leaver's resources goes at once", async () => {
  const many = Array.from({ length: 230 }, (_, index) => prompt(`many${index}`, { owner: "lee" }));
  await server.load([person("lee", "Lee Leaver"), ...many]);
  await rae.goto("/review/leavers?person=lee");
  await rae.getByLabel("Select all 230, on every page").check();
  await pick(rae, "New owner", "Sue Support");
  await rae.route(
    "**/many7/owner",
    (route) => route.fulfill({ status: 429, json: { code: "rate_limited" } }),
    { times: 1 },
  );
  await button("Transfer selected").click();
  await rae.getByRole("dialog").getByRole("button", { name: "Transfer selected" }).click();
  await rae.getByText("230 resources now belong to Sue Support").waitFor({ timeout: 120_000 });
  assert.deepEqual([await ownedBy("lee"), await ownedBy("sue")], [0, 230]);
});
