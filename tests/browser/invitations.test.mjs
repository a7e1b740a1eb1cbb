// The mail itself is tested in tests/clients. Here the mail server is always busy.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { COMPANY } from "./harness/company.mjs";
import { checkScreen, startServer, toast } from "./harness/index.mjs";

const busy = createServer((socket) => socket.end("421 Too busy\r\n")).listen(0, "127.0.0.1");
await once(busy, "listening");
const smtp = `smtp://127.0.0.1:${busy.address().port}`;
const server = await startServer({
  records: COMPANY,
  args: ["--smtp-url", smtp, "--mail-from", "viewshed@example.com"],
});
after(async () => {
  await server.stop();
  busy.close();
});

test("the sign-in page takes an address, and promises no more than it knows", async () => {
  const page = await server.visit();
  await page.goto("/sign-in");
  await checkScreen(page);
  await page.getByLabel("Your work email").fill("nobody@example.com");
  await page.getByRole("button", { name: "Email me a sign-in link" }).click();
  await page.getByText("If that address belongs to someone").waitFor();
});

test("an admin invites a selection, then everyone, and sees why they wait", async () => {
  const admin = await server.signIn(server.admin);
  const row = (name) => admin.getByRole("row", { name });
  await admin.goto("/system/invitations");
  await admin.getByRole("checkbox", { name: "Sal Seller" }).check();
  await admin.getByRole("button", { name: "Invite selected" }).click();
  await toast(admin, "Queued");
  await row("Sal Seller").getByText("Too busy").waitFor();
  assert.match(await row("Sal Seller").textContent(), /Waiting to be sent/);
  assert.match(await row("Sue Support").textContent(), /Not invited/);
  await checkScreen(admin);

  await admin.getByRole("button", { name: "Invite everyone (6)" }).click();
  await admin.getByRole("dialog").getByRole("button", { name: "Send" }).click();
  await row("Sue Support").getByText("Waiting to be sent").waitFor();
  await admin.getByRole("button", { name: "Make a link for Sue Support" }).click();
  assert.match(await admin.locator("dialog pre").textContent(), /sign-in\/link\?token=/);
  await admin.getByRole("button", { name: "Done" }).click();
  await row("Sue Support").getByText("Link made").waitFor();
});
