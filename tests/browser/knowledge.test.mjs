import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { button, checkScreen, startServer, toast } from "./harness/index.mjs";

const LIBRARY = "https://acme.example/Docs";

// Just enough of Microsoft for the screen. The sync itself is tested in crates/viewshed/tests.
const microsoft = createServer((request, response) => {
  const file = (name) => ({ id: name, name, file: {}, parentReference: { id: "root" } });
  const answers = {
    token: { access_token: "token", expires_in: 3599 },
    "acme.example": { id: "site" },
    drives: { value: [{ id: "drive", webUrl: LIBRARY }] },
    root: { id: "root" },
    delta: {
      value: [{ id: "root" }, file("Parking.txt"), file("Tour.mp4")],
      "@odata.deltaLink": `http://${request.headers.host}${request.url}`,
    },
    permissions: { value: [{ id: "1", roles: ["read"], grantedToV2: { siteGroup: { id: "4" } } }] },
    content: "Parking is free",
  };
  response.end(JSON.stringify(answers[request.url.split("/").at(-1)]));
}).listen(0, "127.0.0.1");
await once(microsoft, "listening");
const host = `127.0.0.1:${microsoft.address().port}`;

const person = (id, locale) => ({
  kind: "person",
  id,
  name: id,
  email: `${id}@example.com`,
  locale,
});
const base = (id) => ({
  kind: "resource",
  id,
  type: "knowledge_base",
  name: `Base ${id}`,
  owner: "ana",
  allow: [{ person: "bo" }],
});
const server = await startServer({
  records: [person("ana", "en"), person("bo", "vi"), base("guides"), base("synced")],
  args: [
    `--allow-egress=${host}`,
    `--microsoft-login-url=http://${host}`,
    `--microsoft-graph-url=http://${host}`,
  ],
});
after(async () => {
  await server.stop();
  microsoft.close();
});

const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("files are uploaded, found in three languages, opened, and taken back by a deny", async () => {
  const ana = await server.signIn("ana");
  await ana.goto("/resources/guides");
  await ana
    .locator("input[type=file]")
    .setInputFiles([
      file("Guide.md", "# Travel\nTravelling `<img src=x>` by train\n# Việt\nHợp đồng lao động"),
      file("假期.txt", "员工每年可以申请休假"),
      file("Blank.txt", " "),
    ]);
  await ana.getByRole("link", { name: "假期.txt" }).waitFor();
  const outcomes = await ana.locator("#uploads small").allInnerTexts();
  assert.deepEqual(outcomes.slice(1), ["Added, as 2 passages", "Added, as 1 passage"]);
  assert.match(outcomes[0], /holds no text/);
  await checkScreen(ana);

  const bo = await server.signIn("bo", { size: "phone", theme: "dark" });
  await bo.goto("/resources/guides");
  assert.equal(await bo.locator("input[type=file]").count(), 0);
  await bo.goto("/knowledge");
  await checkScreen(bo);
  for (const [query, word] of [
    ["休假", "休假"],
    ["dong", "đồng"],
    ["train", "train"],
  ]) {
    await bo.getByRole("searchbox").fill(query);
    await bo.locator("mark", { hasText: word }).waitFor();
  }
  await checkScreen(bo);
  await bo.getByRole("link", { name: "Guide.md" }).click();
  assert.match(await bo.locator("#cited").innerText(), /Travelling <img src=x> by train/);
  assert.equal(await bo.locator(".passage").count(), 2);
  await checkScreen(bo);

  await server.load([{ kind: "resource", id: "guides", deny: [{ person: "bo" }] }]);
  const hidden = await bo.request.get(bo.url());
  const missing = await bo.request.get("/passages/none?q=train");
  assert.equal(hidden.status(), 404);
  assert.equal(await hidden.text(), await missing.text());
  await bo.goto("/knowledge?q=train");
  await bo.locator(".empty").waitFor();
});

