// Starts the real binary on a scratch store and a free loopback port.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { closeBrowser, newPage } from "./browser.mjs";

const BINARY = resolve(process.env.VIEWSHED_BIN ?? "target/debug/viewshed");
// The developer's own store must never be the one under test.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("VIEWSHED_")),
);
env.VIEWSHED_EMBEDDING_MODEL = "none";

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await new Promise((done) => listener.close(done));
  return port;
}

async function launch(args) {
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const child = spawn(BINARY, [...args, "--listen", address], { env });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      log += chunk;
    });
  }
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  while (
    !(await fetch(`${url}/readyz`).then(
      (response) => response.ok,
      () => false,
    ))
  ) {
    if (child.exitCode !== null) throw new Error(`viewshed ${args[0]} stopped:\n${log}`);
    await sleep(50);
  }
  const stop = async () => {
    await closeBrowser();
    child.kill();
    await exited;
  };
  return { url, log: () => log, stop };
}

/**
 * `viewshed serve` with the organisation `acme`. `records` are import lines, `args` go to `serve`.
 * A person is named by id; `server.admin` is the first admin's.
 */
export async function startServer({ records = [], args = [] } = {}) {
  const data = await mkdtemp(join(tmpdir(), "viewshed-browser-"));
  const command = async (...words) => {
    const { stdout } = await promisify(execFile)(BINARY, [...words, "--data", data], { env });
    return JSON.parse(stdout);
  };
  const load = async (lines) => {
    const file = join(data, "records.jsonl");
    await writeFile(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    return command("import", "--org", "acme", file);
  };
  const { admin } = await command("org", "create", "acme", "--admin-email", "admin@example.com");
  const { key } = await command("key", "create", "--org", "acme", "--scope", "act_as");
  if (records.length) await load(records);
  const { url, log, stop } = await launch(["serve", "--data", data, ...args]);

  /** Calls the API as `person`, and throws if it refuses. A Buffer is sent as it is. */
  const api = async (person, method, path, body) => {
    const raw = body === undefined || Buffer.isBuffer(body);
    const headers = { Authorization: `Bearer ${key}`, "Viewshed-Act-As": person };
    if (!raw) headers["Content-Type"] = "application/json";
    const response = await fetch(url + path, {
      method,
      headers,
      body: raw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : null;
  };

  const signInLink = async (person) => {
    const { email } = await api(person, "GET", "/v1/me");
    const link = new URL((await command("sign-in-link", "--org", "acme", email)).url);
    return url + link.pathname + link.search + link.hash;
  };

  return {
    url,
    admin,
    api,
    command,
    load,
    log,
    signInLink,
    visit: (options) => newPage(url, options),
    /** A page in a browser profile of its own, showing `person`'s library. */
    async signIn(person, options) {
      const page = await newPage(url, options);
      await page.goto(await signInLink(person));
      await page.locator("main .button.primary").click();
      await page.waitForURL(`${url}/`);
      return page;
    },
    async stop() {
      await stop();
      await rm(data, { recursive: true });
    },
  };
}

/** `viewshed demo`. Its people are maya, linh, tom, jonas, priya and alex. */
export async function startDemo() {
  const demo = await launch(["demo"]);
  return {
    ...demo,
    visit: (options) => newPage(demo.url, options),
    async signIn(person, { language = "en", ...options } = {}) {
      const page = await newPage(demo.url, options);
      await page.goto(`/demo/people/${person}`);
      await callApi(page, "PATCH", "/v1/me", { locale: language });
      await page.reload();
      return page;
    },
  };
}

/** Calls the API with the session of a signed-in page. */
export async function callApi(page, method, path, data) {
  const token = await page.locator("meta[name=csrf-token]").getAttribute("content");
  const response = await page.request.fetch(path, {
    method,
    data,
    headers: { "X-CSRF-Token": token },
  });
  const text = await response.text();
  if (!response.ok()) throw new Error(`${method} ${path}: ${response.status()} ${text}`);
  return text ? JSON.parse(text) : null;
}
