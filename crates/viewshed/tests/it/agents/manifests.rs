use serde_json::json;

use super::rig::{Listener, MANIFEST, Rig, SCOPES, webhook};
use crate::support::App;

#[tokio::test]
async fn a_closed_address_is_refused_when_saved() {
    let (app, hook) = (App::start().await, Listener::start().await);
    let ana = app.person("ana");
    let path = format!("/v1/agents/{}/manifest", ana.create("agent", "Helper").await);
    let relay = |url: &str| json!({"relay": {"kind": "webhook", "url": url}});
    ana.put(&path, relay(&hook.url)).await.refused(422, "egress_refused");
    ana.put(&path, relay("not a url")).await.refused(422, "invalid_request");
    let tool = json!({"type": "connected_app", "name": "App", "content": {"url": hook.url}});
    ana.post("/v1/resources", tool).await.refused(422, "egress_refused");
    let model = json!({"name": "Local", "url": hook.url, "model": "small"});
    app.admin().post("/v1/models", model).await.refused(422, "egress_refused");
    assert!(hook.is_idle().await);
}

#[tokio::test]
async fn hidden_bindings_cannot_be_made_are_not_shown_and_survive_a_save() {
    let rig = Rig::start().await;
    let (ana, max) = (rig.person("ana"), rig.person("max"));
    let before = ana.get("/v1/resources/helper").await.wire();
    max.put(MANIFEST, webhook(&rig.hook.url)).await.not_found();

    let mut shown = max.get(MANIFEST).await.expect(200);
    assert_eq!(shown["knowledge_bases"], json!([]));
    shown["connected_apps"] = json!([]);
    assert_eq!(max.put(MANIFEST, shown.clone()).await.expect(200), shown);
    let kept = ana.get(MANIFEST).await.expect(200);
    assert_eq!(
        (&kept["knowledge_bases"], &kept["connected_apps"]),
        (&json!(["pricing"]), &json!([]))
    );
    assert_eq!(ana.get("/v1/resources/helper").await.wire(), before);
    ana.put(MANIFEST, json!({})).await.refused(422, "invalid_request");
}

#[tokio::test]
async fn a_new_address_starts_afresh() {
    let rig = Rig::start().await;
    rig.grant("bo", &SCOPES).await;
    let asked = rig.ask("bo", "Said to the old server").await;
    let approval = rig.request(&asked.data, json!({})).await;
    let queued = rig.send("bo", &asked.conversation, "Queued").await;
    let _held = rig.hook.next().await;

    let (max, new_hook) = (rig.person("max"), Listener::start().await);
    let mut moved = max.get(MANIFEST).await.expect(200);
    moved["relay"]["url"] = json!(new_hook.url);
    max.put(MANIFEST, moved).await.expect(200);

    assert_eq!(rig.message("bo", &queued).await["delivery"]["status"], "cancelled");
    assert_eq!(rig.person("bo").get(&approval).await.expect(200)["state"], "cancelled");
    assert_eq!(rig.person("ana").get(MANIFEST).await.expect(200)["knowledge_bases"], json!([]));
    rig.call("profile", &asked.data, json!({})).await.refused(401, "unauthenticated");
    let token = rig.rotate("helper", json!({})).await;
    rig.call_as(&token, "replies", &asked.data, json!({"text": "Hi"})).await.not_found();

    rig.send("bo", &asked.conversation, "Said to the new one").await;
    let data = new_hook.accept().await["data"].take();
    assert_eq!(data["message"]["text"], "Said to the new one");
    assert_eq!((&data["scopes"], &data["history"]), (&json!([]), &json!([])));
}

