// One browser per test file, and the checks that every screen must pass. It is Chromium, unless
// VIEWSHED_BROWSER is `firefox`.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { chromium } from "playwright-core";

export const IS_FIREFOX = process.env.VIEWSHED_BROWSER === "firefox";
const SIZES = { desktop: { width: 1360, height: 860 }, phone: { width: 375, height: 780 } };
const faults = new WeakMap();
let launched;

function findProgram(...names) {
  const paths = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  return paths.find(existsSync);
}

async function launch() {
  if (!IS_FIREFOX) {
    const found = findProgram("chromium", "chromium-browser", "google-chrome");
    const args = ["--font-render-hinting=none"];
    return chromium.launch({ executablePath: process.env.CHROMIUM ?? found, args });
  }
  // An older Playwright, since the current one sends commands that Firefox ESR does not have.
  const { firefox } = await import("playwright-firefox-esr");
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? findProgram("firefox-esr", "firefox"),
    firefoxUserPrefs: { "ui.prefersReducedMotion": 1, "dom.events.testing.asyncClipboard": true },
  });
}

export async function closeBrowser() {
  await (await launched)?.close();
  launched = undefined;
}

/** A page in a fresh profile. `size` is "desktop" or "phone", `theme` "light" or "dark". */
export async function newPage(baseURL, { size = "desktop", theme = "light", ...options } = {}) {
  launched ??= launch();
  const context = await (await launched).newContext({
    baseURL,
    viewport: SIZES[size],
    colorScheme: theme,
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  // Firefox cannot be told which colours its system prefers.
  if (IS_FIREFOX)
    await context.addCookies([{ name: "viewshed_theme", value: theme, url: baseURL }]);
  // Lets a stylesheet or script be worked on without rebuilding the binary.
  if (process.env.LIVE_ASSETS) {
    await context.route(/\/assets\/\w+\/(css|js|images)\//, (route) => {
      const file = new URL(route.request().url()).pathname.split("/").slice(3);
      return route.fulfill({ path: join("crates/viewshed-portal/assets", ...file) });
    });
  }
  const page = await context.newPage();
  const seen = [];
  faults.set(page, seen);
  page.on("pageerror", (error) => seen.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) seen.push(message.text());
  });
  return page;
}

export async function restyle(page, { size, theme }) {
  if (size) await page.setViewportSize(SIZES[size]);
  if (theme) await page.emulateMedia({ colorScheme: theme });
}

/** No script error, no blocked load, no missing string, no sideways scroll, and nothing for axe. */
export async function checkScreen(page) {
  const where = page.url();
  assert.deepEqual(faults.get(page), [], where);
  assert.deepEqual((await page.content()).match(/⟦.*?⟧|\{\$[\w-]+\}/g), null, where);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${where} scrolls sideways by ${overflow}px`);
  // axe would take a control that is scrolled half under the top bar for a small one.
  const scrolled = await page.evaluate(() => scrollY);
  const scroll = (top) => page.evaluate((top) => scrollTo({ top, behavior: "instant" }), top);
  await scroll(0);
  // Legacy mode runs axe in the page itself. An artifact's frame is its author's, and runs no script.
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({
      iframes: false,
      resultTypes: ["violations"],
      rules: { "target-size": { enabled: true } },
    })
    .analyze();
  await scroll(scrolled);
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  assert.deepEqual(found, [], where);
}

/** Writes NAME-SIZE-THEME.png into `folder`, for both sizes and both themes. */
export async function screenshots(page, folder, name) {
  const fullPage = (await page.locator("dialog[open]").count()) === 0;
  for (const size of ["phone", "desktop"]) {
    for (const theme of ["dark", "light"]) {
      await restyle(page, { size, theme });
      await page.screenshot({
        path: join(folder, `${name}-${size}-${theme}.png`),
        fullPage,
        animations: "disabled",
      });
    }
  }
}

export const button = (root, name) => root.getByRole("button", { name, exact: true });

/** Types into the picker named `label`, and chooses the option that starts with `name`. */
export async function pick(page, label, name) {
  await page.getByRole("combobox", { name: label, exact: true }).fill(name);
  await page
    .getByRole("option")
    .filter({ has: page.getByText(name, { exact: true }) })
    .first()
    .click();
}

/** Waits until the page's confirmation says `text`. */
export function toast(page, text) {
  return page.locator("#toasts").getByText(text).waitFor();
}
