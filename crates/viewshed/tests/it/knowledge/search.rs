use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::{each, found, id_of, remember, search, search_with, shared_base, upload};
use crate::support::App;

#[tokio::test]
async fn a_deny_empties_searches_and_old_links_at_once() {
    let app = App::start().await;
    let (bo, base) = (app.person("bo"), shared_base(&app).await);
    upload(&app.person("ana"), &base, "a.txt", "discount rules").await;
    let citation = format!("/v1/passages/{}", id_of(&search(&bo, "discount").await[0]));
    bo.get(&citation).await.expect(200);

    app.deny(&base, json!({"group": "contractors"})).await;
    assert!(found(&bo, "discount").await.is_empty());
    bo.get(&citation).await.not_found();
}

#[tokio::test]
async fn nothing_hidden_changes_a_result_its_order_or_its_score() {
    let app = App::start().await;
    let [ana, bo, cy] = ["ana", "bo", "cy"].map(|id| app.person(id));
    let mut random = StdRng::seed_from_u64(4);
    let mut words = |most| {
        let count = random.random_range(1..=most);
        (0..count).map(|_| format!("w{} ", random.random_range(0..6))).collect::<String>()
    };
    let (seen, denied) = (shared_base(&app).await, shared_base(&app).await);
    app.deny(&denied, json!({"person": "bo"})).await;
    for base in [seen.as_str(); 12] {
        remember(&ana, base, json!({"text": words(6)})).await;
    }
    let queries = [words(1), words(3), words(4)];
    let answers = async || {
        let mut answers = Vec::new();
        for query in &queries {
            answers.push(bo.post("/v1/search", json!({"query": query, "limit": 5})).await.wire());
        }
        answers
    };
    let before = answers().await;
    assert!(before.iter().all(|answer| answer.contains("score")));

    for round in 0..6 {
        let private = cy.create("knowledge_base", "Private").await;
        remember(&cy, &private, json!({"text": words(30)})).await;
        remember(&ana, "me", json!({"text": words(30)})).await;
        remember(&ana, &seen, json!({"text": words(9), "conversation": "another"})).await;
        upload(&ana, &denied, &format!("{}.txt", round % 2), &words(30)).await;
        assert_eq!(answers().await, before);
        cy.delete(&format!("/v1/resources/{private}")).await.expect(204);
        assert_eq!(answers().await, before);
    }
}

#[tokio::test]
async fn a_search_is_narrowed_limited_and_tied_by_age() {
    let app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    for (base, text) in [(base.as_str(), "tea one"), ("me", "tea two"), (&base, "tea three")] {
        remember(&ana, base, json!({"text": text})).await;
    }
    for (narrowing, expected) in [
        (json!({}), &["tea one", "tea two", "tea three"][..]),
        (json!({"limit": 2}), &["tea one", "tea two"]),
        (json!({"knowledge_bases": [base, base, "missing", "\0"]}), &["tea one", "tea three"]),
        (json!({"knowledge_bases": ["me"]}), &["tea two"]),
        (json!({"knowledge_bases": []}), &[]),
    ] {
        let mut search = narrowing;
        search["query"] = "(tea:\" OR -".into();
        assert_eq!(each(&search_with(&ana, search).await, "text"), expected);
    }
    for bad in [
        json!({}),
        json!({"query": "tea", "limit": 0}),
        json!({"query": "tea", "limit": 101}),
        json!({"query": "t".repeat(4_001)}),
    ] {
        ana.post("/v1/search", bad).await.refused(422, "invalid_request");
    }
}
