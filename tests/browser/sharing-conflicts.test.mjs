// The sharing sheet when the person, a colleague or the network gets in its way.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY, prompt, savedSharing } from "./harness/company.mjs";
import { checkScreen, pick, startServer, toast } from "./harness/index.mjs";

const SALES = { department: "sales" };
const SUPPORT = { department: "support" };

const server = await startServer({ records: COMPANY });
after(() => server.stop());
const cleo = await server.signIn("cleo");

const button = (name, page = cleo) => page.getByRole("button", { name, exact: true });
const allow = (name) => pick(cleo, "Add to Can use it", name);
const deny = (name) => pick(cleo, "Add to Hidden from", name);
const address = (id) => `/v1/visibility/resources/${id}`;

async function openSheet(id, fields) {
  await server.load([prompt(id, { owner: "cleo", ...fields })]);
  await cleo.goto(`/resources/${id}/audience`);
  await button("Share").click();
  await cleo.getByRole("radio", { name: "Restricted" }).waitFor();
}

/** The same owner saves from another tab, once this one is ready to save. */
async function saveElsewhere(id, sharing) {
  await button("Save").click({ trial: true });
  await server.api("cleo", "PUT", address(id), { version: 1, allow: [], deny: [], ...sharing });
}

async function save() {
  await button("Save").click();
  await toast(cleo, "Sharing saved");
}

/** The next save reaches the server, and its answer is lost. */
function loseAnswer(id) {
  return cleo.route(`**${address(id)}`, (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
}

test("a name that was typed and not picked stops the save", async () => {
  await openSheet("typed");
  await allow("Sales");
  await cleo.getByRole("combobox", { name: "Add to Hidden from" }).fill("Contractors");
  await button("Save").click();
  await cleo.getByText("Choose a name from the list").waitFor();
  assert.equal((await savedSharing(server, "typed")).version, 1);
  await deny("Contractors");
  await save();
  assert.deepEqual((await savedSharing(server, "typed")).deny, ["contractors"]);
});

test("an added rule does not undo a colleague's Everyone unasked", async () => {
  await openSheet("level");
  await allow("Sales");
  await deny("Contractors");
  await saveElsewhere("level", { level: "everyone" });
  await button("Save").click();
  await cleo.getByText("cannot both be kept").waitFor();
  await button("Use mine Restricted: Sales").waitFor();
  assert.ok(await button("Save").isDisabled());
  await checkScreen(cleo);
  await button("Keep theirs Everyone").click();
  await save();
  assert.deepEqual(await savedSharing(server, "level"), {
    level: "everyone",
    version: 3,
    allow: [],
    deny: ["contractors"],
  });
});

test("Everyone does not drop a colleague's rule unasked", async () => {
  await openSheet("rule");
  await cleo.getByRole("radio", { name: "Everyone" }).check();
  await saveElsewhere("rule", { level: "restricted", allow: [SALES] });
  await button("Save").click();
  await button("Keep theirs Restricted: Sales").waitFor();
  await button("Use mine Everyone").click();
  await save();
  assert.equal((await savedSharing(server, "rule")).level, "everyone");
});

test("when both add one group, the push is asked about and the rest is merged", async () => {
  await openSheet("push");
  await allow("Sales");
  await allow("Interns");
  await saveElsewhere("push", {
    level: "restricted",
    allow: [{ ...SALES, pushed: false }, SUPPORT],
  });
  await button("Save").click();
  await cleo.getByText("What should hold for Sales?").waitFor();
  await button("Use mine On their shelf").click();
  await save();
  assert.deepEqual((await savedSharing(server, "push")).allow, ["interns", "sales", "support"]);
  const { items } = await server.api("sal", "GET", "/v1/library?q=push");
  assert.equal(items.length, 1, "it is on Sales' shelves");
});

test("a slow save cannot be discarded", async () => {
  await openSheet("slow");
  await allow("Sales");
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await cleo.route(`**${address("slow")}`, (route) => released.then(() => route.continue()));
  await button("Save").click();
  await cleo.locator("dialog").getByText("Cancel").click({ force: true });
  for (let presses = 0; presses < 3; presses++) await cleo.keyboard.press("Escape");
  assert.equal(await cleo.getByText("will stay as it was").count(), 0);
  release();
  await toast(cleo, "Sharing saved");
});

test("a save whose answer was lost is tried again, and is nobody else's change", async () => {
  await openSheet("lost");
  await allow("Sales");
  await loseAnswer("lost");
  await button("Save").click();
  await button("Try again").waitFor();
  await button("Close").click();
  const question = cleo.getByRole("dialog", { name: "Discard your changes?" });
  assert.doesNotMatch(await question.textContent(), /will stay as it was/);
  await question.getByText("Cancel").click();
  await button("Try again").click();
  await toast(cleo, "Sharing saved");
  assert.equal((await savedSharing(server, "lost")).version, 2);
});

test("edits made after a lost answer go on top of one's own save", async () => {
  await openSheet("more");
  await allow("Sales");
  await loseAnswer("more");
  await button("Save").click();
  await button("Try again").waitFor();
  await button("Remove Sales").click();
  await cleo.getByText("Your earlier save did arrive").waitFor();
  await allow("Support");
  await save();
  assert.deepEqual((await savedSharing(server, "more")).allow, ["support"]);
});

test("people who are listed in vain are marked, before and after an edit", async () => {
  await openSheet("vain", {
    allow: [{ person: "con" }, { person: "gus" }, { person: "sal" }],
    deny: [{ group: "contractors" }],
  });
  const row = (name) => cleo.locator("[data-effect=allow] li", { hasText: name });
  await row("Con Tractor").getByText("Blocked by “Hidden from”").waitFor();
  await row("Gus Gone").getByText("inactive account").waitFor();
  assert.equal(await cleo.locator(".blocked").count(), 2);
  assert.ok(await button("Save").isDisabled());
  await deny("Sales");
  await row("Sal Seller").getByText("Blocked by “Hidden from”").waitFor();
  await checkScreen(cleo);
});

test("both lists show in a window 900 px high", async () => {
  await cleo.setViewportSize({ width: 1280, height: 900 });
  const people = ["olive", "sal", "con", "sue", "rae", "gus"].map((person) => ({ person }));
  await openSheet("tall", { allow: [SALES, SUPPORT, ...people], deny: [{ group: "contractors" }] });
  await deny("Interns");
  await cleo.getByText("Interns has no members").waitFor();
  await cleo.locator(".sheet .dialog-body").evaluate((body) => body.scrollTo(0, 0));
  const { y: fold } = await cleo.locator(".sheet .dialog-footer").boundingBox();
  for (const effect of ["allow", "deny"]) {
    const { y, height } = await cleo.locator(`[data-effect=${effect}] li`).nth(1).boundingBox();
    assert.ok(y + height <= fold, effect);
  }
});

test("a reviewer who shares with themselves gets the reader's header", async () => {
  await server.load([prompt("reviewed")]);
  const rae = await server.signIn("rae");
  await rae.goto("/resources/reviewed/audience");
  await rae.getByText("its content is hidden from you").waitFor();
  await button("Share", rae).click();
  await pick(rae, "Add to Can use it", "Rae Reviewer");
  await button("Save", rae).click();
  await toast(rae, "Sharing saved");
  assert.equal(await rae.getByText("its content is hidden from you").count(), 0);
  assert.equal(await rae.getByRole("link", { name: "Overview" }).count(), 1);
});
