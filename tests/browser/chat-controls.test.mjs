// What a person does every day in Chat, beyond asking.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, composer, inspect, say, startWorld } from "./chat/world.mjs";
import { toast } from "./harness/index.mjs";

const { server, outside, addAgent, addModel, stop } = await startWorld();
after(stop);
const relay = { kind: "model", model: (await addModel()).id };
await addAgent("plain", "Plain Talker", { relay });
const page = await server.signIn("bao");

const bubbles = () => page.locator(".bubble").allTextContents();
const scroller = page.locator(".chat-scroll");
const conversations = async () => (await server.api("bao", "GET", "/v1/conversations")).total;

async function begin() {
  const { id } = await server.api("bao", "POST", "/v1/conversations", { agent: "plain" });
  await page.goto(`/chat/${id}`);
  return id;
}

/** Resolves to all that the model was sent, as text. */
async function answer(text) {
  const completion = await outside.nextCompletion();
  completion.write(text);
  completion.end();
  await page.locator(".said:not(.writing) .answer", { hasText: text.slice(0, 9) }).waitFor();
  return JSON.stringify(completion.request.messages);
}

/** Brings a file to the message box, by `drop` or by `paste`. */
function bring(how, name, content) {
  const dispatch = (field, [how, name, content]) => {
    const files = new DataTransfer();
    files.items.add(new File([Uint8Array.from(content)], name));
    const event = new Event(how, { bubbles: true, cancelable: true });
    field.dispatchEvent(Object.assign(event, { dataTransfer: files, clipboardData: files }));
  };
  return composer(page).evaluate(dispatch, [how, name, [...Buffer.from(content)]]);
}

const attached = (name) => page.locator("#files li:not(:has(small))", { hasText: name }).waitFor();

test("by keyboard: stop, edit the question, and try again", async () => {
  await begin();
  await say(page, "Wrong question");
  (await outside.nextCompletion()).write("A wrong answer");
  await page.locator(".writing").waitFor();
  await page.keyboard.press("Escape");
  await page.getByText("Stopped before it was finished").first().waitFor();

  await page.keyboard.press("ArrowUp");
  await composer(page).fill("Right question");
  await page.reload();
  await page.getByText("Editing your last message").waitFor();
  await inspect(page, "editing");
  await composer(page).press("Enter");
  assert.doesNotMatch(await answer("First try"), /wrong/i);
  assert.deepEqual(await bubbles(), ["Right question"]);

  await composer(page).fill("For later");
  await button(page, "Edit your message").click();
  await page.keyboard.press("Escape");
  assert.equal(await composer(page).inputValue(), "For later");
  await button(page, "Try again").press("Enter");
  await answer("Second try");
  assert.deepEqual(await page.locator(".answer").allInnerTexts(), ["Second try"]);
});

test("an edit that another tab has overtaken says so, and can still be sent", async () => {
  await begin();
  await say(page, "One");
  await answer("First try");
  await button(page, "Edit your message").click();
  await composer(page).fill("Mine");
  const question = await page.locator("#edit").getAttribute("data-edit");
  await server.api("bao", "POST", `/v1/messages/${question}/retry`, { text: "Theirs" });
  await answer("Second try");
  await composer(page).press("Enter");
  await page.getByRole("alert").getByText("no longer the last").waitFor();
  await composer(page).press("Enter");
  await answer("Third try");
  assert.deepEqual(await bubbles(), ["Theirs", "Mine"]);
});

test("a Stop that comes after the answer says so, and the answer stays", async () => {
  await begin();
  await say(page, "Quick");
  await page.route("**/stop", async (route) => {
    await answer("All of it");
    await route.continue();
  });
  await button(page, "Stop").click();
  await toast(page, "already ended");
  await page.unroute("**/stop");
  assert.equal(await page.locator(".receipt").count(), 0);
});

test("streaming follows the end, but leaves a selection and a reader's place alone", async () => {
  await begin();
  await say(page, "At length");
  const completion = await outside.nextCompletion();
  const more = async (words) => {
    completion.write(`${"\n\nA line.".repeat(25)}\n\n${words}`);
    await page.locator(".writing").getByText(words).waitFor();
  };
  const place = () =>
    scroller.evaluate((box) => ({
      top: Math.round(box.scrollTop),
      isAtEnd: box.scrollHeight - box.scrollTop - box.clientHeight < 2,
    }));
  await more("First part");
  await more("Second part");
  assert.equal((await place()).isAtEnd, true);
  await scroller.evaluate((box) => box.scrollBy(0, -10));
  const { top } = await place();
  await more("Third part");
  assert.deepEqual(await place(), { top, isAtEnd: false });

  await button(page, "Go to the latest message").click();
  const last = page.getByText("Third part");
  await last.evaluate(({ firstChild }) =>
    getSelection().setBaseAndExtent(firstChild, 0, firstChild, 5),
  );
  const where = (await last.boundingBox()).y;
  completion.write(" goes on");
  await more("Fourth part");
  completion.think("Enough.");
  completion.end();
  await page.locator(".answer-foot").waitFor();
  assert.equal(await page.evaluate(() => String(getSelection())), "Third");
  assert.ok(
    Math.abs((await page.locator(".answer").getByText("Third part").boundingBox()).y - where) < 1,
  );
});

