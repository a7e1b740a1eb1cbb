import assert from "node:assert/strict";
import { after, test } from "node:test";
import { COMPANY, prompt, savedSharing } from "./harness/company.mjs";
import { pick, startServer } from "./harness/index.mjs";

const STEPS = ["inactive", "missing", "deny", "org_wide", "owner", "allow", "no_match"];
const RULES = {
  allow: [{ department: "sales" }, { person: "sal" }],
  deny: [{ group: "contractors" }],
};

const server = await startServer({
  records: [
    ...COMPANY,
    prompt("restricted", RULES),
    prompt("open", { org_wide: true, deny: RULES.deny }),
  ],
});
after(() => server.stop());
const olive = await server.signIn("olive");

/** Does something, and reads the steps once the server's answer to it is drawn. */
async function stepsAfter(page, action) {
  await page.locator(".verdict").evaluate((verdict) => verdict.replaceChildren());
  await action();
  await page.locator(".verdict", { hasText: "see it" }).waitFor();
  return {
    outcomes: await page.locator(".step-outcome").allTextContents(),
    rules: await page.locator("[data-state=answered] .badge").allTextContents(),
  };
}

function drawn({ step, visible, rules = [] }) {
  const at = STEPS.indexOf(step);
  const answer = visible ? "Visible" : "Hidden";
  return {
    outcomes: STEPS.map((_, index) => (index < at ? "No" : index > at ? "Not reached" : answer)),
    rules: rules.map((rule) => rule.name),
  };
}

async function open(page, path) {
  await page.goto(path);
  await page.locator("[data-state=answered]").waitFor();
}

test("the steps equal the API's explanation of the same case", async () => {
  const reached = new Set();
  for (const id of ["restricted", "open"]) {
    await open(olive, `/resources/${id}/playground`);
    for (const person of COMPANY.filter(({ kind }) => kind === "person")) {
      const explained = await server.api(
        "olive",
        "GET",
        `/v1/visibility/resources/${id}/explain?person=${person.id}`,
      );
      const steps = await stepsAfter(olive, () => pick(olive, "Person", person.name));
      assert.deepEqual(steps, drawn(explained), `${person.id} on ${id}`);
      reached.add(explained.step);
    }
  }
  assert.deepEqual(
    STEPS.filter((step) => !reached.has(step)),
    ["missing"],
  );
});

test("rules are switched and tried without being saved", async () => {
  const before = await savedSharing(server, "restricted");
  await open(olive, "/resources/restricted/playground?person=con");
  const toggle = (name) => () => olive.getByRole("switch", { name }).click();
  const hidden = (name) => drawn({ step: "deny", visible: false, rules: [{ name }] });

  assert.deepEqual(
    await stepsAfter(olive, toggle("Contractors")),
    drawn({ step: "allow", visible: true, rules: [{ name: "Sales" }] }),
  );
  assert.deepEqual(
    await stepsAfter(olive, toggle("everyone")),
    drawn({ step: "org_wide", visible: true }),
  );
  const tryDeny = () => pick(olive, "Try a rule under Hidden from", "Con Tractor");
  assert.deepEqual(await stepsAfter(olive, tryDeny), hidden("Con Tractor"));
  const reset = () => olive.getByRole("button", { name: "Reset" }).click();
  assert.deepEqual(await stepsAfter(olive, reset), hidden("Contractors"));
  assert.deepEqual(await savedSharing(server, "restricted"), before);
});

test("without the server there is no answer", async () => {
  await open(olive, "/resources/restricted/playground?person=con");
  await olive.route("**/explain", (route) => route.abort(), { times: 1 });
  await olive.getByRole("switch", { name: "Contractors" }).click();
  await olive.getByText("The check could not be run").waitFor();
  assert.equal(await olive.locator("[data-state=answered]").count(), 0);
});

test("the public page reaches every step without signing in", async () => {
  const page = await server.visit();
  await open(page, "/playground");
  for (const [role, name, step, visible, rule] of [
    ["radio", "Sam", "inactive", false],
    ["radio", "Tom", "deny", false, "Contractors"],
    ["radio", "Maya", "owner", true],
    ["radio", "Linh", "allow", true, "Sales"],
    ["radio", "Alex", "no_match", false],
    ["switch", "everyone", "org_wide", true],
    ["switch", "exists", "missing", false],
  ]) {
    const steps = await stepsAfter(page, () => page.getByRole(role, { name }).click());
    assert.deepEqual(steps, drawn({ step, visible, rules: rule && [{ name: rule }] }), name);
  }
});

test("rules that somebody else changes are read again, and trials stay on top", async () => {
  await server.load([prompt("moving", { allow: RULES.allow })]);
  await open(olive, "/resources/moving/playground?person=sue");
  await stepsAfter(olive, () => pick(olive, "Try a rule under Can use it", "Support"));
  await server.load([{ kind: "resource", id: "moving", deny: RULES.deny }]);
  assert.deepEqual(
    await stepsAfter(olive, () => pick(olive, "Person", "Con Tractor")),
    drawn({ step: "deny", visible: false, rules: [{ name: "Contractors" }] }),
  );
  await olive.getByText("The sharing has changed").waitFor();
  assert.ok(await olive.getByRole("switch", { name: "Support" }).isChecked());
});
