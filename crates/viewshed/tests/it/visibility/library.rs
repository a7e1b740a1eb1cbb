use serde_json::json;
use viewshed_store::sql;

use crate::support::{App, Client, ids};

async fn state(client: &Client, id: &str) -> Option<&'static str> {
    for state in ["shelf", "offered", "removed"] {
        if ids(&client.all(&format!("/v1/library?state={state}")).await).contains(&id) {
            return Some(state);
        }
    }
    None
}

#[tokio::test]
async fn only_a_manager_pushes_and_a_removal_beats_a_later_push() {
    let app = App::start().await;
    let (ana, bo, admin) = (app.person("ana"), app.person("bo"), app.admin());
    let id = ana.create("prompt", "Quotes").await;
    let push = json!([{"department": "sales", "pushed": true}]);
    assert_eq!(
        ana.share(&id, "restricted", push.clone(), json!([])).await.expect(200)["allow"][0]["pushed"],
        false
    );
    assert_eq!(state(&bo, &id).await, Some("offered"));

    bo.put(&format!("/v1/library/{id}"), json!({"state": "removed"})).await.expect(200);
    admin.share(&id, "restricted", json!([push[0], {"person": "cy"}]), json!([])).await.expect(200);
    assert_eq!(
        (state(&bo, &id).await, state(&app.person("cy"), &id).await),
        (Some("removed"), Some("shelf"))
    );

    // The choice returns with the resource.
    admin.share(&id, "private", json!([]), json!([])).await.expect(200);
    assert_eq!(state(&bo, &id).await, None);
    admin.share(&id, "everyone", json!([]), json!([])).await.expect(200);
    assert_eq!(state(&bo, &id).await, Some("removed"));
    bo.put(&format!("/v1/library/{id}"), json!({"state": "shelf"})).await.expect(200);
    assert_eq!(app.store.count_rows("library_choices").await, 0);
}

#[tokio::test]
async fn a_base_is_not_shelvable_and_ones_own_cannot_be_removed() {
    let app = App::start().await;
    let ana = app.person("ana");
    let (base, own) =
        (ana.create("knowledge_base", "Handbook").await, ana.create("skill", "Mine").await);
    ana.put(&format!("/v1/library/{base}"), json!({"state": "shelf"}))
        .await
        .refused(422, "not_shelvable");
    ana.put(&format!("/v1/library/{own}"), json!({"state": "removed"}))
        .await
        .refused(422, "own_resource");
    ana.put(&format!("/v1/library/{own}"), json!({"state": "offered"}))
        .await
        .refused(422, "invalid_request");
    assert_eq!((state(&ana, &base).await, state(&ana, &own).await), (None, Some("shelf")));
}

#[tokio::test]
async fn access_never_consults_the_library() {
    let app = App::start().await;
    let (ana, bo) = (app.person("ana"), app.person("bo"));
    let id = ana.create("agent", "Quotes").await;
    ana.share(&id, "restricted", json!([{"person": "bo"}]), json!([])).await.expect(200);
    let answers = async || {
        let why = format!("/v1/visibility/resources/{id}/explain?person=bo");
        [
            bo.get(&format!("/v1/resources/{id}")).await,
            bo.get("/v1/resources").await,
            ana.get(&why).await,
        ]
        .map(|r| r.wire())
    };
    let offered = answers().await;
    for state in ["removed", "shelf"] {
        bo.put(&format!("/v1/library/{id}"), json!({"state": state})).await.expect(200);
        assert_eq!(answers().await, offered);
    }
    ana.share(&id, "private", json!([]), json!([])).await.expect(200);
    assert!(!bo.sees(&id).await, "having it on the shelf grants nothing");
}

#[tokio::test]
async fn sharing_with_a_group_of_200_writes_no_row_per_member() {
    let app = App::start().await;
    let member = |n| json!({"kind": "person", "id": format!("m{n}"), "name": "M", "email": format!("m{n}@example.com"), "groups": ["big"]});
    let group = json!({"kind": "group", "id": "big", "name": "Big"});
    app.import_records([group].into_iter().chain((0..200).map(member)).collect()).await;
    let id = app.admin().create("agent", "Quotes").await;

    let store = app.store.open().await;
    let tables = match store.db().is_sqlite() {
        true => "SELECT name FROM sqlite_schema WHERE type = 'table'",
        false => "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
    };
    let count_rows = async || {
        let mut rows = 0;
        // The audit chain is sealed in the background, at its own pace.
        for (table,) in sql(tables).all::<(String,)>(store.db()).await.unwrap() {
            if !table.starts_with("audit_") || table == "audit_entries" {
                rows +=
                    sql(format!("SELECT COUNT(*) FROM {table}")).count(store.db()).await.unwrap();
            }
        }
        rows
    };
    let before = count_rows().await;
    app.admin().share(&id, "restricted", json!([{"group": "big"}]), json!([])).await.expect(200);
    assert_eq!(count_rows().await - before, 2, "one row in the log and one in the audit trail");
    assert_eq!(state(&app.person("m199"), &id).await, Some("shelf"));
}

async fn news_of(app: &App, person: &str) -> Vec<String> {
    let items = app.person(person).all("/v1/news").await;
    let mut names: Vec<String> =
        items.iter().map(|it| it["name"].as_str().unwrap().into()).collect();
    names.sort();
    names
}

