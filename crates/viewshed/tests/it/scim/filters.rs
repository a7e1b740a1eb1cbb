use serde_json::json;

use super::{Provider, fault, user, with};
use crate::support::App;

#[tokio::test]
async fn filters_find_people_whom_scim_never_wrote() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    for (filter, found) in [
        (r#"USERNAME Eq "ANA@example.com""#, &["ana"][..]),
        (r#"emails.value eq "bo@example.com""#, &["bo"]),
        (r#"displayName eq "cy""#, &["cy"]),
        (r#"displayName eq "c""#, &[]),
        (r#"userName sw "d" or displayName ew "VE""#, &["dee", "eve"]),
        (r#"department eq "sales" and not (userName co "bo")"#, &["ana"]),
        (r#"displayName gt "Eve" and externalId eq null"#, &["max"]),
        (r#"userName eq "a\"[b].c""#, &[]),
        ("externalId pr", &[]),
    ] {
        assert_eq!(provider.find("/Users", filter).await, found, "{filter}");
    }
}

#[tokio::test]
async fn any_email_and_the_time_of_a_change_can_be_searched() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let emails = json!([{"value": "home@example.net", "type": "home"}, {"value": "w@example.com", "type": "work"}]);
    let id = provider.create("/Users", with(user("lan"), "emails", emails)).await;
    for (filter, found) in [
        (r#"emails eq "home@example.net""#, 1),
        (r#"emails[type eq "work"].value eq "home@example.net""#, 0),
        (r#"emails[type eq "other" or type eq "work"].value eq "w@example.com""#, 1),
        (r#"meta.lastModified gt "2020-01-01T07:00:00+07:00""#, 1),
        (r#"meta.created lt "2020-01-01T00:00:00Z""#, 0),
    ] {
        assert_eq!(provider.find("/Users", filter).await.len(), found, "{filter}");
    }
    let search = json!({"filter": "externalId pr", "attributes": ["emails.type"]});
    let found = provider.send("POST", "/Users/.search", search).await.expect(200);
    assert_eq!(
        found["Resources"],
        json!([{"schemas": [super::USER], "id": id, "emails": [{"type": "home"}, {"type": "work"}]}])
    );
}

#[tokio::test]
async fn a_filter_that_is_not_understood_never_lists_anyone() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let deep = format!("{}userName pr{}", "(".repeat(500), ")".repeat(500));
    for filter in [
        "",
        "userName eq ana",
        r#"usrName eq "ana@example.com""#,
        r#"userName is "ana""#,
        "userName eq 7",
        r#"userName eq "a\u0000""#,
        "active gt true",
        r#"name eq "Ana""#,
        r#"meta.created gt "yesterday""#,
        &deep,
    ] {
        fault(&provider.filter("/Users", filter).await, 400, "invalidFilter");
    }
}
