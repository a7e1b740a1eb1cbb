import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY, prompt, savedSharing } from "./harness/company.mjs";
import { checkScreen, pick, startServer, toast } from "./harness/index.mjs";

const SALES = { department: "sales" };
const CONTRACTORS = { group: "contractors" };
const READ = /\/v1\/visibility\/resources\?/;

const server = await startServer({ records: COMPANY });
after(() => server.stop());
const olive = await server.signIn("olive");
const rae = await server.signIn("rae");

const saveButton = (page) => page.getByRole("button", { name: "Save", exact: true });
const level = (page, name) => page.getByRole("radio", { name, exact: true });
const allow = (page, name) => pick(page, "Add to Can use it", name);
const deny = (page, name) => pick(page, "Add to Hidden from", name);

async function openSheet(page, id) {
  await page.goto(`/resources/${id}/audience`);
  await page.getByRole("button", { name: "Share", exact: true }).click();
}

async function save(page) {
  await saveButton(page).click();
  await toast(page, "Sharing saved");
}

test("shared with Sales and hidden from Contractors, as each of them sees it", async () => {
  await server.load([prompt("quotes")]);
  await openSheet(olive, "quotes");
  assert.ok(await level(olive, "Restricted").isChecked(), "sharing starts at Restricted");
  await allow(olive, "Sales");
  await olive.getByText("2 people gain access").waitFor();
  await deny(olive, "Contractors");
  await olive.locator(".impact-line", { hasText: "1 person gains accessSal Seller" }).waitFor();
  await save(olive);
  await olive.locator("level-badge", { hasText: "Restricted" }).waitFor();
  assert.deepEqual(await olive.locator("tbody .name").allTextContents(), [
    "Olive Owner",
    "Sal Seller",
  ]);

  for (const [person, status, cards] of [
    ["sal", 200, 1],
    ["con", 404, 0],
  ]) {
    const page = await server.signIn(person);
    await page.goto("/?view=all");
    assert.equal(await page.getByRole("link", { name: "quotes" }).count(), cards);
    assert.equal((await page.goto("/resources/quotes")).status(), status);
    assert.equal(await page.locator("level-badge, [data-share]").count(), 0);
  }
});

test("until the sharing has been read there is no badge, and saving is refused", async () => {
  await server.load([prompt("held", { allow: [SALES], deny: [CONTRACTORS] })]);
  const page = await server.signIn("olive");
  const writes = [];
  page.on("request", (request) => request.method() === "PUT" && writes.push(request.url()));
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(READ, (route) => released.then(() => route.continue()));

  await openSheet(page, "held");
  await page.getByText("Still reading").waitFor();
  assert.equal(await page.locator(".badge").count(), 0);
  assert.equal(await page.getByRole("radio").count(), 0);
  assert.ok(await saveButton(page).isDisabled());
  await saveButton(page).click({ force: true });
  await checkScreen(page);

  release();
  await page.locator("dialog .badge", { hasText: "Restricted" }).waitFor();
  assert.deepEqual(writes, []);
  assert.deepEqual(await savedSharing(server, "held"), {
    level: "restricted",
    version: 1,
    allow: ["sales"],
    deny: ["contractors"],
  });
});

test("a failed read offers a retry", async () => {
  await server.load([prompt("flaky", { deny: [CONTRACTORS] })]);
  await olive.route(READ, (route) => route.abort());
  await openSheet(olive, "flaky");
  await olive.getByText("could not be read").waitFor();
  assert.equal(await olive.locator(".badge").count(), 0);
  assert.ok(await saveButton(olive).isDisabled());
  await olive.unroute(READ);
  await olive.getByRole("button", { name: "Try again" }).click();
  await olive.locator("dialog li", { hasText: "Contractors" }).waitFor();
});

test("two editors race, and nobody's deny is lost", async () => {
  await server.load([prompt("race", { allow: [SALES, { department: "support" }] })]);
  await openSheet(rae, "race");
  await openSheet(olive, "race");
  // The reviewer may drop denies, so the server alone would not stop her from losing Olive's.
  await deny(rae, "Sal Seller");
  await rae.getByRole("button", { name: "Remove Support" }).click();
  await rae.getByText("2 people lose access").waitFor();
  await deny(olive, "Contractors");
  await save(olive);

  await saveButton(rae).click();
  await rae.getByRole("alert").getByText("It is now hidden from Contractors").waitFor();
  assert.deepEqual(await rae.locator("[data-effect=deny] li .name").allTextContents(), [
    "Contractors",
    "Sal Seller",
  ]);
  await checkScreen(rae);
  await save(rae);
  assert.deepEqual(await savedSharing(server, "race"), {
    level: "restricted",
    version: 3,
    allow: ["sales"],
    deny: ["contractors", "sal"],
  });
});

