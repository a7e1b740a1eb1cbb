use serde_json::json;

use super::{Case, hidden_resource, probe};
use crate::agents::rig::{Listener, text};
use crate::support::App;

const BY_AGENTS: &str = "agents::dishonest";

pub async fn cases(app: &App) -> Vec<Case> {
    let (ana, hook) = (app.person("ana"), Listener::start().await);
    let agent = hidden_resource(app, "agent").await;
    let base = hidden_resource(app, "knowledge_base").await;
    let skill = hidden_resource(app, "skill").await;
    let tool = hidden_resource(app, "connected_app").await;
    let manifest = json!({"relay": {"kind": "webhook", "url": hook.url},
        "requested_scopes": ["actions:request"], "connected_apps": [tool]});
    let grant = json!({"granted_scopes": ["actions:request"]});
    ana.put(&format!("/v1/agents/{agent}/manifest"), manifest.clone()).await.expect(200);
    ana.put(&format!("/v1/agents/{agent}/membership"), grant.clone()).await.expect(200);
    let keys = ana.post(&format!("/v1/agents/{agent}/credentials"), json!({})).await.expect(201);

    // Bo is a member, and still cannot read it, because the agent is hidden from him.
    let chat =
        text(&ana.post("/v1/conversations", json!({"agent": agent})).await.expect(201)["id"]);
    ana.send("PUT", &format!("/v1/conversations/{chat}/members/bo"), "").await.expect(204);
    let upload = format!("/v1/conversations/{chat}/attachments?name=notes.txt");
    let file = text(&ana.send("POST", &upload, "Notes").await.expect(201)["id"]);
    let hello = json!({"text": "Hello"});
    let message = ana
        .post(
            &format!("/v1/conversations/{chat}/messages"),
            json!({"text": "Hello", "attachments": [file]}),
        )
        .await
        .expect(201);
    let delivery = hook.accept().await["data"]["delivery_id"].take();
    let as_agent = app.server.bearer(&text(&keys["token"]));
    as_agent
        .post("/v1/agent/drafts", json!({"delivery_id": delivery, "text": "H"}))
        .await
        .expect(200);
    let draft = ana.get(&format!("/v1/conversations/{chat}")).await.expect(200)["drafts"][0].take();
    let action = json!({"delivery_id": delivery, "app": tool, "tool": "open"});
    let approval = text(&as_agent.post("/v1/agent/actions", action).await.expect(202)["id"]);

    let open = ana.create("agent", "Open to all").await;
    app.import_records(json!([{"kind": "resource", "id": open, "org_wide": true}])).await;
    let binding = |list: &str, id| {
        let probe =
            probe("PUT /v1/agents/{id}/manifest", id).url(format!("/v1/agents/{open}/manifest"));
        probe.body(json!({"relay": null, list: ["$ID"]}))
    };
    let member = |operation| probe(operation, &chat).url("/v1/conversations/$ID/members/bo");
    let attachment = |operation| {
        probe(operation, &file).url(format!("/v1/conversations/{chat}/attachments/$ID"))
    };
    let probes = [
        probe("GET /v1/agents/{id}", &agent),
        probe("GET /v1/agents/{id}/operations", &agent),
        probe("GET /v1/agents/{id}/deliveries", &agent).answers(200),
        probe("GET /v1/agents/{id}/manifest", &agent),
        probe("PUT /v1/agents/{id}/manifest", &agent).body(manifest),
        binding("knowledge_bases", &base),
        binding("connected_apps", &tool),
        binding("skills", &skill),
        probe("PUT /v1/agents/{id}/membership", &tool)
            .url(format!("/v1/agents/{open}/membership"))
            .body(json!({"granted_scopes": [], "unasked_apps": ["$ID"]})),
        probe("POST /v1/agents/{id}/credentials", &agent).body("{}"),
        probe("GET /v1/agents/{id}/membership", &agent),
        probe("PUT /v1/agents/{id}/membership", &agent).body(grant),
        probe("DELETE /v1/agents/{id}/membership", &agent),
        probe("POST /v1/conversations", &agent).body(json!({"agent": "$ID"})),
        probe("GET /v1/conversations", &agent).url("/v1/conversations?agent=$ID").answers(200),
        probe("GET /v1/conversations/{id}", &chat),
        probe("PATCH /v1/conversations/{id}", &chat).body(json!({"title": "Plans"})),
        probe("DELETE /v1/conversations/{id}", &chat),
        member("PUT /v1/conversations/{id}/members/{person}"),
        member("DELETE /v1/conversations/{id}/members/{person}"),
        probe("GET /v1/conversations/{id}/messages", &chat),
        probe("POST /v1/conversations/{id}/messages", &chat).body(hello),
        probe("GET /v1/messages/{id}", &text(&message["id"])),
        probe("POST /v1/messages/{id}/stop", &text(&message["id"])),
        probe("POST /v1/messages/{id}/retry", &text(&message["id"])).body("{}"),
        probe("GET /v1/conversations", &agent)
            .url("/v1/conversations?q=hello&agent=$ID")
            .answers(200),
        probe("POST /v1/conversations/{id}/attachments", &chat)
            .url("/v1/conversations/$ID/attachments?name=a.txt")
            .body("Notes"),
        attachment("GET /v1/conversations/{id}/attachments/{attachment}"),
        attachment("DELETE /v1/conversations/{id}/attachments/{attachment}"),
        probe("GET /v1/drafts/{id}", &text(&draft)),
        probe("GET /v1/approvals", &chat).url("/v1/approvals?conversation=$ID").answers(200),
        probe("GET /v1/approvals/{id}", &approval),
        probe("POST /v1/approvals/{id}/decision", &approval).body(json!({"approve": false})),
        probe("PUT /v1/agents/{id}/takedown", &agent),
        probe("DELETE /v1/agents/{id}/takedown", &agent),
    ];
    // A model is a setting, which nothing hides from a holder of `settings.manage`.
    let plain = [
        "GET /v1/models",
        "POST /v1/models",
        "GET /v1/models/{id}",
        "PATCH /v1/models/{id}",
        "DELETE /v1/models/{id}",
        "POST /v1/models/{id}/test",
        "GET /v1/me/models",
        "GET /v1/budgets/departments",
        "GET /v1/budgets/departments/{id}",
        "PUT /v1/budgets/departments/{id}",
        "DELETE /v1/budgets/departments/{id}",
        "GET /v1/settings/currency",
        "PUT /v1/settings/currency",
        "GET /v1/me/grants",
        "GET /v1/events",
    ];
    let calls = [
        "POST /v1/agent/replies",
        "POST /v1/agent/drafts",
        "POST /v1/agent/search",
        "POST /v1/agent/documents",
        "POST /v1/agent/skills",
        "POST /v1/agent/memories",
        "POST /v1/agent/profile",
        "POST /v1/agent/actions",
    ];
    let cases = probes.into_iter().map(Case::from).chain(plain.map(Case::TakesNoHiddenId));
    let usage = ["GET /v1/usage", "GET /v1/me/usage"].map(|it| Case::ProbedBy(it, "agents::usage"));
    cases.chain(usage).chain(calls.map(|operation| Case::ProbedBy(operation, BY_AGENTS))).collect()
}
