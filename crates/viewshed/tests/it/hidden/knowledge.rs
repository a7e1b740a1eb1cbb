use serde_json::json;

use super::{Case, hidden_resource, probe};
use crate::knowledge::{remember, upload};
use crate::support::App;

pub async fn cases(app: &App) -> Vec<Case> {
    let (ana, base) = (app.person("ana"), hidden_resource(app, "knowledge_base").await);
    let document = upload(&ana, &base, "plan.txt", "secret plan").await;
    let statement = remember(&ana, &base, json!({"text": "secret fact"})).await;
    let memory = remember(&ana, "me", json!({"text": "secret habit"})).await;
    let within = |operation, rest: String| {
        Case::from(probe(operation, &base).url(format!("/v1/knowledge/$ID/{rest}")))
    };
    let search = |id| {
        probe("POST /v1/search", id).body(json!({"query": "secret", "knowledge_bases": ["$ID"]}))
    };
    let with_a_source =
        |operation| Case::ProbedBy(operation, "knowledge::sharepoint::only_editors_reach_a_source");
    vec![
        search(&base).answers(200).into(),
        probe("GET /v1/passages/{id}", &statement).into(),
        probe("GET /v1/passages/{id}", &memory).into(),
        probe("GET /v1/knowledge/{kb}/documents", &base).into(),
        probe("GET /v1/knowledge/{kb}/status", &base).into(),
        (probe("POST /v1/knowledge/{kb}/documents", &base))
            .url("/v1/knowledge/$ID/documents?name=new.txt")
            .body("words")
            .into(),
        within("GET /v1/knowledge/{kb}/documents/{id}", format!("documents/{document}")),
        within("GET /v1/knowledge/{kb}/documents/{id}/file", format!("documents/{document}/file")),
        within("DELETE /v1/knowledge/{kb}/documents/{id}", format!("documents/{document}")),
        probe("GET /v1/knowledge/{kb}/statements", &base).into(),
        probe("POST /v1/knowledge/{kb}/statements", &base).body(json!({"text": "words"})).into(),
        within("DELETE /v1/knowledge/{kb}/statements/{id}", format!("statements/{statement}")),
        (probe("DELETE /v1/knowledge/{kb}/statements/{id}", &memory))
            .url("/v1/knowledge/me/statements/$ID")
            .into(),
        probe("GET /v1/knowledge/{kb}/outlets", &base).into(),
        (probe("PUT /v1/knowledge/{kb}/outlets", &base))
            .body(json!({"only": false, "to": []}))
            .into(),
        probe("GET /v1/knowledge/{kb}/sources", &base).into(),
        with_a_source("POST /v1/knowledge/{kb}/sources"),
        with_a_source("GET /v1/knowledge/{kb}/sources/{id}"),
        with_a_source("PATCH /v1/knowledge/{kb}/sources/{id}"),
        with_a_source("DELETE /v1/knowledge/{kb}/sources/{id}"),
        with_a_source("POST /v1/knowledge/{kb}/sources/{id}/sync"),
        with_a_source("GET /v1/knowledge/{kb}/sources/{id}/files"),
    ]
}