#[tokio::test]
async fn what_counts_is_granted_and_requested_at_each_call() {
    let rig = Rig::start().await;
    let data = rig.ask("bo", "Hello").await.data;
    let profile = async || rig.call("profile", &data, json!({})).await;
    profile().await.refused(403, "scope_required");
    rig.grant("bo", &["profile:read"]).await;
    assert_eq!(profile().await.expect(200), json!({"name": "Bo", "email": "bo@example.com"}));
    rig.person("bo").delete("/v1/agents/helper/membership").await.expect(204);
    profile().await.refused(403, "scope_required");

    rig.grant("bo", &["profile:read"]).await;
    let mut narrowed = webhook(&rig.hook.url);
    narrowed["requested_scopes"] = json!([]);
    rig.person("ana").put(MANIFEST, narrowed).await.expect(200);
    profile().await.refused(403, "scope_required");
    let ahead = json!({"granted_scopes": ["memory:read"]});
    rig.person("bo")
        .put("/v1/agents/helper/membership", ahead)
        .await
        .refused(422, "scope_not_requested");
}

#[tokio::test]
async fn a_takedown_stops_deliveries_and_calls_until_it_is_lifted() {
    let rig = Rig::start().await;
    let asked = rig.ask("bo", "Hello").await;
    let queued = rig.send("bo", &asked.conversation, "Queued").await;
    let _held = rig.hook.next().await;
    let path = "/v1/agents/helper/takedown";
    rig.person("bo").send("PUT", path, "").await.refused(403, "forbidden");
    rig.person("max").send("PUT", path, "").await.expect(204);

    assert_eq!(rig.message("bo", &queued).await["delivery"]["status"], "cancelled");
    rig.call("replies", &asked.data, json!({"text": "Hi"})).await.not_found();
    rig.try_send("bo", &asked.conversation, "More").await.refused(409, "agent_unavailable");
    rig.person("max").delete(path).await.expect(204);
    let again = rig.ask_in("bo", &asked.conversation, "Again").await;
    assert_eq!(again.data["history"], json!([{"role": "user", "text": "Hello"}]));
}

#[tokio::test]
async fn a_webhook_reaches_only_what_its_owner_can_see() {
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &["knowledge:read"]).await;
    let asked = rig.ask("bo", "Hello").await;
    assert_eq!(rig.search(&asked.data, "discount").await.len(), 1);
    rig.app.deny("pricing", json!({"person": "ana"})).await;
    assert!(rig.search(&asked.data, "discount").await.is_empty());

    rig.suspend("ana", true).await;
    rig.try_send("bo", &asked.conversation, "More").await.refused(409, "agent_unavailable");
    rig.call("replies", &asked.data, json!({"text": "Hi"})).await.not_found();
}

#[tokio::test]
async fn old_credentials_end_at_once_or_after_their_grace() {
    let rig = Rig::start().await;
    let data = rig.ask("bo", "Hello").await.data;
    let status =
        async |token: &str| rig.call_as(token, "drafts", &data, json!({"text": "H"})).await.status;
    let second = rig.rotate("helper", json!({"grace_seconds": 3600})).await;
    assert_eq!((status(&rig.token).await, status(&second).await), (200, 200));
    let third = rig.rotate("helper", json!({"grace_seconds": 1})).await;
    crate::support::eventually("the grace ends", async || {
        (status(&second).await == 401).then_some(())
    })
    .await;
    assert_eq!((status(&rig.token).await, status(&third).await), (401, 200));
    rig.person("ana").send("POST", "/v1/agents/helper/credentials", "").await.expect(201);
    assert_eq!(status(&third).await, 401);
}

#[tokio::test]
async fn the_preview_counts_who_would_get_nothing_from_a_bound_base() {
    let rig = Rig::start().await;
    let version = rig.person("ana").sharing("helper").await["version"].take();
    let save = json!({"version": version, "level": "everyone", "allow": [], "deny": []});
    let path = "/v1/visibility/resources/helper/preview";
    let warnings =
        rig.person("ana").post(path, save.clone()).await.expect(200)["warnings"].to_string();
    // Of seven people, two are in Sales.
    assert!(warnings.contains("pricing") && warnings.contains(":5"), "{warnings}");
    assert_eq!(rig.person("dee").post(path, save).await.expect(200)["warnings"], json!([]));
}
