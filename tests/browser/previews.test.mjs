import assert from "node:assert/strict";
import { after, test } from "node:test";
import { crc32 } from "node:zlib";
import { COMPANY, prompt } from "./harness/company.mjs";
import { checkScreen, startServer } from "./harness/index.mjs";

const server = await startServer({
  records: [...COMPANY, prompt("file", { type: "artifact" }), prompt("kit", { type: "skill" })],
});
after(() => server.stop());
const olive = await server.signIn("olive");

/** An uncompressed ZIP of paths and their texts. */
function zip(files) {
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
  const [entries, listing] = [[], []];
  for (const [path, text] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(text)];
    const facts = words(0x0800_0014, 0, 0, 0, 0, 0, 0).subarray(0, 26);
    words(crc32(data), data.length, data.length, name.length).copy(facts, 10);
    const offset = Buffer.concat(entries).length;
    entries.push(words(0x0403_4b50), facts, name, data);
    listing.push(
      words(0x0201_4b50),
      Buffer.of(20, 0),
      facts,
      Buffer.alloc(10),
      words(offset),
      name,
    );
  }
  const [body, directory] = [Buffer.concat(entries), Buffer.concat(listing)];
  const count = Object.keys(files).length * 0x1_0001;
  const end = words(0x0605_4b50, 0, count, directory.length, body.length);
  return Buffer.concat([body, directory, end, Buffer.alloc(2)]);
}

test("an artifact is previewed as text if its bytes are text, whatever its name", async () => {
  const text = "SELECT 'Hà Nội <b>';";
  for (const [name, bytes, shown] of [
    ["report.sql", Buffer.from(text), [text]],
    ["Dockerfile", Buffer.from(text), [text]],
    ["config.toml", Buffer.from(text), [text]],
    ["data.bin", Buffer.of(1, 0, 2), []],
    ["old.txt", Buffer.of(0xe0, 0x20), []],
  ]) {
    await server.api("olive", "PUT", `/v1/resources/file/file?name=${name}`, bytes);
    await olive.goto("/resources/file");
    assert.deepEqual(await olive.locator("main pre").allTextContents(), shown, name);
  }
});

test("each of a skill's files opens by itself, for its readers only", async () => {
  const files = {
    "SKILL.md": "---\nname: kit\ndescription: A kit\n---\nRead the notes.",
    "references/ghi chú & more.md": "# Notes",
    "page.html": "<script>alert(1)</script>",
  };
  await server.api("olive", "PUT", "/v1/resources/kit/archive", zip(files));
  await olive.goto("/resources/kit");
  await olive.getByRole("link", { name: "ghi chú & more.md" }).click();
  await olive.getByRole("heading", { name: "Notes" }).waitFor();
  const download = await olive
    .getByRole("link", { name: "Download", exact: true })
    .getAttribute("href");
  assert.equal(await (await olive.request.get(download)).text(), "# Notes");
  await olive.getByRole("link", { name: "page.html" }).click();
  assert.equal(await olive.locator("main pre").textContent(), files["page.html"]);
  await checkScreen(olive);

  const sal = await server.signIn("sal");
  const seen = async (path) => {
    const response = await sal.request.get(path);
    return [response.status(), await response.text()];
  };
  const hidden = await seen("/resources/kit?file=page.html");
  assert.equal(hidden[0], 404);
  assert.deepEqual(hidden, await seen("/resources/none?file=page.html"));
});
