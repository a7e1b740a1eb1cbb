use serde_json::json;

use super::{Case, hidden_resource, probe};
use crate::support::{App, zip};

const WITHOUT_HIDDEN_IDS: &[&str] = &[
    "GET /healthz",
    "GET /readyz",
    "GET /v1/me",
    "PATCH /v1/me",
    "POST /v1/import",
    "GET /v1/resources",
    "POST /v1/resources",
    "GET /v1/library",
    "GET /v1/visibility/inventory",
    "GET /v1/standing-denies",
    "POST /v1/standing-denies",
    "GET /v1/standing-denies/{id}",
    "DELETE /v1/standing-denies/{id}",
    "GET /v1/people",
    "POST /v1/people",
    "GET /v1/people/{id}",
    "PATCH /v1/people/{id}",
    "DELETE /v1/people/{id}",
    "POST /v1/people/{id}/invitation",
    "GET /v1/groups",
    "POST /v1/groups",
    "GET /v1/groups/{id}",
    "PATCH /v1/groups/{id}",
    "DELETE /v1/groups/{id}",
    "GET /v1/groups/{id}/members",
    "PUT /v1/groups/{id}/members/{person}",
    "DELETE /v1/groups/{id}/members/{person}",
    "GET /v1/departments",
    "POST /v1/departments",
    "GET /v1/departments/{id}",
    "PATCH /v1/departments/{id}",
    "DELETE /v1/departments/{id}",
    "GET /v1/roles",
    "POST /v1/roles",
    "GET /v1/roles/{id}",
    "PATCH /v1/roles/{id}",
    "DELETE /v1/roles/{id}",
    "GET /v1/tokens",
    "POST /v1/tokens",
    "GET /v1/keys",
    "POST /v1/keys",
    "DELETE /v1/keys/{id}",
];

pub async fn cases(app: &App) -> Vec<Case> {
    let ana = app.person("ana");
    let prompt = hidden_resource(app, "prompt").await;
    let artifact = hidden_resource(app, "artifact").await;
    ana.send("PUT", &format!("/v1/resources/{artifact}/file?name=a.txt"), "a").await.expect(200);
    let skill = hidden_resource(app, "skill").await;
    let folder = zip(&[("SKILL.md", "---\nname: a\ndescription: b\n---\n"), ("a.txt", "a")]);
    ana.send("PUT", &format!("/v1/resources/{skill}/archive"), folder).await.expect(200);

    let deny = json!([{"group": "contractors"}]);
    let save = json!({"version": 2, "level": "private", "allow": [], "deny": deny});
    let stale_save =
        json!({"version": 9, "level": "everyone", "allow": [], "deny": [{"group": "none"}]});
    let trial = json!({"person": "ana", "level": "everyone", "allow": [], "deny": []});
    let probes = [
        probe("GET /v1/resources/{id}", &prompt),
        probe("PATCH /v1/resources/{id}", &prompt).body(json!({"name": "Renamed"})),
        probe("PATCH /v1/resources/{id}", &skill)
            .body(json!({"content": {"text": "no front matter"}})),
        probe("DELETE /v1/resources/{id}", &prompt),
        probe("GET /v1/resources/{id}/file", &artifact),
        probe("PUT /v1/resources/{id}/file", &artifact)
            .url("/v1/resources/$ID/file?name=b.txt")
            .body("b"),
        probe("GET /v1/resources/{id}/pieces", &prompt),
        probe("GET /v1/resources/{id}/archive", &skill),
        probe("PUT /v1/resources/{id}/archive", &skill).body("not a ZIP"),
        probe("GET /v1/resources/{id}/files", &skill).url("/v1/resources/$ID/files?name=a.txt"),
        probe("GET /v1/visibility/resources", &prompt)
            .url("/v1/visibility/resources?ids=$ID")
            .answers(200),
        probe("POST /v1/visibility/resources/{id}/preview", &prompt).body(&save),
        probe("PUT /v1/visibility/resources/{id}", &prompt).body(&save),
        probe("PUT /v1/visibility/resources/{id}", &prompt).body(stale_save),
        probe("GET /v1/visibility/resources/{id}/explain", &prompt)
            .url("/v1/visibility/resources/$ID/explain?person=ana"),
        probe("POST /v1/visibility/resources/{id}/explain", &prompt).body(trial),
        probe("GET /v1/visibility/resources/{id}/audience", &prompt),
        probe("PUT /v1/visibility/resources/{id}/owner", &prompt).body(json!({"person": "cy"})),
        probe("PUT /v1/library/{id}", &prompt).body(json!({"state": "shelf"})),
        probe("PUT /v1/library/{id}", &hidden_resource(app, "knowledge_base").await)
            .body(json!({"state": "shelf"})),
    ];
    let tokens = Case::ProbedBy(
        "DELETE /v1/tokens/{id}",
        "visibility::credentials::a_token_is_its_owners_alone",
    );
    let others = WITHOUT_HIDDEN_IDS.iter().copied().map(Case::TakesNoHiddenId);
    probes.into_iter().map(Case::from).chain(others).chain([tokens]).collect()
}
