//! What the log holds at its most talkative.

use serde_json::{Value, json};

use crate::agents::rig::{Listener, MANIFEST, Rig, SCOPES, webhook};
use crate::support::eventually;

#[tokio::test]
async fn no_secret_or_text_reaches_the_log() {
    let mut rig = Rig::start().await;
    let talkative =
        ["--allow-egress", "127.0.0.0/8", "--log-level", "debug", "--log-format", "json"];
    rig.app.restart(&talkative).await;
    let (rig, hook) = (rig.with_document().await, Listener::start().await);
    let (ana, _app) = (rig.app.signed_in("ana").await, rig.connect_app().await);
    rig.grant("ana", &SCOPES).await;

    let asked = rig.ask("ana", "marker question").await;
    rig.search(&asked.data, "marker discount").await;
    let approval = rig.request(&asked.data, json!({"title": "marker argument"})).await;
    rig.reply(&asked.data, "marker answer").await;
    rig.decide("ana", &approval, true).await.expect(200);
    rig.await_state("ana", &approval, "succeeded").await;

    // Faults are where text is most often quoted.
    ana.put(MANIFEST, webhook(&format!("{}/marker", hook.url))).await.expect(200);
    rig.send("ana", &asked.conversation, "marker question").await;
    ana.get("/v1/resources?marker=marker").await.expect(422);
    ana.get("/marker/marker?q=marker").await;
    ana.send("POST", "/v1/knowledge/pricing/documents?name=marker.pdf", "marker").await.expect(422);
    rig.app
        .server
        .bearer("marker")
        .with_header("x-request-id", "the-last-one")
        .get("/v1/me")
        .await
        .expect(401);

    let log = eventually("the last request is logged", async || {
        Some(rig.app.server.log()).filter(|log| log.contains("the-last-one") && log.ends_with('\n'))
    });
    let log = log.await;
    for secret in ["marker", "37 percent", "vst_", "vss_", "vsl_", "vsk_", "vsa_", "whsec_"] {
        assert!(!log.contains(secret), "{secret} is in the log");
    }
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let last = lines.iter().find(|line| line["request_id"] == "the-last-one").unwrap();
    assert_eq!((&last["route"], &last["status"]), (&json!("/v1/me"), &json!(401)));
}
