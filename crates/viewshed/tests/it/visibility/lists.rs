use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{App, ids};

#[tokio::test]
async fn a_list_is_filtered_before_it_is_paged_and_is_never_cut_short() {
    let app = App::start().await;
    let resource = |n: usize| {
        let allow = if n.is_multiple_of(8) { json!([{"department": "sales"}]) } else { json!([]) };
        json!({"kind": "resource", "id": format!("r{n}"), "type": "agent", "name": "R", "owner": "cy", "allow": allow})
    };
    app.import_records((0..10_000).map(resource).collect()).await;
    let ana = app.person("ana");
    let by_cursor = ana.all("/v1/resources?type=agent").await;
    assert_eq!(ids(&by_cursor).into_iter().collect::<BTreeSet<_>>().len(), 1_250);
    for (page, expected) in (1..).zip(by_cursor.chunks(50)) {
        let listed = ana.get(&format!("/v1/resources?page={page}")).await.expect(200);
        assert_eq!((&listed["items"], &listed["total"]), (&json!(expected), &json!(1_250)));
        assert_eq!(listed["next_cursor"].is_null(), page == 25);
    }
    assert_eq!(ana.get("/v1/resources?page=4000000000").await.expect(200)["items"], json!([]));
}

#[tokio::test]
async fn names_are_searched_and_sorted_without_case_or_accents() {
    let app = App::start().await;
    let ana = app.person("ana");
    for name in ["Zebra", "Hợp ĐỒNG", "dongle", "100% a_b"] {
        ana.create("prompt", name).await;
    }
    let names = async |query: &str| {
        let items = ana.all(&format!("/v1/resources?{query}")).await;
        items.iter().map(|item| item["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names("q=Dong&sort=name").await, ["dongle", "Hợp ĐỒNG"]);
    assert_eq!(names("q=%25").await, ["100% a_b"]);
    assert_eq!(names("limit=1").await, ["100% a_b", "dongle", "Hợp ĐỒNG", "Zebra"]);
}

#[tokio::test]
async fn bad_input_is_refused_with_its_cause() {
    let app = App::start().await;
    let ana = app.person("ana");
    ana.create("prompt", "A").await;
    ana.create("prompt", "B").await;
    let by_name = ana.get("/v1/resources?limit=1&sort=name").await.expect(200);
    let other_sorts_cursor = format!("cursor={}", by_name["next_cursor"].as_str().unwrap());
    let queries = [
        ("limit=0", "limit"),
        ("limit=201", "limit"),
        ("limit=x", "limit"),
        ("limit=", "limit"),
        ("page=0", "page"),
        ("page=-1", "page"),
        ("page=1&cursor=e30", "not both"),
        ("cursor=!", "cursor"),
        (&other_sorts_cursor, "cursor"),
        ("type=robot", "type"),
        ("sort=oldest", "sort"),
        ("colour=red", "colour"),
        ("q=a%00", "NUL"),
    ];
    for (query, cause) in queries {
        let detail =
            ana.get(&format!("/v1/resources?{query}")).await.refused(422, "invalid_request");
        assert!(detail.contains(cause), "{query}: {detail}");
    }
    let long_name = json!({"type": "agent", "name": "n".repeat(257)}).to_string();
    let nested = format!(r#"{{"type":"agent","name":{}}}"#, "[".repeat(100_000));
    let bodies = [
        ("", "JSON object"),
        (r#"["agent","A"]"#, "JSON object"),
        ("{", "malformed"),
        (&nested, "name"),
        (r#"{"type":"agent"}"#, "name"),
        (r#"{"type":"agent","name":" "}"#, "empty"),
        (&long_name, "256"),
        (r#"{"type":"agent","name":"a","description":"\u0000"}"#, "NUL"),
        (r#"{"type":"agent","name":"a","owner":"bo"}"#, "owner"),
        (r#"{"type":"agent","name":"a","content":{"text":""}}"#, "null"),
    ];
    for (body, cause) in bodies {
        let detail = ana.send("POST", "/v1/resources", body).await.refused(422, "invalid_request");
        assert!(detail.contains(cause), "{body:.60}: {detail}");
    }
    for path in ["/v1/resources/%00", "/v1/resources/%ff", "/v1/groups/a%20b", "/v1/nothing/here"] {
        ana.get(path).await.not_found();
    }
    ana.send("PUT", "/v1/resources", "").await.refused(405, "method_not_allowed");
    assert_eq!(ana.all("/v1/resources").await.len(), 2);
}
