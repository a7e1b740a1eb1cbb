//! Large requests and answers.

use serde_json::json;

use super::{Provider, fault, user, with};
use crate::memory::{MIB_A_REQUEST, growth};
use crate::support::App;

#[tokio::test]
async fn a_large_body_is_judged_without_being_built() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let many = format!(r#"[{}{{"value":"a"}}]"#, r#"{"value":"a"},"#.repeat(900_000));
    let new = |name: &str| format!(r#"{{"userName":"lan@example.com","{name}":{many}}}"#);
    let patch = format!(r#"{{"Operations":[{{"op":"add","path":"emails","value":{many}}}]}}"#);
    for (method, path, body) in [("POST", "/Users", new("emails")), ("PATCH", "/Users/ana", patch)]
    {
        let (reply, grown) =
            growth(&app, provider.0.send(method, &format!("/scim/v2{path}"), body)).await;
        assert!(grown <= MIB_A_REQUEST, "{method} added {grown} MiB");
        let detail = fault(&reply, 400, "invalidValue");
        assert!(detail.contains("with emails, the attributes are over 512 KiB"), "{detail}");
    }
    provider.0.send("POST", "/scim/v2/Users", new("badges")).await.expect(201);

    let path = format!("/Groups/{}", provider.group("All", &[]).await);
    let add =
        json!({"op": "add", "path": "members", "value": [{"value": "ana", "display": "Ana"}]});
    provider.patch(&path, vec![add; 100_000].into()).await.expect(204);
    assert_eq!(provider.get(&path).await["members"][0]["value"], "ana");
}

#[tokio::test]
async fn a_page_of_large_users_is_shorter_and_the_next_goes_on() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let photos = json!(vec![json!({"value": "x".repeat(8_000)}); 15]);
    for number in 0..75 {
        provider
            .create("/Users", with(user(&format!("u{number}")), "photos", photos.clone()))
            .await;
    }
    let first = provider.get("/Users").await;
    let listed = first["Resources"].as_array().unwrap().len();
    let total = first["totalResults"].as_u64().unwrap() as usize;
    assert!(listed < total && first["itemsPerPage"] == listed, "{listed} of {total}");
    let second = provider.get(&format!("/Users?startIndex={}", listed + 1)).await;
    assert_eq!(second["itemsPerPage"], total - listed);
}

#[tokio::test]
async fn a_very_large_group_is_answered_as_it_was_saved() {
    let app = App::start().await;
    let ids: Vec<_> = (0..26_000).map(|number| format!("p{number}")).collect();
    let person =
        |id| json!({"kind": "person", "id": id, "name": id, "email": format!("{id}@x.test")});
    app.import_records(ids.iter().map(person).collect()).await;
    let members: Vec<_> = ids.iter().map(|id| json!({"value": id})).collect();
    let group = json!({"displayName": "All", "members": members});
    let made = Provider::of(&app).send("POST", "/Groups", group).await.expect(201);
    assert_eq!(made["members"].as_array().unwrap().len(), ids.len());
}
