// Run by scripts/screenshots.

import { screenshots } from "./browser.mjs";
import { SCREENS, screenOpener } from "./screens.mjs";
import { startDemo } from "./server.mjs";

const IN_THE_DOCS = {
  "chat-answer": "light",
  library: "light",
  sharing: "light",
  playground: "dark",
};
const [folder, pattern = ""] = process.argv.slice(2);

const demo = await startDemo();
try {
  if (folder) {
    for (const language of ["en", "vi"]) {
      const open = screenOpener(demo, { language });
      for (const screen of SCREENS.filter(({ name }) => name.match(pattern))) {
        await screenshots((await open(screen)).page, folder, `${screen.name}-${language}`);
      }
    }
  } else {
    for (const [name, theme] of Object.entries(IN_THE_DOCS)) {
      const open = screenOpener(demo, { theme, deviceScaleFactor: 1.5 });
      const { page } = await open(SCREENS.find((screen) => screen.name === name));
      await page.evaluate(() => document.activeElement.blur());
      await page.screenshot({
        path: `docs/images/${name.split("-")[0]}.png`,
        animations: "disabled",
      });
    }
  }
} finally {
  await demo.stop();
}
