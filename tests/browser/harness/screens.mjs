// Every screen of the demo: its name, who opens it, its path, and what they do there first.

import { pick } from "./browser.mjs";

const press = (selector) => (page) => page.locator(selector).first().click();
const answered = (page) => page.locator("[data-state=answered]").waitFor();

async function editSharing(page) {
  await page.locator("#share").click();
  await page.locator("[data-effect=allow] [role=combobox]").fill("Customer");
  await page.locator(".picker-list [role=option]", { hasText: "Customer Support" }).click();
  await page.locator(".impact-line").waitFor();
}

async function openPicker(page) {
  await page.locator("#share").click();
  await page.locator("[data-effect=allow] [role=combobox]").click();
  await page.locator(".picker-list [role=option]").first().waitFor();
}

async function fillPrompt(page) {
  await page.getByLabel("company").fill("Harbour Foods");
  await page.getByLabel("industry").fill("chilled distribution");
}

async function chooseLeaver(page) {
  await pick(
    page,
    await page.locator("[role=search] name-picker").getAttribute("label"),
    "Diego Alvarez",
  );
  await page.getByRole("link", { name: "Renewal Coach" }).waitFor();
}

async function askTheHandbook(page) {
  await page.locator("#message").fill("How many days of annual leave do I get?");
  await page.locator("#composer .primary").click();
  const consent = page.locator("#consent-now .primary");
  await consent.or(page.locator("#thread")).waitFor();
  if (await consent.isVisible()) await consent.click();
  await page.locator(".citation").first().waitFor();
}

async function previewStandingDeny(page) {
  for (const [field, name] of Object.entries({ owners: "Sales", deny: "Contractors" })) {
    await pick(page, await page.locator(`name-picker[name=${field}]`).getAttribute("label"), name);
  }
  await page.locator("#new-standing .primary").click();
  await page.locator("dialog[open] details").first().waitFor();
}

async function showEnd(page) {
  await page.locator("#share").click();
  await page.locator(".rule-end:not([hidden])").waitFor();
}

async function openReceipts(page) {
  await page.locator(".rows a.name").first().click();
  await page.locator("#recall").waitFor();
}

export const SCREENS = [
  ["sign-in", null, "/sign-in"],
  ["spent-link", null, "/sign-in/link?token=spent"],
  ["link-asked", null, "/sign-in/mail"],
  ["lesson", null, "/playground", answered],

  ["library", "maya", "/library", (page) => page.locator("level-badge .badge").first().waitFor()],
  ["library-offered", "maya", "/library?view=offered"],
  ["library-news", "maya", "/library?view=news"],
  ["library-empty", "maya", "/library?view=removed"],
  ["library-new", "maya", "/library", press("[data-open=new]")],
  [
    "demo-switch",
    "maya",
    "/",
    (page) => page.locator("[data-open=demo-people]").dispatchEvent("click"),
  ],
  ["prompt", "maya", "/resources/discovery-call", fillPrompt],
  ["skill", "maya", "/resources/brand-voice"],
  ["artifact", "maya", "/resources/pipeline-review"],
  ["agent", "maya", "/resources/quote-builder"],
  ["knowledge-base", "maya", "/resources/price-list"],
  ["outlets", "maya", "/resources/price-list/outlets"],
  ["connected-app", "maya", "/resources/customer-records"],
  ["new-skill", "maya", "/new/skill"],
  ["new-app", "maya", "/new/connected_app"],
  ["edit-prompt", "maya", "/resources/discovery-call/edit"],
  ["versions", "maya", "/resources/brand-voice/versions"],
  ["edit-artifact", "maya", "/resources/pipeline-review/edit"],
  ["edit-agent", "maya", "/resources/quote-builder/edit"],
  ["confirm", "maya", "/resources/discovery-call/edit", press("[data-api^=DELETE]")],
  ["sharing", "maya", "/resources/quote-builder", editSharing],
  ["audience", "maya", "/resources/quote-builder/audience"],
  ["playground", "maya", "/resources/quote-builder/playground?person=tom", answered],
  ["history", "maya", "/resources/quote-builder/history"],
  ["missing", "maya", "/resources/salary-bands"],
  ["forbidden", "maya", "/directory"],
  ["chat", "maya", "/chat"],
  ["chat-agents", "maya", "/chat/agents"],
  ["chat-switch", "maya", "/chat", press(".chat-agent")],
  ["chat-answer", "linh", "/chat", askTheHandbook],
  ["knowledge", "maya", "/knowledge"],
  ["preferences", "maya", "/settings"],
  ["tokens", "maya", "/settings/tokens"],
  ["token-new", "maya", "/settings/tokens", press("[data-open=new-token]")],
  ["mcp", "maya", "/settings/mcp"],
  ["grants", "maya", "/settings/grants"],
  ["connections", "maya", "/settings/connections"],
  ["memory", "maya", "/settings/memory"],
  ["sharing-picker", "linh", "/resources/follow-up", openPicker],

  ["inventory", "priya", "/review"],
  ["by-person", "priya", "/review/person?person=tom"],
  ["past-search", "priya", "/review/past?q=re"],
  ["past-audience", "priya", "/review/past?resource=quote-builder"],
  ["past-person", "priya", "/review/past?person=tom"],
  ["standing-denies", "priya", "/review/standing"],
  ["standing-preview", "priya", "/review/standing", previewStandingDeny],
  ["sharing-ends", "priya", "/resources/budget/audience", showEnd],
  ["leavers", "priya", "/review/leavers", chooseLeaver],
  ["audit", "priya", "/review/audit"],
  ["documents-traced", "priya", "/resources/price-list/receipts"],
  ["receipts", "priya", "/resources/price-list/receipts", openReceipts],
  ["unseen", "priya", "/resources/salary-bands/audience"],

  ["people", "alex", "/directory"],
  ["person", "alex", "/directory/people/diego"],
  ["groups", "alex", "/directory/groups"],
  ["group", "alex", "/directory/groups/contractors"],
  ["departments", "alex", "/directory/departments"],
  ["department", "alex", "/directory/departments/finance"],
  ["roles", "alex", "/directory/roles"],
  ["role", "alex", "/directory/roles/curator"],
  ["import", "alex", "/directory/import"],
  ["checklist", "alex", "/system"],
  ["single-sign-on", "alex", "/system/sign-in"],
  ["invitations", "alex", "/system/invitations"],
  ["provisioning", "alex", "/system/provisioning"],
  ["keys", "alex", "/system/keys"],
  ["key-new", "alex", "/system/keys", press("[data-open=new-key]")],
  ["retention", "alex", "/system/retention?days=90"],
  ["models", "alex", "/system/models"],
  ["budgets", "alex", "/system/budgets"],
  ["budget-new", "alex", "/system/budgets", press("[data-open=new-budget]")],
  ["usage", "alex", "/usage"],
  ["own-usage", "maya", "/settings/usage"],
].map(([name, person, path, act]) => ({ name, person, path, act }));

/** Returns a function that opens a screen, reusing one page for each person. */
export function screenOpener(demo, { language = "en", ...options } = {}) {
  const pages = new Map();
  return async ({ person, path, act }) => {
    if (!pages.has(person)) {
      const settings = { locale: language, ...options };
      pages.set(
        person,
        await (person ? demo.signIn(person, { language, ...settings }) : demo.visit(settings)),
      );
    }
    const page = pages.get(person);
    const response = await page.goto(path);
    await act?.(page);
    return { page, status: response.status() };
  };
}