test("dropping a name that is there already asks before replacing it", async () => {
  await server.api("ana", "POST", "/v1/knowledge/guides/documents?name=a.txt", Buffer.from("old"));
  const ana = await server.signIn("ana");
  await ana.goto("/resources/guides");
  const dataTransfer = await ana.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["fresh"], "a.txt"));
    transfer.items.add(new File(["picture"], "b.exe"));
    return transfer;
  });
  await ana.locator(".drop-zone").dispatchEvent("drop", { dataTransfer });
  await button(ana, "Replace").click();
  await ana.getByText("Files ending in .exe are not read").waitFor();
  await ana.getByRole("link", { name: "a.txt" }).click();
  assert.equal(await ana.locator(".passage").innerText(), "fresh");
});

test("a large base is asked only about the name that is uploaded", async () => {
  await server.load([base("large")]);
  const path = "/v1/knowledge/large/documents";
  await server.api("ana", "POST", `${path}?name=Báo cáo.txt`, Buffer.from("old"));
  const ana = await server.signIn("ana");
  await ana.goto("/resources/large");
  await ana.route(`**${path}?limit=1`, (route) => route.fulfill({ json: { total: 100_000 } }));
  const asked = ana.waitForRequest((request) => request.url().includes("limit=200"));
  await ana.locator(".drop-zone input").setInputFiles(file("Báo cáo.txt", "fresh"));
  assert.equal(new URL((await asked).url()).searchParams.get("q"), "Báo cáo.txt");
  await button(ana, "Replace").waitFor();
});

test("a wide table is drawn as a table, under its context, and fits a phone", async () => {
  const columns = Array.from({ length: 12 }, (_, number) => `Quarter${number}`);
  const rows = [
    ["Depot", ...columns],
    ["-", ...columns.map(() => "-")],
    ["Dunes", "", "9"],
  ];
  const text = `# Fleet\n## Vans\n${rows.map((cells) => `|${cells.join("|")}|`).join("\n")}`;
  await server.api("ana", "POST", "/v1/knowledge/guides/documents?name=f.md", Buffer.from(text));
  const ana = await server.signIn("ana", { size: "phone" });
  await ana.goto("/knowledge?q=dunes");
  await ana.getByRole("link", { name: "f.md" }).click();
  await ana.getByText("Fleet › Vans").waitFor();
  assert.equal(await ana.locator("#cited th").nth(2).innerText(), "Quarter1");
  assert.equal(await ana.locator("#cited td").nth(2).innerText(), "9");
  await checkScreen(ana);
});

test("a source is attached, shows each file's outcome, and is removed", async () => {
  const ana = await server.signIn("ana");
  await ana.goto("/resources/synced?view=sources");
  await button(ana, "Attach SharePoint").click();
  await ana.getByText("can read every synced file").waitFor();
  await ana.getByLabel("Library or folder").fill(LIBRARY);
  for (const label of ["Directory (tenant) ID", "Application (client) ID", "Client secret"]) {
    await ana.getByLabel(label).fill("acme");
  }
  await checkScreen(ana);
  await button(ana, "Attach").click();
  await ana.getByText("Synced", { exact: true }).waitFor();
  await ana.getByRole("link", { name: "Show files" }).click();
  await ana.getByText("Other format").waitFor();
  await ana.getByText("1 of 2 files searchable").waitFor();
  await checkScreen(ana);

  await button(ana, "Remove").click();
  await button(ana.getByRole("dialog").or(ana.getByRole("alertdialog")), "Remove").click();
  await ana.getByText("No sources yet").waitFor();
});

test("a memory is added and forgotten", async () => {
  const ana = await server.signIn("ana");
  await ana.goto("/settings/memory");
  await button(ana, "Add a statement").click();
  await ana.getByRole("textbox", { name: "Statement" }).fill("I am vegan");
  await ana.getByLabel("Forget it on").fill("2099-01-02T12:00");
  await button(ana, "Add").click();
  await ana.getByText(/Until .*2099/).waitFor();
  await checkScreen(ana);

  await button(ana, "Forget").click();
  await button(ana.getByRole("dialog").or(ana.getByRole("alertdialog")), "Forget").click();
  await toast(ana, "Forgotten");
  assert.equal((await server.api("ana", "GET", "/v1/knowledge/me/statements")).total, 0);
});
