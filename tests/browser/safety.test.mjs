import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { COMPANY, prompt } from "./harness/company.mjs";
import { pick, startServer } from "./harness/index.mjs";

const MARKUP = `"'></textarea></title><img class=planted src=x onerror=alert(1)>`;
const TYPES = ["agent", "skill", "prompt", "knowledge_base", "connected_app", "artifact"];
const TABS = ["", "/edit", "/audience", "/playground", "/history"];

const server = await startServer({ records: COMPANY });

// Another site on this machine. Its port differs, so it is another origin that still gets the cookie.
const elsewhere = { page: "", requests: [] };
const otherSite = createServer((request, response) => {
  elsewhere.requests.push(request.url);
  response.setHeader("Content-Type", "text/html");
  response.end(elsewhere.page);
}).listen(0, "127.0.0.1");
await once(otherSite, "listening");
const otherUrl = `http://127.0.0.1:${otherSite.address().port}`;

after(async () => {
  await server.stop();
  otherSite.close();
});

test("a hidden resource's page is the missing page, byte for byte", async () => {
  const fields = { org_wide: true, deny: [{ group: "contractors" }] };
  await server.load(TYPES.map((type) => prompt(`hidden-${type}`, { type, ...fields })));
  const con = await server.signIn("con");
  const answer = async (page, path) => {
    const response = await page.request.get(path, { maxRedirects: 0 });
    const { date: _date, "x-request-id": _id, ...headers } = response.headers();
    return { status: response.status(), headers, body: await response.text() };
  };
  const missing = await answer(con, "/resources/never-made");
  assert.equal(missing.status, 404);
  assert.match(missing.body, /There is nothing here/);
  for (const type of TYPES) {
    for (const tab of TABS) {
      assert.deepEqual(await answer(con, `/resources/hidden-${type}${tab}`), missing, type + tab);
    }
  }

  await server.load([prompt("unread", { description: "A marker" })]);
  const rae = await server.signIn("rae");
  assert.deepEqual(
    await answer(rae, "/resources/unread"),
    await answer(rae, "/resources/never-made"),
  );
  for (const path of ["/resources/unread/audience", "/resources/unread/playground", "/review"]) {
    const { status, body } = await answer(rae, path);
    assert.deepEqual([status, body.includes("A marker")], [200, false], path);
  }
});

test("markup in every name and description stays text", async () => {
  const named = { id: "m", name: MARKUP };
  const rules = { allow: [{ department: "m" }, { group: "m" }], deny: [{ group: "m2" }] };
  await server.load([
    { kind: "role", ...named, capabilities: [] },
    { kind: "department", ...named },
    { kind: "group", ...named },
    { kind: "group", id: "m2", name: MARKUP },
    {
      kind: "person",
      ...named,
      email: "&lt'i@example.com",
      department: "m",
      groups: ["m"],
      roles: ["m", "admin"],
    },
    ...TYPES.map((type) =>
      prompt(`m-${type}`, { type, name: MARKUP, description: MARKUP, owner: "m", ...rules }),
    ),
  ]);
  await server.api("m", "PATCH", "/v1/resources/m-prompt", {
    content: { text: `${MARKUP} {{a}}` },
  });
  const skill = `---\nname: m\ndescription: m\n---\n${MARKUP}\n\n![](${otherUrl}/picture)`;
  await server.api("m", "PATCH", "/v1/resources/m-skill", { content: { text: skill } });
  await server.api(
    "m",
    "PUT",
    "/v1/resources/m-artifact/file?name=%3Ci%3E.md",
    Buffer.from(MARKUP),
  );
  await server.api("m", "POST", "/v1/keys", { name: MARKUP, scopes: ["scim"] });

  const page = await server.signIn("m");
  const staysText = async (where) => {
    assert.equal(await page.locator(".planted, i").count(), 0, where);
    assert.ok((await page.locator("main").textContent()).includes(MARKUP), where);
  };
  for (const path of [
    `/?view=all&q=${encodeURIComponent(MARKUP)}`,
    ...TYPES.flatMap((type) => TABS.slice(0, 2).map((tab) => `/resources/m-${type}${tab}`)),
    ...TABS.slice(2).map((tab) => `/resources/m-prompt${tab}`),
    ...["groups", "departments", "roles"].flatMap((list) => [
      `/directory/${list}`,
      `/directory/${list}/m`,
    ]),
    ...["/directory", "/directory/people/m", "/settings", "/system/keys", "/knowledge"],
    ...["/review", "/review/person?person=m", "/review/leavers?person=m", "/review/audit"],
  ]) {
    await page.goto(path);
    await staysText(path);
  }

  await page.goto("/resources/m-prompt/playground");
  await pick(page, "Try a rule under Hidden from", MARKUP);
  await page.locator("[data-state=answered] .badge", { hasText: MARKUP }).waitFor();
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await pick(page, "Add to Hidden from", MARKUP);
  await page.locator(".impact-line", { hasText: MARKUP }).waitFor();
  await staysText("the playground and the sheet");
  assert.deepEqual(elsewhere.requests, []);
});

test("an uploaded HTML or SVG artifact runs no script and loads nothing", async () => {
  const script = `<script>document.getElementById("mark").textContent = "ran"</script>`;
  const files = {
    "page.html": `<p id="mark">inert</p>${script}<img src="${otherUrl}/picture">`,
    "drawing.svg": `<svg xmlns="http://www.w3.org/2000/svg"><text id="mark">inert</text>${script}</svg>`,
  };
  const page = await server.signIn("olive");
  for (const [name, text] of Object.entries(files)) {
    await page.goto("/new/artifact");
    await page
      .locator("[type=file]")
      .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
    await page.getByRole("button", { name: "Create" }).click();
    const address = await page.locator(".preview").getAttribute("src");
    await page.waitForLoadState();
    if (name === "page.html") {
      assert.equal(await page.frameLocator(".preview").locator("#mark").textContent(), "inert");
    }
    await page.goto(address);
    assert.equal(await page.locator("#mark").textContent(), "inert", name);
  }
  assert.deepEqual(elsewhere.requests, []);
});

test("a form forged on another site is refused", async () => {
  const page = await server.signIn("olive");
  const submit = async (path, field, encoding) => {
    elsewhere.page = `<form method="post" action="${server.url}${path}" enctype="${encoding}">${field}<button>Go</button></form>`;
    await page.goto(otherUrl);
    const [response] = await Promise.all([
      page.waitForResponse(server.url + path),
      page.getByText("Go").click(),
    ]);
    await page.waitForURL(server.url + path);
    return response.status();
  };
  const token = new URL(await server.signInLink("con")).searchParams.get("token");
  const asJson = `<input name='{"type":"prompt","name":"forged' value='"}'>`;
  assert.equal(await submit("/v1/resources", asJson, "text/plain"), 403);
  assert.equal(await submit("/sign-out", "", "text/plain"), 403);
  assert.equal(await submit("/sign-in/link", `<input name="token" value="${token}">`, ""), 403);

  assert.equal((await (await page.request.get("/v1/me")).json()).id, "olive");
  assert.equal((await server.api("olive", "GET", "/v1/resources?q=forged")).total, 0);
});

test("an inline script is refused by the page's policy", async () => {
  const page = await server.signIn("olive");
  await page.addScriptTag({ content: "window.ran = true" }).catch(() => {});
  assert.equal(await page.evaluate(() => window.ran), undefined);
});
