// A small company for the tests to start from.

const person = (id, name, fields) => ({
  kind: "person",
  id,
  name,
  email: `${id}@example.com`,
  ...fields,
});

export const COMPANY = [
  { kind: "department", id: "sales", name: "Sales" },
  { kind: "department", id: "support", name: "Support" },
  { kind: "group", id: "contractors", name: "Contractors" },
  { kind: "group", id: "interns", name: "Interns" },
  {
    kind: "role",
    id: "curator",
    name: "Curator",
    capabilities: ["prompt.manage", "prompt.publish_org"],
  },
  person("olive", "Olive Owner"),
  person("cleo", "Cleo Curator", { roles: ["curator"] }),
  person("sal", "Sal Seller", { department: "sales" }),
  person("con", "Con Tractor", { department: "sales", groups: ["contractors"] }),
  person("sue", "Sue Support", { department: "support" }),
  person("rae", "Rae Reviewer", { roles: ["compliance"] }),
  person("gus", "Gus Gone", { department: "sales", suspended: true }),
];

/** A prompt of Olive's, named after its id. */
export function prompt(id, fields) {
  return { kind: "resource", id, type: "prompt", name: id, owner: "olive", ...fields };
}

/** A resource's saved level and rule targets, as the reviewer reads them. */
export async function savedSharing(server, id) {
  const { items } = await server.api("rae", "GET", `/v1/visibility/resources?ids=${id}`);
  const [{ level, version, allow, deny }] = items;
  const targets = (rules) =>
    rules.map((rule) => rule.department ?? rule.group ?? rule.person).sort();
  return { level, version, allow: targets(allow), deny: targets(deny) };
}
