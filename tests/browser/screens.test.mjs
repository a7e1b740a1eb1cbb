import assert from "node:assert/strict";
import { get } from "node:http";
import { after, test } from "node:test";
import { checkScreen, startDemo } from "./harness/index.mjs";
import { SCREENS, screenOpener } from "./harness/screens.mjs";

const REFUSED = { "spent-link": 401, forbidden: 403, missing: 404 };

const demo = await startDemo();
after(() => demo.stop());

test("the demo's visitor switches person, and the library differs", async () => {
  const page = await demo.visit();
  await page.goto(JSON.parse(demo.log().match(/^\{"listening.*/m)).url);
  const seesQuotesAs = async (name) => {
    await page.getByRole("button", { name: "Switch person" }).click();
    await page.getByRole("link", { name }).click();
    await page.getByRole("button", { name }).waitFor();
    await page.locator("#message").waitFor();
    await page.goto("/library");
    return page.getByRole("link", { name: "Quote Builder" }).isVisible();
  };
  assert.equal(await seesQuotesAs("Trần Mỹ Linh"), true);
  assert.equal(await seesQuotesAs("Tom Becker"), false);
});

test("the demo signs nobody in under another site's name", async () => {
  const options = { headers: { Host: "other.example" } };
  const response = await new Promise((resolve) =>
    get(`${demo.url}/demo/people/alex`, options, resolve),
  );
  response.resume();
  assert.deepEqual([response.statusCode, response.headers["set-cookie"]], [404, undefined]);
});

// Two passes cover each language, size and theme once.
for (const look of [
  { language: "en", size: "desktop", theme: "light" },
  { language: "vi", size: "phone", theme: "dark" },
]) {
  const open = screenOpener(demo, look);
  for (const screen of SCREENS) {
    test(`${screen.name} passes axe: ${Object.values(look).join(", ")}`, async () => {
      const { page, status } = await open(screen);
      assert.equal(status, REFUSED[screen.name] ?? 200);
      await checkScreen(page);
    });
  }
}
