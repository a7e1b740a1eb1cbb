use serde_json::{Value, json};

use super::{ask, decide, question, start, with};
use crate::support::App;

/// Every result's id or name, by following tokens. Only the first request gives the limit.
async fn search(app: &App, entity: &str, request: Value, limit: Option<usize>) -> Vec<String> {
    let (mut found, mut page) = (Vec::new(), json!({"limit": limit}));
    loop {
        let request = with(request.clone(), "page", page);
        let answer = ask(app, &format!("search/{entity}"), request).await.expect(200);
        let results = answer["results"].as_array().unwrap();
        assert!(
            results.len() <= limit.unwrap_or(1_000) && answer["page"]["count"] == results.len()
        );
        let key = if entity == "action" { "name" } else { "id" };
        found.extend(results.iter().map(|result| result[key].as_str().unwrap().to_owned()));
        if answer["page"]["next_token"] == "" {
            assert_eq!(answer["page"]["total"], found.len());
            return found;
        }
        page = json!({"token": answer["page"]["next_token"]});
    }
}

#[tokio::test]
async fn searches_agree_with_evaluations() {
    let app = start().await;
    app.admin().patch("/v1/people/eve", json!({"suspended": true})).await.expect(200);
    let people = ["ana", "bo", "cy", "dee", "eve", "max", app.org.admin.as_str()];
    let mut allowed = Vec::new();
    let mut all = Vec::new();
    for person in people {
        for action in ["read", "share", "write"] {
            for id in ["draft", "handbook", "quotes"] {
                all.push([person, action, id]);
                if decide(&app, question(person, action, id)).await {
                    allowed.push([person, action, id]);
                }
            }
        }
    }
    assert!(allowed.len() > 15 && allowed.len() < all.len() / 2);
    for (open, entity) in ["subject", "action", "resource"].into_iter().enumerate() {
        for asked in all.iter().filter(|asked| asked[open] == all[0][open]) {
            let fits = |fact: &&[&str; 3]| (0..3).all(|at| at == open || fact[at] == asked[at]);
            let expected: Vec<_> = allowed.iter().filter(fits).map(|fact| fact[open]).collect();
            let found = search(&app, entity, question(asked[0], asked[1], asked[2]), Some(2)).await;
            assert_eq!(found, expected, "{entity} of {asked:?}");
        }
    }
}

#[tokio::test]
async fn a_long_search_is_complete() {
    let app = start().await;
    let skill = |number: usize| {
        let id = format!("s{number:04}");
        json!({"kind": "resource", "id": id, "type": "skill", "name": "S", "owner": "cy", "org_wide": number.is_multiple_of(2)})
    };
    app.import_records((0..2_500).map(skill).collect()).await;
    let expected: Vec<_> = (0..2_500).step_by(2).map(|number| format!("s{number:04}")).collect();
    let request = with(question("bo", "read", ""), "resource", json!({"type": "skill"}));
    for limit in [None, Some(50)] {
        assert_eq!(search(&app, "resource", request.clone(), limit).await, expected);
    }
}

#[tokio::test]
async fn a_token_belongs_to_its_search_and_the_unknown_finds_nothing() {
    let app = start().await;
    let first = with(question("ana", "read", ""), "page", json!({"limit": 1}));
    let token = ask(&app, "search/resource", first).await.expect(200)["page"]["next_token"].clone();
    for page in [json!({"token": token}), json!({"token": "x"}), json!({"limit": -1}), json!(5)] {
        ask(&app, "search/resource", with(question("cy", "read", ""), "page", page))
            .await
            .expect(400);
    }
    let good = || question("ana", "read", "quotes");
    for (entity, request) in [
        ("resource", question("nobody", "read", "")),
        ("resource", question("ana", "fly", "")),
        ("resource", with(good(), "resource", json!({"type": "record"}))),
        ("subject", with(good(), "subject", json!({"type": "robot"}))),
        ("subject", question("", "fly", "quotes")),
    ] {
        assert!(search(&app, entity, request, None).await.is_empty());
    }
}

#[tokio::test]
async fn someone_whose_group_claims_are_stale_has_no_access() {
    let mut app = start().await;
    let age = viewshed_store::sql("UPDATE people SET claims_expire_at = 1 WHERE id = 'ana'");
    age.commit(&app.store.open().await).await.unwrap();
    app.restart(&[]).await;
    assert!(!decide(&app, question("ana", "read", "quotes")).await);
    for entity in ["subject", "resource", "action"] {
        assert!(search(&app, entity, question("ana", "read", "quotes"), None).await.is_empty());
    }
}