test("what this person may not do is greyed out or locked, and says why", async () => {
  await server.load([
    prompt("limits", { allow: [SALES], deny: [CONTRACTORS] }),
    prompt("orphan", { owner: undefined, allow: [SALES], deny: [CONTRACTORS] }),
  ]);
  await openSheet(olive, "limits");
  assert.ok(await level(olive, "Everyone").isDisabled());
  await olive.getByText("Needs a role that may publish").waitFor();
  await olive.locator("li", { hasText: "Contractors" }).getByText("Locked").waitFor();
  assert.equal(await olive.getByRole("button", { name: "Remove Contractors" }).count(), 0);

  await openSheet(rae, "orphan");
  assert.ok(await level(rae, "Only you").isDisabled());
  await rae.getByText("It has no owner, so nobody could see it").waitFor();
  assert.equal(await rae.getByRole("button", { name: "Remove Contractors" }).count(), 1);
  await rae.getByRole("button", { name: "Remove Sales" }).click();
  await rae.getByRole("alert").getByText("give it an owner first").waitFor();
  assert.ok(await saveButton(rae).isDisabled());
});

test("denies survive every level, and Can use it belongs to Restricted alone", async () => {
  await server.load([prompt("levels", { org_wide: true, deny: [CONTRACTORS] })]);
  await openSheet(olive, "levels");
  assert.ok(await level(olive, "Everyone").isEnabled(), "leaving it on needs no capability");
  assert.ok(await olive.locator("[data-effect=allow]").isHidden());
  await level(olive, "Only you").check();
  await save(olive);
  assert.deepEqual(await savedSharing(server, "levels"), {
    level: "private",
    version: 2,
    allow: [],
    deny: ["contractors"],
  });
});

test("warnings come before the save, and leaving asks first", async () => {
  await server.load([prompt("warned")]);
  await openSheet(olive, "warned");
  await deny(olive, "Interns");
  await deny(olive, "Olive Owner");
  await olive.getByText("Interns has no members").waitFor();
  await olive.getByText("This hides it from you too").waitFor();
  await olive.getByRole("button", { name: "Close" }).click();
  await olive.getByRole("dialog", { name: "Discard your changes?" }).getByText("Cancel").click();
  await save(olive);
  assert.equal(new URL(olive.url()).pathname, "/library");
  assert.equal((await olive.goto("/resources/warned")).status(), 404);
});

test("a long list is folded, and saved whole", async () => {
  const ids = Array.from({ length: 60 }, (_, index) => `team${index}`);
  await server.load([
    ...ids.map((id) => ({ kind: "group", id, name: id })),
    prompt("long", { allow: ids.map((group) => ({ group })) }),
  ]);
  await openSheet(olive, "long");
  await allow(olive, "Sales");
  await olive.getByRole("button", { name: "Show all 61" }).waitFor();
  assert.equal(await olive.getByRole("button", { name: /^Remove / }).count(), 21);
  await save(olive);
  assert.deepEqual((await savedSharing(server, "long")).allow, [...ids, "sales"].sort());
});

test("the picker puts an exact name before the many that contain it", async () => {
  const regions = Array.from({ length: 30 }, (_, index) => ({
    kind: "group",
    id: `region${index}`,
    name: `Area ${index} Ops`,
  }));
  await server.load([...regions, { kind: "group", id: "ops", name: "Ops" }, prompt("exact")]);
  await openSheet(olive, "exact");
  await olive.getByRole("combobox", { name: "Add to Can use it" }).fill("ops");
  assert.equal(await olive.locator("[aria-selected=true] .name").textContent(), "Ops");
  assert.equal(await olive.getByRole("option").count(), 6);
});

test("the sheet works by keyboard alone", async () => {
  await server.load([prompt("keys")]);
  await olive.goto("/resources/keys");
  const { keyboard } = olive;
  const tabTo = async (target) => {
    for (let presses = 0; presses < 30; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await keyboard.press("Tab");
    }
    assert.fail(`Tab never reaches ${target}`);
  };
  const add = async (label, name) => {
    await tabTo(olive.getByRole("combobox", { name: label }));
    await keyboard.type(name);
    await olive.getByRole("option", { name, selected: true }).waitFor();
    await keyboard.press("Enter");
  };
  const share = olive.getByRole("button", { name: "Share", exact: true });
  await tabTo(share);
  await keyboard.press("Enter");
  await olive.locator("[name=level]:focus").waitFor();
  await keyboard.press("ArrowRight");
  assert.ok(await level(olive, "Only you").isChecked());
  await keyboard.press("ArrowLeft");
  await add("Add to Can use it", "Support");
  await add("Add to Can use it", "Sales");
  await tabTo(olive.getByRole("button", { name: "Remove Support" }));
  await keyboard.press("Enter");
  await add("Add to Hidden from", "Contractors");

  await keyboard.press("ArrowDown");
  await olive.getByRole("listbox").waitFor();
  await keyboard.press("Escape");
  assert.equal(await olive.getByRole("dialog").count(), 1, "Escape closes only the list");

  await olive.getByText("1 person gains access").waitFor();
  await tabTo(saveButton(olive));
  await keyboard.press("Enter");
  await toast(olive, "Sharing saved");
  assert.ok(await share.evaluate((element) => element === document.activeElement));
  assert.deepEqual(await savedSharing(server, "keys"), {
    level: "restricted",
    version: 2,
    allow: ["sales"],
    deny: ["contractors"],
  });
});
