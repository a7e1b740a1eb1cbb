use serde_json::{Value, json};

use super::prompts;
use crate::support::App;

fn column<'a>(items: &'a [Value], name: &str) -> Vec<&'a str> {
    items.iter().map(|item| item[name].as_str().unwrap_or_default()).collect()
}

#[tokio::test]
async fn the_trail_needs_audit_read_and_filters() {
    let app = App::start().await;
    let (ana, eve) = (app.person("ana"), app.person("eve"));
    let secret = json!({"type": "prompt", "name": "Plan", "description": "hush", "content": {"text": "hush"}});
    let made = ana.post("/v1/resources", secret).await.expect(201);
    let id = made["id"].as_str().unwrap();
    app.person("dee")
        .share(id, "restricted", json!([{"person": "dee"}]), json!([]))
        .await
        .expect(200);
    ana.delete(&format!("/v1/resources/{id}")).await.expect(204);
    for path in ["/v1/audit", "/v1/audit?format=csv", "/v1/audit/checkpoint"] {
        app.person("max").get(path).await.refused(403, "capability_required");
    }

    let entries = eve.all(&format!("/v1/audit?resource={id}&limit=2")).await;
    let actions = ["resource.deleted", "sharing.changed", "resource.created"];
    assert_eq!(column(&entries, "action"), actions);
    assert_eq!(column(&entries, "actor_name"), ["Ana", "Dee", "Ana"]);
    assert_eq!(column(&entries, "resource_name"), ["Plan"; 3]);
    assert_eq!(column(&entries, "flag"), ["", "self_grant", ""]);
    assert!(column(&entries, "credential").iter().all(|key| key.starts_with("key_")));
    assert_eq!(entries[1]["before"]["allow"], json!([]));
    assert!(!eve.get("/v1/audit?format=jsonl").await.text().contains("hush"));

    let (at, position) = (entries[1]["at"].as_str().unwrap(), &entries[1]["position"]);
    for (filter, expected) in [
        ("actor=dee".into(), &actions[1..2]),
        (format!("since={at}"), &actions[..2]),
        (format!("until={at}&actor=ana"), &actions[2..]),
        (format!("after={position}"), &actions[..1]),
        ("action=sharing.changed,resource.deleted".into(), &actions[..2]),
        (format!("flagged=true&since={at}"), &actions[1..2]),
        ("action=sharing,own".into(), &actions[1..2]),
        ("subject=bo".into(), &["person.created"]),
        ("resource=nothing".into(), &[]),
    ] {
        let found = eve.all(&format!("/v1/audit?{filter}")).await;
        assert_eq!(column(&found, "action"), expected, "{filter}");
    }
    let backwards = format!("since={at}&until=2020-01-01T00:00:00Z");
    for bad in
        ["since=soon", "format=xml", "format=csv&limit=5", "cursor=x", "actor=%20", &backwards]
    {
        eve.get(&format!("/v1/audit?{bad}")).await.refused(422, "invalid_request");
    }

    let other = app.store.create_org("other").await;
    let theirs = app.server.bearer(&other.admin_token).all("/v1/audit").await;
    assert_eq!(column(&theirs, "action"), ["key.created", "token.created", "person.created"]);
}

#[tokio::test]
async fn exports_are_whole_and_hold_no_formula() {
    let app = App::start().await;
    app.import(&prompts("p", 1_200)).await;
    let names = ["=1+1", "@SUM(A1)", "-2+3", "+1", "a\",=cmd;=x", "Kế hoạch"];
    for name in names {
        app.person("ana").create("prompt", name).await;
    }
    let eve = app.person("eve");
    eve.get("/v1/audit/checkpoint").await.expect(200);
    let mut listed = eve.all("/v1/audit?limit=200").await;
    listed.reverse();
    let lines = eve.get("/v1/audit?format=jsonl").await.text();
    let exported: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(exported, listed);

    let file = eve.get("/v1/audit?format=csv&actor=ana").await;
    assert_eq!(file.header("content-type"), "text/csv; charset=utf-8");
    let rows = csv::Reader::from_reader(&file.bytes[..]).into_deserialize();
    let rows: Vec<std::collections::HashMap<String, String>> = rows.map(Result::unwrap).collect();
    let shown: Vec<_> = rows.iter().map(|row| row["resource_name"].as_str()).collect();
    assert_eq!(shown, ["'=1+1", "'@SUM(A1)", "'-2+3", "'+1", names[4], names[5]]);
    assert_eq!(rows[0]["after"].parse::<Value>().unwrap()["name"], "=1+1");
}

#[tokio::test]
async fn a_sharing_history_counts_nothing_but_itself() {
    let app = App::start().await;
    let (ana, dee) = (app.person("ana"), app.person("dee"));
    let mut cursors = Vec::new();
    for others in [0, 30] {
        let id = ana.create("prompt", "Plan").await;
        app.import(&prompts(&id, others)).await;
        ana.share(&id, "restricted", json!([{"department": "sales"}]), json!([])).await.expect(200);
        ana.patch(&format!("/v1/resources/{id}"), json!({"name": "Renamed"})).await.expect(200);
        app.deny(&id, json!({"group": "contractors"})).await;
        let path = format!("/v1/visibility/resources/{id}/history?limit=1");
        cursors.push(ana.get(&path).await.expect(200)["next_cursor"].clone());

        let changes = ana.all(&path).await;
        let mut newest = changes[0].clone();
        newest["at"].take();
        let state = |version, deny| {
            json!({
                "version": version, "owner": {"id": "ana", "name": "Ana"}, "level": "restricted",
                "allow": [{"department": "sales", "name": "Sales", "pushed": false}], "deny": deny,
            })
        };
        let denied = json!([{"group": "contractors", "name": "Contractors", "pushed": false}]);
        assert_eq!(
            newest,
            json!({
                "at": null, "action": "sharing.changed", "actor": null,
                "before": state(2, json!([])), "after": state(3, denied),
            })
        );
        assert_eq!(
            column(&changes, "action"),
            ["sharing.changed", "sharing.changed", "resource.created"]
        );
        assert_eq!(changes[1]["actor"]["name"], "Ana");
        assert_eq!(ana.get(&format!("{path}&page=2")).await.expect(200)["items"][0], changes[1]);

        let owner = format!("/v1/visibility/resources/{id}/owner");
        dee.put(&owner, json!({"person": "cy"})).await.expect(200);
        ana.get(&path).await.refused(403, "forbidden");
        assert_eq!(app.person("cy").all(&path).await[0]["action"], "owner.changed");
    }
    assert_eq!(cursors[0], cursors[1]);
}

#[tokio::test]
async fn a_reused_id_starts_a_new_history() {
    let app = App::start().await;
    let made = |owner| json!({"kind": "resource", "id": "r", "type": "prompt", "name": "R", "owner": owner});
    let deleted = json!({"kind": "resource", "id": "r", "deleted": true});
    app.import_records(json!([made("ana")])).await;
    app.deny("r", json!({"person": "bo"})).await;
    app.import_records(json!([deleted, made("cy")])).await;
    let changes = app.person("cy").all("/v1/visibility/resources/r/history").await;
    assert_eq!(column(&changes, "action"), ["resource.created"]);
    assert_eq!(changes[0]["after"]["owner"]["id"], "cy");
}
