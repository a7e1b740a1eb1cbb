import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY, prompt, savedSharing } from "./harness/company.mjs";
import { button, pick, startServer, toast } from "./harness/index.mjs";

const server = await startServer({ records: COMPANY });
after(() => server.stop());
const admin = await server.signIn(server.admin);
const rae = await server.signIn("rae");

const inDialog = (page, name) => button(page.getByRole("dialog"), name).click();
const stored = (path) => server.api(server.admin, "GET", `/v1${path}`);

test("each section opens only to its capability", async () => {
  const sal = await server.signIn("sal");
  const statuses = (page) =>
    Promise.all(
      ["/directory", "/directory/people/sal", "/review", "/review/inventory.csv", "/system"].map(
        async (path) => (await page.request.get(path)).status(),
      ),
    );
  assert.deepEqual(await statuses(sal), [403, 403, 403, 403, 403]);
  assert.deepEqual(await statuses(rae), [403, 403, 200, 200, 403]);
  assert.deepEqual(await statuses(admin), [200, 200, 200, 200, 200]);
  assert.equal(await sal.getByText("Administration").count(), 0);
});

test("an odd query gets a page, not an error", async () => {
  const queries = [
    "page=0",
    "page=4294967295",
    "page=x&type=y&view=z&level=w",
    "q=%00&person=%00",
    "q=%FF&person=nobody",
  ];
  for (const path of [
    "/",
    "/directory",
    "/directory/people/con",
    "/review",
    "/review/person",
    "/review/leavers",
    "/system/keys",
  ]) {
    for (const query of queries) {
      assert.equal((await admin.request.get(`${path}?${query}`)).status(), 200, `${path}?${query}`);
    }
  }
});

test("a person is added, given a group and a role, and suspended", async () => {
  await admin.goto("/directory");
  await button(admin, "Add a person").click();
  await admin.getByLabel("Name", { exact: true }).fill("New Comer");
  await admin.getByLabel("Email", { exact: true }).fill("new@example.com");
  await pick(admin, "Department", "Support");
  await inDialog(admin, "Add");
  await toast(admin, "Created");
  await pick(admin, "Add to a group", "Interns");
  await admin.getByRole("link", { name: "Interns" }).waitFor();
  await admin.getByLabel("Curator").check();
  await button(admin, "Save").click();
  await toast(admin, "Saved");
  await button(admin, "Suspend").click();
  await inDialog(admin, "Suspend");
  await button(admin, "Lift the suspension").waitFor();

  const [{ department, groups, roles, suspended }] = (await stored("/people?q=comer")).items;
  assert.deepEqual(
    [department, groups, roles, suspended],
    ["support", ["interns"], ["curator"], true],
  );
});

test("a department is made and filled, and a role is edited", async () => {
  await admin.goto("/directory/departments");
  await button(admin, "New department").click();
  await admin.getByLabel("Name").fill("Research");
  await inDialog(admin, "Create");
  await pick(admin, "Add a member", "Cleo Curator");
  await inDialog(admin, "Add");
  await admin.getByText("Department · 1 person").waitFor();

  await admin.goto("/directory/roles/curator");
  await admin.getByLabel("Prompt: Manage").uncheck();
  await admin.getByLabel("Read the audit trail").check();
  await button(admin, "Save").click();
  await toast(admin, "Saved");
  assert.deepEqual((await stored("/roles/curator")).capabilities, [
    "prompt.publish_org",
    "audit.read",
  ]);
});

test("a reviewer sees what one person sees, and why", async () => {
  await server.load([
    prompt("for-sales", { allow: [{ department: "sales" }] }),
    prompt("not-for-contractors", { org_wide: true, deny: [{ group: "contractors" }] }),
  ]);
  await rae.goto("/review/person");
  await pick(rae, "Pick a person", "Con Tractor");
  await rae.getByText("Con Tractor can see 1 resource").waitFor();
  assert.match(await rae.locator("tbody").innerText(), /for-sales.*Shared with Sales/s);
});

test("a selection of a leaver's resources is transferred, and keeps its denies", async () => {
  const left = { owner: "gus", deny: [{ group: "contractors" }] };
  await server.load([prompt("kept", left), prompt("handed-over", left)]);
  await rae.goto("/review/leavers");
  await pick(rae, "Who is leaving?", "Gus Gone");
  await rae.waitForURL("/review/leavers?person=gus");
  await rae.getByLabel("handed-over").check();
  await pick(rae, "New owner", "Sal Seller");
  await button(rae, "Transfer selected").click();
  await inDialog(rae, "Transfer selected");
  await toast(rae, "1 resource now belongs to Sal Seller");
  assert.deepEqual(await rae.locator("tbody .name").allTextContents(), ["kept"]);
  assert.equal((await server.api("sal", "GET", "/v1/resources/handed-over")).owner.id, "sal");
  assert.deepEqual((await savedSharing(server, "handed-over")).deny, ["contractors"]);
});

test("the export holds every match, and no formula", async () => {
  const ids = Array.from({ length: 450 }, (_, index) => `bulk-${index}`);
  await server.load(ids.map((id) => prompt(id, { type: "skill", name: `=1+${id}` })));
  await rae.goto("/review?type=skill");
  const address = await rae.getByRole("link", { name: "Export CSV" }).getAttribute("href");
  const [, ...lines] = (await (await rae.request.get(address)).text()).trim().split("\r\n");
  const expected = ids.map(
    (id) => `"${id}","skill","'=1+${id}","Olive Owner","olive","private","","",""`,
  );
  assert.deepEqual(lines.sort(), expected.sort());
});

test("an old list of members does not take someone out of the department they moved to", async () => {
  const mo = { kind: "person", id: "mo", name: "Mo Mover", email: "mo@example.com" };
  await server.load([{ ...mo, department: "sales" }]);
  const remove = async () => {
    await button(admin.getByRole("listitem").filter({ hasText: "Mo Mover" }), "Remove").click();
    await inDialog(admin, "Remove");
  };
  await admin.goto("/directory/departments/sales");
  await server.load([{ ...mo, department: "support" }]);
  await remove();
  await toast(admin, "Somebody else changed this");
  assert.equal((await stored("/people/mo")).department, "support");

  await admin.goto("/directory/departments/support");
  await remove();
  await admin.getByText("Mo Mover").waitFor({ state: "detached" });
  assert.equal((await stored("/people/mo")).department, null);
});
