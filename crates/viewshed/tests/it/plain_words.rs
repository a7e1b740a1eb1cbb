//! A value of the wrong kind is refused in words that name its field, and no type of Rust's.

use serde_json::json;

use crate::support::App;

#[tokio::test]
async fn a_wrong_value_names_its_field_and_what_it_must_be() {
    let app = App::start().await;
    let (admin, search) = (app.admin(), "/v1/search");
    for (path, body, detail) in [
        (search, json!({"query": "a", "limit": 1.5}), "limit: it must be a whole number"),
        (search, json!({"query": 1}), "query: it must be text"),
        ("/v1/groups", json!({"name": "G", "roles": "admin"}), "roles: it must be a list"),
        ("/v1/people", json!({"suspended": "no"}), "suspended: it must be true or false"),
        ("/v1/resources", json!({"type": 3}), "type: it must be text"),
        ("/v1/resources", json!({"content": "a"}), "content: it must be an object"),
    ] {
        assert_eq!(admin.post(path, body).await.refused(422, "invalid_request"), detail);
    }
    for (query, detail) in [
        ("limit=ten", "in the query, limit: it must be a whole number from 0"),
        ("page=99999999999", "in the query, page: it must be a smaller whole number"),
        ("q=a&q=b", "in the query, q: it must be given once"),
        ("sort=old", "in the query, sort: it must be `newest` or `name`, not `old`"),
    ] {
        let reply = admin.get(&format!("/v1/resources?{query}")).await;
        assert_eq!(reply.refused(422, "invalid_request"), detail);
    }
    let cut_off = admin.send("POST", "/v1/groups", "{\"name\":").await;
    assert_eq!(
        cut_off.refused(422, "invalid_request"),
        "malformed JSON at column 8: it ends too soon"
    );
}
