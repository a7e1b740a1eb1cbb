import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY, prompt } from "./harness/company.mjs";
import { checkScreen, startServer, toast } from "./harness/index.mjs";

const server = await startServer();
after(() => server.stop());

test("a first admin is pointed to the checklist, until the organisation has begun", async () => {
  const admin = await server.signIn(server.admin);
  const pointer = admin.getByRole("link", { name: "Open the checklist" });
  await checkScreen(admin);
  await pointer.click();
  await admin.waitForURL("/system");
  await server.load([...COMPANY, prompt("first", { owner: server.admin })]);
  await admin.goto("/");
  assert.equal(await pointer.count(), 0);
});

test("when the last item of the last page goes, the page before it shows", async () => {
  const offered = { allow: [{ department: "sales" }] };
  const ids = Array.from({ length: 49 }, (_, index) => `offer${index}`);
  await server.load([...COMPANY, ...ids.map((id) => prompt(id, offered))]);
  const sal = await server.signIn("sal");
  await sal.goto("/?view=offered&page=2");
  await sal.getByRole("button", { name: /^Add offer/ }).click();
  await toast(sal, "Added to your shelf");
  assert.equal(await sal.locator(".resource-card").count(), 48);
  assert.equal(new URL(sal.url()).search, "?view=offered&page=1");

  const admin = await server.signIn(server.admin);
  for (const [list, last] of [
    ["/review/leavers?person=olive&", 2],
    ["/directory?", 1],
    ["/directory/roles?", 1],
  ]) {
    await admin.goto(`${list}page=9`);
    assert.equal(admin.url(), `${server.url}${list}page=${last}`);
  }
});

test("the Knowledge filter does not follow to a tab that cannot show it", async () => {
  await server.load([...COMPANY, prompt("mine", { owner: "sue" })]);
  const sue = await server.signIn("sue");
  await sue.goto("/?view=all&type=knowledge_base");
  await sue.getByRole("link", { name: "Shelf" }).click();
  await sue.waitForURL(/view=shelf/);
  assert.deepEqual(await sue.locator(".resource-card h2").allTextContents(), ["mine"]);
});