#[tokio::test]
async fn what_is_newly_shared_is_news_until_it_is_marked_as_seen() {
    let app = App::start().await;
    let (ana, bo) = (app.person("ana"), app.person("bo"));
    let base = ana.create("knowledge_base", "Base").await;
    let prompt = ana.create("prompt", "Prompt").await;
    let skill = ana.create("skill", "Skill").await;
    let share = async |id: &str, allow, deny| {
        ana.share(id, "restricted", allow, deny).await.expect(200);
    };
    let (sales, none) = (|| json!([{"department": "sales"}]), || json!([]));
    share(&base, sales(), none()).await;
    share(&prompt, json!([{"person": "bo"}]), none()).await;
    share(&skill, sales(), json!([{"group": "contractors"}])).await;
    assert_eq!(news_of(&app, "bo").await, ["Base", "Prompt"]);
    assert_eq!(news_of(&app, "ana").await, [""; 0], "her own are no news");
    assert_eq!(app.store.count_rows("news_seen").await, 0, "sharing writes no row for Bo");

    let marked = bo.post("/v1/news/seen", json!({"ids": [base, skill]})).await.expect(200);
    assert_eq!(marked, json!({"marked": 1}));
    assert_eq!(news_of(&app, "bo").await, ["Prompt"]);
    bo.post("/v1/news/seen", json!({})).await.expect(200);

    // Rules that Bo cannot read are replaced, and he sees what he saw before.
    share(&base, json!([{"person": "bo"}]), json!([{"person": "cy"}])).await;
    share(&prompt, sales(), none()).await;
    assert_eq!(news_of(&app, "bo").await, [""; 0]);

    // It makes no difference how he comes to see something.
    app.person("dee").share(&skill, "restricted", sales(), none()).await.expect(200);
    assert_eq!(news_of(&app, "bo").await, ["Skill"]);
    app.admin().patch("/v1/people/cy", json!({"department": "sales"})).await.expect(200);
    assert_eq!(news_of(&app, "cy").await, ["Prompt", "Skill"]);
    app.deny(&skill, json!({"person": "bo"})).await;
    assert_eq!(news_of(&app, "bo").await, [""; 0]);

    app.admin().delete("/v1/people/bo").await.expect(204);
    assert_eq!(app.store.count_rows("news_seen").await, 0);
}

/// Resources of Dee's, numbered from `from`, that everyone but the contractors can see.
async fn share_widely(app: &App, from: usize, count: usize) {
    let resource = |n: usize| {
        let deny = if n.is_multiple_of(3) { json!([{"group": "contractors"}]) } else { json!([]) };
        json!({"kind": "resource", "id": format!("r{n}"), "type": "prompt", "name": format!("R{n}"), "owner": "dee", "org_wide": true, "deny": deny})
    };
    app.import_records((from..from + count).map(resource).collect()).await;
}

async fn mark_all(app: &App, person: &str) -> serde_json::Value {
    app.person(person).post("/v1/news/seen", json!({})).await.expect(200)["marked"].clone()
}

#[tokio::test]
async fn people_who_have_seen_everything_share_one_list_of_it() {
    let mut app = App::start().await;
    share_widely(&app, 0, 600).await;
    assert_eq!([mark_all(&app, "ana").await, mark_all(&app, "bo").await], [600, 400]);
    let long = sql("SELECT COUNT(*) FROM news_seen WHERE resources <> '' OR excepted <> ''");
    assert_eq!(long.count(app.store.open().await.db()).await.unwrap(), 0);
    assert_eq!(app.store.count_rows("news_rosters").await, 2, "everyone's, and the contractors'");

    app.person("dee").delete("/v1/resources/r1").await.expect(204);
    share_widely(&app, 601, 1).await;
    assert_eq!(news_of(&app, "bo").await, ["R601"]);
    app.restart(&[]).await;
    assert_eq!(news_of(&app, "bo").await, ["R601"]);

    // A roster goes with the last row that names it.
    share_widely(&app, 700, 90).await;
    assert_eq!(mark_all(&app, "ana").await, 91);
    assert_eq!(app.store.count_rows("news_rosters").await, 3);
    assert_eq!(mark_all(&app, "bo").await, 61);
    assert_eq!(app.store.count_rows("news_rosters").await, 2);
    app.admin().delete("/v1/people/bo").await.expect(204);
    assert_eq!(app.store.count_rows("news_rosters").await, 1);
    assert_eq!(news_of(&app, "ana").await, [""; 0]);
}

#[tokio::test]
async fn a_row_of_news_that_names_no_roster_still_holds() {
    let app = App::start().await;
    share_widely(&app, 0, 100).await;
    let ids: Vec<_> = (1..100).map(|n| format!("r{n}")).collect();
    let row = sql(
        "INSERT INTO news_seen (org, person, resources) SELECT id, 'ana', $1 FROM organisations",
    );
    row.bind(ids.join(" ")).commit(&app.store.open().await).await.unwrap();
    assert_eq!(news_of(&app, "ana").await, ["R0"]);
    assert_eq!(mark_all(&app, "ana").await, 1);
    assert_eq!(news_of(&app, "ana").await, [""; 0]);
}
