use serde_json::{Value, json};

use crate::support::{App, Client};

/// Of two changes to one state, the second is refused, unless it names the newer state or none.
async fn second_is_refused(client: &Client, method: &str, path: &str, bodies: [Value; 2]) {
    let [first, second] = bodies;
    let as_read = client.with_header("if-match", client.get(path).await.header("etag"));
    let saved = as_read.json(method, path, first.clone()).await;
    let state = saved.expect(200);
    as_read.json(method, path, second.clone()).await.refused(412, "precondition_failed");
    let now = client.get(path).await;
    assert_eq!((now.expect(200), now.header("etag")), (state, saved.header("etag")), "{path}");
    client
        .with_header("if-match", saved.header("etag"))
        .json(method, path, second)
        .await
        .expect(200);
    client.json(method, path, first).await.expect(200);
}

#[tokio::test]
async fn a_change_to_an_older_state_is_refused() {
    let app = App::start().await;
    let admin = app.admin();
    let new = json!({"name": "M", "url": "https://models.example.com/v1", "model": "m"});
    let model = admin.post("/v1/models", new).await.expect(201);
    let model = format!("/v1/models/{}", model["id"].as_str().unwrap());
    for (path, field, first, second) in [
        ("/v1/people/ana", "roles", json!(["curator", "auditor"]), json!([])),
        ("/v1/groups/contractors", "roles", json!(["curator"]), json!(["auditor"])),
        ("/v1/departments/sales", "name", json!("Selling"), json!("Trade")),
        ("/v1/roles/curator", "capabilities", json!(["audit.read"]), json!(["skill.manage"])),
        (&model, "groups", json!(["contractors"]), json!([])),
    ] {
        second_is_refused(&admin, "PATCH", path, [json!({field: first}), json!({field: second})])
            .await;
    }
    let manifest = format!("/v1/agents/{}/manifest", admin.create("agent", "A").await);
    let asking = |scope: &str| json!({"relay": null, "requested_scopes": [scope]});
    second_is_refused(&admin, "PUT", &manifest, ["memory:read", "profile:read"].map(asking)).await;
}

#[tokio::test]
async fn an_etag_does_not_move_with_what_its_reader_is_not_shown() {
    let app = App::start().await;
    let (ana, max) = (app.person("ana"), app.person("max"));
    let agent = ana.create("agent", "A").await;
    ana.share(&agent, "restricted", json!([{"person": "max"}]), json!([])).await.expect(200);
    let manifest = format!("/v1/agents/{agent}/manifest");
    let tags = async || {
        let (agent, person) = (max.get(&manifest).await, max.get("/v1/people/bo").await);
        assert_eq!((agent.status, person.status), (200, 200));
        [agent.header("etag").to_owned(), person.header("etag").to_owned()]
    };
    let before = tags().await;
    let hidden = ana.create("knowledge_base", "Private").await;
    let bound = json!({"relay": null, "knowledge_bases": [hidden]});
    ana.put(&manifest, bound).await.expect(200);
    app.admin().patch("/v1/people/bo", json!({"suspended": true})).await.expect(200);
    assert_eq!(tags().await, before);

    let as_read = max.with_header("if-match", &before[0]);
    as_read.put(&manifest, json!({"relay": null})).await.expect(200);
    let wrong = app.person("cy").with_header("if-match", "\"0\"");
    wrong.put(&manifest, json!({"relay": null})).await.not_found();
}

#[tokio::test]
async fn a_tag_may_be_weak_or_one_of_a_list_and_a_garbled_one_matches_nothing() {
    let app = App::start().await;
    let (admin, path) = (app.admin(), "/v1/people/ana");
    let read = admin.get(path).await;
    let (tag, same) = (read.header("etag"), json!({"name": read.expect(200)["name"]}));
    for (tags, status) in [
        ("*".into(), 200),
        (format!("W/{tag}"), 200),
        (format!("\"0\", {tag}"), 200),
        (tag.trim_matches('"').to_owned(), 412),
        ("\"a b\"".into(), 412),
        ("W/".into(), 412),
    ] {
        admin.with_header("if-match", &tags).patch(path, same.clone()).await.expect(status);
    }
}
