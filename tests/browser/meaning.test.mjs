import assert from "node:assert/strict";
import { test } from "node:test";
import { checkScreen, startServer } from "./harness/index.mjs";

const MODEL = process.env.VIEWSHED_TEST_MODEL;
const PATIENT = { timeout: 120_000 };
const records = [
  { kind: "person", id: "ana", name: "Ana", email: "ana@example.com" },
  { kind: "resource", id: "guides", type: "knowledge_base", name: "Guides", owner: "ana" },
];
const GUIDE = `# Parking
Spaces behind the building are free for staff.
# Reimbursement
Send receipts to Finance within 30 days to be repaid.
# Illness
Phone your manager before ten, and bring a doctor's note.`;

test("an uploaded file answers a question that has none of its words", {
  skip: !MODEL && "needs the embedding model, in VIEWSHED_TEST_MODEL",
}, async (t) => {
  const server = await startServer({ records, args: [`--embedding-model=${MODEL}`] });
  t.after(server.stop);
  const ana = await server.signIn("ana");
  await ana.goto("/resources/guides");
  const file = { name: "Guide.md", mimeType: "text/plain", buffer: Buffer.from(GUIDE) };
  await ana.locator("input[type=file]").setInputFiles(file);
  await ana.getByRole("link", { name: "Guide.md" }).waitFor();
  await ana.locator("[data-running]").waitFor({ state: "detached", ...PATIENT });

  for (const [question, answer] of [
    ["Where can I leave my car?", "Spaces behind"],
    ["Tôi bị ốm thì phải làm gì?", "Phone your manager"],
  ]) {
    await ana.getByRole("searchbox").first().fill(question);
    await ana.locator("#hit-1", { hasText: answer }).waitFor();
  }
  await ana.getByText("No passage has these words.").waitFor();
  await checkScreen(ana);

  const admin = await server.signIn(server.admin);
  await admin.goto("/system");
  assert.match(await admin.locator("#meaning").innerText(), /by words and meaning/);
});

test("System says why there is no model, on a phone and in Vietnamese", async (t) => {
  const server = await startServer({ args: [`--embedding-model=/${"nowhere".repeat(12)}`] });
  t.after(server.stop);
  await server.load([{ kind: "person", id: server.admin, locale: "vi" }]);
  const admin = await server.signIn(server.admin, { size: "phone" });
  await admin.goto("/system");
  assert.match(await admin.locator("#meaning").innerText(), /Không đọc được thư mục.*nowhere/s);
  await checkScreen(admin);
});
