import assert from "node:assert/strict";
import { after, test } from "node:test";
import { checkScreen, pick, startServer, toast } from "./harness/index.mjs";

const server = await startServer({
  records: [
    { kind: "department", id: "sales", name: "Sales" },
    { kind: "group", id: "contractors", name: "Contractors" },
    { kind: "person", id: "ana", name: "Ana", email: "ana@example.com", department: "sales" },
    {
      kind: "person",
      id: "mai",
      name: "Mai",
      email: "m@example.com",
      locale: "vi",
      roles: ["admin"],
    },
  ],
});
after(() => server.stop());

const PEOPLE = `Staff list
Email;Name;Department;Groups;Desk
ana@example.com;Ana;Legal;Contractors;4
lan@example.com;<b>Trần Lan</b>;Sales;Night shift;5
`;

function choose(page, text) {
  const file = { name: "people.csv", mimeType: "text/csv", buffer: Buffer.from(text) };
  return page.locator("input[type=file]").setInputFiles(file);
}

const count = async (name) => (await server.api(server.admin, "GET", `/v1/people?q=${name}`)).total;

test("a spreadsheet is run dry, and saved only when asked", async () => {
  const page = await server.signIn(server.admin);
  await page.goto("/directory/import");
  await choose(page, PEOPLE);
  const save = page.getByRole("button", { name: "Import 2 people" });
  await save.waitFor();
  for (const text of ["joins Contractors, Legal · leaves Sales", "not used: Desk", "<b>Trần Lan"]) {
    await page.getByText(text).waitFor();
  }
  await checkScreen(page);

  await choose(page, `${PEOPLE}nobody;Nobody`);
  await page.getByRole("alert").getByText("row 5").waitFor();
  assert.equal(await save.count(), 0);
  assert.equal(await count("lan"), 0);

  await choose(page, PEOPLE);
  await save.click();
  await toast(page, "Imported");
  assert.equal(await count("lan"), 1);

  await page.goto("/directory/import");
  await choose(page, PEOPLE);
  await page.getByText("There is nothing to import").waitFor();
});

test("a dry run shows old values and every bad row, and asks before it lifts a deny", async () => {
  const temp = (id) => ({ kind: "person", id, name: id, email: `${id}@x.test`, groups: [id] });
  const hide = (group) => ({ kind: "resource", id: "plan", deny: [{ group }] });
  await server.load([
    ...["bo", "cy"].flatMap((id) => [{ kind: "group", id, name: `Agency ${id}` }, temp(id)]),
    { ...hide("bo"), type: "prompt", name: "Plan", org_wide: true },
  ]);
  const groupsOfBo = async () => (await server.api(server.admin, "GET", "/v1/people/bo")).groups;
  const page = await server.signIn(server.admin);
  await page.goto("/directory/import");
  await choose(page, "email,name\nnobody,A\nnew@x.test,\n");
  const faults = page.getByRole("alert").getByRole("listitem");
  await faults.getByText("row 3").waitFor();
  assert.equal(await faults.count(), 2);

  await choose(page, "email,name,groups\nbo@x.test,Bo Lind,\ncy@x.test,cy,\n");
  await page.getByText("name: bo → Bo Lind").waitFor();
  await page.getByText("Row 2: Bo Lind leaves Agency bo").waitFor();
  await checkScreen(page);
  const save = page.getByRole("button", { name: "Import 2 people" });
  const agree = page.getByLabel("Stop hiding it from them");
  await save.click();
  assert.equal(await agree.evaluate((box) => box.validity.valueMissing), true);

  await agree.check();
  await server.load([hide("cy")]);
  await save.click();
  await page.getByText("Row 3: cy leaves Agency cy").waitFor();
  assert.deepEqual(await groupsOfBo(), ["bo"]);

  await agree.check();
  await save.click();
  await toast(page, "Imported");
  assert.deepEqual(await groupsOfBo(), []);
});

test("an admin gets a SCIM key, maps a user type and sees the sync arrive", async () => {
  const page = await server.signIn(server.admin);
  await page.goto("/system/provisioning");
  await page.getByText("Nothing has arrived yet").waitFor();
  await checkScreen(page);
  const address = await page.locator("main .card .copyable pre").textContent();

  await page.getByRole("button", { name: "Map a user type" }).click();
  await page.getByLabel("Value of userType").fill("Agency/Temp");
  await pick(page, "Group", "Contractors");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("userType is “agency/temp”").waitFor();

  await page.getByRole("button", { name: "New SCIM key" }).click();
  await page.getByRole("button", { name: "Create" }).click();
  const key = await page.locator("dialog[open] .copyable pre").textContent();
  const response = await fetch(`${address}/Users`, {
    method: "POST",
    headers: { Authorization: `Bearer ${key}` },
    body: JSON.stringify({ userName: "tom@example.com", userType: "Agency/Temp" }),
  });
  const tom = await server.api(server.admin, "GET", `/v1/people/${(await response.json()).id}`);
  assert.deepEqual(tom.groups, ["contractors"]);

  await page.reload();
  await page.getByText("Last change").waitFor();
  await checkScreen(page);
  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await page.getByText("No user type is mapped").waitFor();
});

test("both screens work in Vietnamese on a dark phone, and not for a member", async () => {
  const page = await server.signIn("mai", { size: "phone", theme: "dark" });
  await page.goto("/system/provisioning");
  await page.getByRole("heading", { name: "Địa chỉ SCIM" }).waitFor();
  await checkScreen(page);
  await page.goto("/directory/import");
  await choose(page, "email,name\nbinh@example.com,Bình");
  await page.getByRole("button", { name: "Nhập 1 người" }).waitFor();
  await checkScreen(page);

  const member = await server.signIn("ana");
  for (const path of ["/directory/import", "/system/provisioning"]) {
    assert.equal((await member.request.get(path)).status(), 403);
  }
});
