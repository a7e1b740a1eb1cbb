use futures_util::future::join_all;
use serde_json::json;

use crate::support::{App, Client};

fn keyed(client: &Client, key: &str) -> Client {
    client.with_header("viewshed-once", key)
}

#[tokio::test]
async fn a_repeated_creation_makes_nothing_and_names_the_first() {
    let app = App::start().await;
    let admin = app.admin();
    let agent = admin.create("agent", "Helper").await;
    let model = json!({"name": "M", "url": "https://models.example.com/v1", "model": "m"});
    for (path, body, is_named) in [
        ("/v1/resources", json!({"type": "prompt", "name": "P"}), true),
        ("/v1/people", json!({"name": "Flo", "email": "flo@example.com"}), true),
        ("/v1/groups", json!({"name": "G"}), true),
        ("/v1/departments", json!({"name": "D"}), true),
        ("/v1/roles", json!({"name": "R"}), true),
        ("/v1/models", model, true),
        ("/v1/conversations", json!({"agent": agent}), true),
        ("/v1/knowledge/me/statements", json!({"text": "S"}), false),
        ("/v1/keys", json!({"name": "K", "scopes": ["scim"]}), false),
    ] {
        let before = admin.all(path).await.len();
        let made = keyed(&admin, path).post(path, body.clone()).await.expect(201);
        let again = keyed(&admin, path).post(path, body).await;
        again.refused(409, "already_done");
        assert_eq!(admin.all(path).await.len(), before + 1, "{path}");
        if is_named {
            assert_eq!(again.header("viewshed-made"), made["id"], "{path}");
        }
    }
}

#[tokio::test]
async fn of_tries_that_race_one_is_carried_out_and_a_restart_forgets_nothing() {
    let mut app = App::start().await;
    let new = json!({"type": "prompt", "name": "Race"});
    let ana = keyed(&app.person("ana"), "k");
    let replies = join_all((0..8).map(|_| ana.post("/v1/resources", new.clone()))).await;
    let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 409, 409, 409, 409, 409, 409, 409]);

    app.restart(&[]).await;
    let ana = keyed(&app.person("ana"), "k");
    ana.post("/v1/resources", new).await.refused(409, "already_done");
    assert_eq!(ana.all("/v1/resources").await.len(), 1);
}

#[tokio::test]
async fn a_repeat_is_known_before_its_own_change_makes_it_stale_or_missing() {
    let app = App::start().await;
    let ana = app.person("ana");
    let path = format!("/v1/resources/{}", ana.create("prompt", "P").await);
    let editing = keyed(&ana, "edit").with_header("if-match", ana.get(&path).await.header("etag"));
    editing.patch(&path, json!({"name": "Q"})).await.expect(200);
    editing.patch(&path, json!({"name": "Q"})).await.refused(409, "already_done");

    keyed(&ana, "delete").delete(&path).await.expect(204);
    keyed(&ana, "delete").delete(&path).await.refused(409, "already_done");
    keyed(&ana, "other").delete(&path).await.not_found();
}

#[tokio::test]
async fn a_key_is_one_persons_is_not_spent_by_a_refusal_and_is_forgotten_in_time() {
    let app = App::start().await;
    let (ana, new) = (app.person("ana"), json!({"type": "prompt", "name": "P"}));
    let refused = keyed(&ana, "k").post("/v1/groups", json!({"name": "G"})).await;
    refused.refused(403, "capability_required");
    keyed(&ana, "k").post("/v1/resources", new.clone()).await.expect(201);
    keyed(&app.person("bo"), "k").post("/v1/resources", new.clone()).await.expect(201);
    let long = keyed(&ana, &"k".repeat(201)).post("/v1/resources", new.clone()).await;
    assert!(long.refused(422, "invalid_request").contains("Viewshed-Once"));

    app.store.move_clock(std::time::Duration::from_hours(8 * 24));
    keyed(&ana, "later").post("/v1/resources", new).await.expect(201);
    let only_the_later = async || (app.store.count_rows("receipts").await == 1).then_some(());
    crate::support::eventually("old receipts are forgotten", only_the_later).await;
}
