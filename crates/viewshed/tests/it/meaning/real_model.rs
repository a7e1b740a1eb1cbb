use serde_json::json;

use super::{best, until_embedded};
use crate::support::{Server, Store, skip};

#[tokio::test]
async fn the_demo_finds_its_handbooks_answers_by_meaning_in_both_languages() {
    let Ok(model) = std::env::var("VIEWSHED_TEST_MODEL") else {
        return skip("needs the embedding model, in VIEWSHED_TEST_MODEL");
    };
    let store = Store::at(None);
    let mut demo = store.command(&["demo", "--listen=127.0.0.1:0", "--embedding-model", &model]);
    // It is killed, so it cannot delete its own scratch store.
    demo.env("TMPDIR", store.path(""));
    let server = Server::spawn(demo, store.path("log").as_ref()).await;
    let entered = server.anonymous().get("/demo/people/maya").await;
    let cookies = entered.headers.get_all("set-cookie").iter().map(|it| it.to_str().unwrap());
    let mut cookies = cookies.filter_map(|cookie| cookie.split(';').next());
    let maya = server.with_session(cookies.find(|pair| pair.contains("session=vs")).unwrap());
    until_embedded(&maya, "handbook").await;

    for (question, answer) in [
        ("My computer was stolen", "Report a lost laptop"),
        ("maternity", "20 weeks on full pay"),
        ("When is payday?", "Lương được trả vào ngày 25"),
        ("Tôi quên mật khẩu", "Reset a forgotten password"),
        ("Tôi có được làm việc ở nhà không?", "work from home"),
    ] {
        let found = maya.post("/v1/search", json!({"query": question, "limit": 3})).await;
        assert!(found.text().contains(answer), "{question}: {}", found.text());
        assert!(!best(&maya, question, "words").await.contains(answer), "{question}");
    }
}
