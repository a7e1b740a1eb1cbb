mod accounts;
mod guarded;
mod oauth;
mod tools;

use axum::http::StatusCode;
use axum::response::Redirect;
use serde_json::json;

use super::rig::{Listener, MANIFEST, Rig, TicketApp, fields, text, webhook};
use crate::support::eventually;

const APP: &str = "/v1/resources/tickets";

#[tokio::test]
async fn readers_get_tools_editors_the_address_and_nobody_the_secret() {
    let rig = Rig::start().await;
    let app = rig.connect_app().await;
    let tools = json!([{"name": "open_ticket", "description": "Opens a ticket", "policy": "ask"}]);
    let read = rig.person("bo").get(APP).await.expect(200)["content"].take();
    assert_eq!(read, json!({"auth": "shared", "tools": tools}));
    let mut edited = rig.person("max").get(APP).await.expect(200)["content"].take();
    let tool = edited["tools"].take()[0].take();
    assert_eq!(fields(&tool), "changed description etag name policy suggested");
    assert!(text(&edited["redirect_uri"].take()).ends_with("/apps/tickets/callback"));
    assert_eq!(
        edited,
        json!({"auth": "shared", "tools": null, "url": app.url, "authenticated": true,
            "header": "Authorization", "scheme": "Bearer", "client_id": null,
            "has_client_secret": false, "issuer": null, "redirect_uri": null, "error": null,
            "left_out": []})
    );
}

#[tokio::test]
async fn a_new_address_gets_neither_the_secret_nor_pending_approvals() {
    let rig = Rig::start().await;
    let (old, new) = (rig.connect_app().await, TicketApp::start().await);
    rig.grant("bo", &["actions:request"]).await;
    let data = rig.ask("bo", "Hello").await.data;
    let pending = rig.request(&data, json!({})).await;
    let save =
        async |url: &str| rig.person("max").patch(APP, json!({"content": {"url": url}})).await;
    assert_eq!(save(&old.url).await.expect(200)["content"]["authenticated"], true);
    assert_eq!(rig.person("bo").get(&pending).await.expect(200)["state"], "pending");

    save(&new.url).await.expect(200);
    rig.decide("bo", &pending, true).await.refused(409, "already_decided");
    let fresh = rig.request(&data, json!({"title": "New"})).await;
    rig.decide("bo", &fresh, true).await.expect(200);
    rig.await_state("bo", &fresh, "succeeded").await;
    assert_eq!(new.calls(), [json!({"arguments": {"title": "New"}, "authorization": null})]);
}

#[tokio::test]
async fn an_app_that_redirects_is_not_followed_and_its_markers_show_nowhere() {
    let (rig, target) = (Rig::start().await, TicketApp::start().await);
    let to = target.url.clone();
    let redirecting = axum::Router::new().fallback(async move || Redirect::temporary(&to));
    let url = format!("{}/url-marker", super::rig::serve(redirecting).await);
    let content = json!({"content": {"url": url, "secret": "secret-marker"}});
    let saved = rig.person("ana").patch(APP, content).await.expect(200);
    assert!(saved["content"]["error"].is_string(), "{saved}");
    let hook = Listener::start().await;
    rig.person("ana")
        .put(MANIFEST, webhook(&format!("{}/hook-marker", hook.url)))
        .await
        .expect(200);
    let token = rig.rotate("helper", json!({})).await;

    rig.grant("bo", &["actions:request"]).await;
    let conversation = rig.open("bo", "helper").await;
    rig.send("bo", &conversation, "text-marker").await;
    let data = hook.next().await.answer(StatusCode::GONE)["data"].take();
    let request = rig.call_as(&token, "actions", &data, super::rig::action(json!({}))).await;
    let approval = format!("/v1/approvals/{}", text(&request.expect(202)["id"]));
    rig.decide("bo", &approval, true).await.expect(200);
    rig.await_state("bo", &approval, "failed").await;
    assert!(target.calls().is_empty());

    let mut seen = rig.person("ana").get("/v1/agents/helper/deliveries").await.text();
    for path in [
        APP,
        MANIFEST,
        "/v1/resources",
        "/v1/resources/helper",
        "/v1/agents/helper",
        "/v1/approvals",
    ] {
        seen += &rig.person("bo").get(path).await.text();
    }
    seen += &rig.app.server.log();
    assert!(!seen.contains("marker"), "{seen}");
}

#[tokio::test]
async fn a_failed_listing_is_tried_again() {
    let rig = Rig::start().await;
    rig.connect_app().await;
    rig.execute("UPDATE connected_apps SET tools = '[]', tools_error = 'down', listed_at = 1")
        .await;
    eventually("the tools are listed", async || {
        rig.person("bo").get(APP).await.expect(200)["content"]["tools"].get(0).cloned()
    })
    .await;
}
