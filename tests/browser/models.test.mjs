import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, inspect, startWorld } from "./chat/world.mjs";

const { server, outside, addModel, stop } = await startWorld();
after(stop);

async function answer(text) {
  const completion = await outside.nextCompletion();
  completion.write(text);
  completion.end();
  return completion.request;
}

test("an admin tests a model, and sets what its server needs", async () => {
  const { id } = await addModel();
  const stored = () => server.api(server.admin, "GET", `/v1/models/${id}`);
  const admin = await server.signIn(server.admin);
  await admin.goto("/system/models");
  await admin.waitForLoadState();
  await button(admin, "Test").click();
  await answer("Hello");
  assert.equal((await answer("I cannot")).tools.length, 1);
  await admin.getByText("It answers.").waitFor();
  await admin.getByText("the model did not call the tool").waitFor();
  await inspect(admin, "model-test");

  await button(admin, "Edit").click();
  const form = admin.getByRole("dialog");
  await form.getByLabel("Context size").fill("4096");
  await form.getByLabel("It can call tools").uncheck();
  await form.getByText("Extra fields and headers").click();
  const [body, headers] = ["Extra request fields", "Extra headers"].map((it) =>
    form.getByLabel(it),
  );
  await headers.fill('{"api-key": "header-marker"}');
  await body.fill("temperature: 0");
  await button(form, "Save").click();
  assert.match(await body.evaluate((area) => area.validationMessage), /Enter JSON/);
  await body.fill('{"tools": []}');
  await button(form, "Save").click();
  await form.getByText("cannot set tools").waitFor();
  await inspect(admin, "model-extras");
  await body.fill('{"temperature": 0}');
  await button(form, "Save").click();
  await admin.getByText("Stored: api-key").waitFor({ state: "attached" });
  await admin.waitForLoadState();
  assert.doesNotMatch(await admin.content(), /header-marker/);
  const saved = await stored();
  assert.deepEqual(
    [saved.context_tokens, saved.tools, saved.body, saved.header_names],
    [4096, false, { temperature: 0 }, ["api-key"]],
  );

  await button(admin, "Test").click();
  assert.equal((await answer("Hello")).temperature, 0);
  await admin.getByText("It answers.").waitFor();
  assert.equal(await admin.getByRole("alert").count(), 0);

  await button(admin, "Edit").click();
  await body.fill(" ");
  await Promise.all([admin.waitForResponse(`**/v1/models/${id}`), button(form, "Save").click()]);
  const cleared = await stored();
  assert.deepEqual([cleared.body, cleared.header_names], [{}, ["api-key"]]);
});
