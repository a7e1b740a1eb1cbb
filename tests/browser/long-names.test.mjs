import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startServer } from "./harness/index.mjs";

const LONG = "W".repeat(120);
const TYPES = ["agent", "skill", "prompt", "knowledge_base", "connected_app", "artifact"];
const named = (kind, id, fields) => ({ kind, id, name: LONG, ...fields });

const server = await startServer({
  records: [
    named("role", "r", { capabilities: [] }),
    named("department", "d"),
    named("group", "g", { roles: ["r"] }),
    named("group", "denied"),
    named("person", "p", {
      email: `${LONG}@example.com`,
      department: "d",
      groups: ["g"],
      roles: ["admin", "r"],
    }),
    named("person", "gone", { email: "gone@example.com", suspended: true }),
    ...TYPES.map((type) =>
      named("resource", type, {
        type,
        description: LONG,
        owner: "p",
        allow: [{ group: "g" }, { person: "gone" }],
        deny: [{ group: "denied" }],
      }),
    ),
    named("resource", "theirs", { type: "prompt", owner: "gone", allow: [{ group: "g" }] }),
  ],
});
after(() => server.stop());

test("a long unbroken name widens no page of a phone", async () => {
  await server.api("p", "PATCH", "/v1/resources/prompt", {
    content: { text: `{{${"w".repeat(60)}}}` },
  });
  await server.api("p", "PUT", `/v1/resources/artifact/file?name=${LONG}.txt`, Buffer.from(LONG));
  await server.api("p", "POST", "/v1/knowledge/knowledge_base/statements", { text: LONG });
  await server.api("p", "POST", "/v1/keys", { name: LONG, scopes: ["scim"] });
  const page = await server.signIn("p", { size: "phone" });
  const tabs = ["audience", "playground", "playground?person=gone", "history"];
  const paths = [
    ...["/", "/?view=all", "/chat", "/knowledge", `/knowledge?q=${LONG}`, "/settings"],
    "/resources/knowledge_base/outlets",
    ...TYPES.flatMap((type) => [`/resources/${type}`, `/resources/${type}/edit`]),
    ...tabs.map((tab) => `/resources/prompt/${tab}`),
    ...["/resources/theirs", "/resources/theirs/playground"],
    "/resources/knowledge_base?view=statements",
    ...["", "/person?person=p", "/person?person=gone", "/leavers", "/audit"].map(
      (tab) => `/review${tab}`,
    ),
    ...[
      "",
      "/people/p",
      "/groups",
      "/groups/g",
      "/departments",
      "/departments/d",
      "/roles",
      "/roles/r",
    ].map((tab) => `/directory${tab}`),
    "/system/keys",
  ];
  const wide = [];
  for (const path of paths) {
    assert.equal((await page.goto(path)).status(), 200, path);
    if (path.includes("playground")) await page.locator("[data-state=answered]").waitFor();
    const over = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    if (over > 0) wide.push(`${path} by ${over}px`);
  }
  await page.goto("/resources/prompt");
  await page.locator("#share").click();
  await page.locator(".blocked").waitFor();
  const spill = await page
    .locator(".sheet .dialog-body")
    .evaluate((body) => body.scrollWidth - body.clientWidth);
  if (spill > 0) wide.push(`the sharing sheet by ${spill}px`);
  assert.deepEqual(wide, []);
});