test("an answer that stalls says so until it goes on", async () => {
  await begin();
  await say(page, "Slowly");
  const completion = await outside.nextCompletion();
  completion.write("It begins");
  const note = page.locator("#thread").getByText("Nothing more has come");
  await note.waitFor();
  completion.write(" and goes on");
  await note.waitFor({ state: "hidden" });
  completion.end();
  await page.locator(".answer-foot").waitFor();
});

test("reasoning is folded and plain, code is copied alone, and an answer is saved", async () => {
  await begin();
  await say(page, "Count the seats");
  const completion = await outside.nextCompletion();
  completion.think("See [this](https://example.com/) <b>first</b>");
  completion.write("| Plan | Seats |\n|---|---|\n| Team | 1,200 |\n\n```sh\nseats --all\n```");
  completion.end();
  const reasoning = page.locator(".reasoning p");
  await reasoning.waitFor({ state: "attached" });
  assert.equal(await reasoning.isVisible(), false);
  await page.locator(".reasoning summary").press("Enter");
  assert.equal(await reasoning.innerText(), "See [this](https://example.com/) <b>first</b>");
  assert.deepEqual(await page.locator(".figure").allTextContents(), ["Seats", "1,200"]);
  await inspect(page, "reasoning");

  await button(page, "Copy the code").click();
  await toast(page, "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "seats --all\n");

  await button(page, "Save the answer").press("Enter");
  await page.keyboard.type("Seat count");
  await inspect(page, "save");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Open it" }).click();
  await page.getByRole("heading", { name: "Seat count" }).first().waitFor();
});

test("files are picked, dropped and pasted, survive a reload, and go with the message", async () => {
  await page.goto("/chat/new/plain");
  const picked = { name: "picked.txt", mimeType: "text/plain", buffer: Buffer.from("Aardvark") };
  await page.locator("#file").setInputFiles(picked);
  await bring("drop", "dropped.txt", "Bandicoot");
  await bring("paste", "pasted.txt", "Capybara");
  await attached("pasted.txt");
  await page.reload();
  await button(page, "Remove dropped.txt").click();
  await inspect(page, "attached");
  await say(page, "Which animals?");
  const sent = await answer("Two of them [1]");
  assert.deepEqual(sent.match(/Aardvark|Bandicoot|Capybara/g).sort(), ["Aardvark", "Capybara"]);
  assert.equal(await page.locator("#files li").count(), 0);
  const href = await page.getByRole("link", { name: "pasted.txt" }).getAttribute("href");
  assert.equal(await (await page.request.get(href)).text(), "Capybara");
  await inspect(page, "attachments");
  await button(page, "Source 1").click();
  await page
    .locator(".passage")
    .getByText(/Aardvark|Capybara/)
    .waitFor();
});

test("a file that cannot be used says why, keeps the text, and leaves no conversation", async () => {
  const before = await conversations();
  await page.goto("/chat/new/plain");
  await composer(page).fill("About these");
  const refusal = (name) => page.locator(".file.refused", { hasText: name }).locator("small");
  await bring("drop", "broken.pdf", "%PDF-1.7 and nothing else");
  assert.match(await refusal("broken.pdf").textContent(), /PDF|read/);
  await composer(page).evaluate((field) => {
    const files = new DataTransfer();
    files.items.add(
      new File([new ArrayBuffer(Number(field.form.dataset.mostBytes) + 1)], "big.txt"),
    );
    field.dispatchEvent(
      Object.assign(new Event("drop", { bubbles: true }), { dataTransfer: files }),
    );
  });
  assert.match(await refusal("big.txt").textContent(), /too large.*up to \d+ MB/);
  const dot =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
  await bring("paste", "image.png", Buffer.from(dot, "base64"));
  assert.match(await refusal("image.png").textContent(), /images/);
  await inspect(page, "files-refused");
  assert.equal(await composer(page).inputValue(), "About these");
  assert.equal(await conversations(), before);
  await composer(page).fill("");
});

test("an old conversation is found by what was said in it", async () => {
  const id = await begin();
  await say(page, "Lunch ideas");
  await answer("Try the phở on the corner");
  await page.goto("/chat/new/plain");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("corner");
  await page.locator("#chat-found").getByText("found: 1").waitFor({ state: "attached" });
  await inspect(page, "found");
  await page.getByRole("searchbox").press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL(`**/chat/${id}?find=corner`);
  await page.getByRole("searchbox").fill("zeppelin");
  await page.getByText("No conversation has those words").waitFor();
});

test("on a phone, older conversations are reached without leaving the list", async () => {
  for (let count = 0; count < 50; count++) {
    await server.api("cy", "POST", "/v1/conversations", { agent: "plain" });
  }
  const phone = await server.signIn("cy", { size: "phone" });
  await phone.goto("/chat");
  await button(phone, "Conversations").click();
  await phone.getByRole("link", { name: "Next" }).click();
  await phone.getByRole("link", { name: "Previous" }).waitFor();
  assert.equal(await phone.locator(".chat-link:visible").count(), 2);
});
