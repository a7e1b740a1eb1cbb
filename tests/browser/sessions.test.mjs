import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY } from "./harness/company.mjs";
import { button, checkScreen, pick, startServer, toast } from "./harness/index.mjs";

const server = await startServer({ records: COMPANY });
after(() => server.stop());

const pathOf = (page) => new URL(page.url()).pathname;

test("opening a link does not spend it; its button does, once", async () => {
  const link = await server.signInLink("sal");
  assert.equal((await fetch(link)).status, 200, "as a mail scanner would");
  const page = await server.visit();
  await page.goto(link);
  await checkScreen(page);
  await button(page, "Sign in").click();
  await page.getByRole("heading", { name: "Library" }).waitFor();
  const cookie = (await page.context().cookies()).find(({ name }) => name.includes("session"));
  assert.deepEqual([cookie.httpOnly, cookie.sameSite], [true, "Lax"]);

  const second = await server.visit();
  await second.goto(link);
  await second.getByText("This link no longer works").waitFor();
});

test("a double click on a slow link signs in", async () => {
  const link = await server.signInLink("sal");
  const page = await server.visit();
  await page.goto(link);
  // The first press reaches the server, and its answer never reaches the browser.
  await page.route(
    "**/sign-in/link",
    async (route) => {
      const body = route.request().postData();
      const headers = { "content-type": "application/x-www-form-urlencoded" };
      await fetch(route.request().url(), { method: "POST", body, headers, redirect: "manual" });
      await route.abort("aborted");
    },
    { times: 1 },
  );
  const lost = page.waitForEvent("requestfailed");
  await button(page, "Sign in").click({ noWaitAfter: true });
  await lost;
  await button(page, "Sign in").click();
  await page.getByRole("heading", { name: "Library" }).waitFor();
});

test("signing out ends the session on the server", async () => {
  const page = await server.signIn("sal", { size: "phone" });
  const cookies = await page.context().cookies();
  await button(page, "Menu").click();
  await page.getByRole("button", { name: "Sal Seller" }).click();
  await checkScreen(page);
  await button(page, "Sign out").click();
  await page.waitForURL("/sign-in");
  await checkScreen(page);
  await page.context().addCookies(cookies);
  await page.goto("/settings");
  assert.equal(pathOf(page), "/sign-in");
});

test("only someone who has never signed in can be invited", async () => {
  const admin = await server.signIn(server.admin);
  await admin.goto("/system");
  const invite = async () => {
    await pick(admin, "Person", "Sue Support");
    await button(admin, "Make an invitation").click();
  };
  await invite();
  const sue = await server.visit();
  await sue.goto(await admin.locator("dialog pre").textContent());
  await button(sue, "Sign in").click();
  await sue.getByRole("button", { name: "Sue Support" }).waitFor();

  await button(admin, "Done").click();
  await invite();
  await admin.getByRole("alert").getByText("They have signed in before").waitFor();
});

test("the language is the person's, and the theme the browser's", async () => {
  const page = await server.signIn("olive");
  await page.goto("/settings");
  await page.getByRole("radio", { name: "Dark" }).check();
  await page.getByLabel("Language").selectOption("vi");
  await button(page, "Save").click();
  await toast(page, "Saved");
  await page.getByRole("heading", { name: "Cài đặt của tôi" }).waitFor();
  assert.equal(
    await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme),
    "dark",
  );
  const other = await server.signIn("olive");
  await other.getByRole("heading", { name: "Thư viện" }).waitFor();
});

test("a token is shown once, works, and stops when it is revoked", async () => {
  const page = await server.signIn("con");
  await page.goto("/settings/tokens");
  await button(page, "New token").click();
  await page.getByLabel("Name").fill("Laptop");
  await button(page, "Create").click();
  const token = await page.locator("dialog pre").textContent();
  await checkScreen(page);
  await button(page, "Done").click();
  await page.getByText("Laptop", { exact: true }).waitFor();
  assert.ok(!(await page.content()).includes(token));

  const status = async () =>
    (await fetch(`${server.url}/v1/me`, { headers: { Authorization: `Bearer ${token}` } })).status;
  assert.equal(await status(), 200);
  await button(page, "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await toast(page, "Revoked");
  assert.equal(await status(), 401);
});

test("`serve` has no way to switch person", async () => {
  const page = await server.signIn("sal");
  assert.equal((await page.goto("/demo/people/rae")).status(), 404);
  assert.equal(await page.getByText("Switch person").count(), 0);
  assert.equal((await (await page.request.get("/v1/me")).json()).id, "sal");
});
