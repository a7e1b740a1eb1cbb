// A small company with a knowledge base, a model and an app, and the steps that chat tests share.

import { button, checkScreen, screenshots, startServer } from "../harness/index.mjs";
import { startOutside } from "./outside.mjs";

export const PASSAGE =
  "Everyone has 27 days of paid leave a year, and can carry five into the next.";

const person = (id, name, more) => ({
  kind: "person",
  id,
  name,
  email: `${id}@example.com`,
  ...more,
});
const resource = (type, id, name, more) => ({
  kind: "resource",
  type,
  id,
  name,
  owner: "ada",
  org_wide: true,
  ...more,
});

export async function startWorld() {
  const outside = await startOutside();
  const server = await startServer({
    args: ["--allow-egress", outside.address],
    records: [
      { kind: "group", id: "staff", name: "Staff" },
      person("ada", "Ada Moreno", { groups: ["staff"] }),
      person("bao", "Lê Gia Bảo", { groups: ["staff"] }),
      person("cy", "Cy Walker"),
      resource("knowledge_base", "policies", "Policies", {
        org_wide: false,
        allow: [{ group: "staff" }],
      }),
      resource("connected_app", "tickets", "Tickets"),
    ],
  });
  const document = Buffer.from(`# Leave\n\n${PASSAGE}\n`);
  await server.api("ada", "POST", "/v1/knowledge/policies/documents?name=Handbook.md", document);
  await server.api("ada", "PATCH", "/v1/resources/tickets", {
    content: { url: `${outside.url}/mcp` },
  });

  /** An agent of Ada's that everyone can see. */
  const addAgent = async (id, name, manifest) => {
    await server.load([
      resource("agent", id, name, { description: "Answers questions about working here." }),
    ]);
    await server.api("ada", "PUT", `/v1/agents/${id}/manifest`, manifest);
  };

  /** Resolves to a function that makes the agent's calls for a delivery. */
  const addWebhookAgent = async (id, name, manifest) => {
    await addAgent(id, name, {
      relay: { kind: "webhook", url: `${outside.url}/hook` },
      ...manifest,
    });
    const { token } = await server.api("ada", "POST", `/v1/agents/${id}/credentials`, {});
    return async ({ delivery_id }, call, body) => {
      const response = await fetch(`${server.url}/v1/agent/${call}`, {
        method: "POST",
        headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
        body: JSON.stringify({ delivery_id, ...body }),
      });
      if (!response.ok) throw new Error(`${call}: ${response.status} ${await response.text()}`);
    };
  };

  const addModel = (more) =>
    server.api(server.admin, "POST", "/v1/models", {
      name: "House model",
      url: `${outside.url}/v1`,
      model: "small",
      everyone: true,
      ...more,
    });

  const stop = async () => {
    outside.stop();
    await server.stop();
  };
  return { server, outside, addAgent, addWebhookAgent, addModel, stop };
}

export { button };
export const composer = (page) => page.locator("#message");

export async function say(page, text) {
  await composer(page).fill(text);
  await page.waitForLoadState();
  await composer(page).press("Enter");
}

/** Answers the consent dialog, and waits for the conversation's own page. */
export async function consent(page) {
  await button(page, "Continue").click();
  await page.waitForURL(/\/chat\/cnv_/);
}

/** Checks the screen, and keeps pictures of it if `SCREENSHOTS` names a folder. */
export async function inspect(page, name) {
  await checkScreen(page);
  if (process.env.SCREENSHOTS) await screenshots(page, process.env.SCREENSHOTS, name);
}
