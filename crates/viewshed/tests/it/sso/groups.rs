use serde_json::{Value, json};

use super::browser::{Company, who};
use super::provider::now;
use crate::support::{Client, eventually};

const TWELVE_HOURS: i64 = 12 * 60 * 60;

async fn company_with_claims() -> Company {
    Company::start(json!({"groups_claim": "groups"})).await
}

async fn group_named(company: &Company, name: &str) -> Value {
    let groups = company.admin().all("/v1/groups").await;
    groups.into_iter().find(|group| group["name"] == name).unwrap()
}

/// A prompt for everyone but the group.
async fn hidden_from(company: &Company, group: &Value) -> &'static str {
    let prompt = json!({"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan", "org_wide": true, "deny": [{"group": group}]});
    company.import_records(json!([prompt])).await;
    "plan"
}

async fn works(client: &Client) -> bool {
    client.get("/v1/me").await.status == 200
}

#[tokio::test]
async fn a_denied_contractor_with_unknown_groups_never_sees_the_resource() {
    let company = company_with_claims().await;
    let known = company.sign_in("ana", json!({"groups": ["staff", "temps"]})).await;
    let plan = hidden_from(&company, &group_named(&company, "temps").await["id"]).await;
    assert!(!known.sees(plan).await);

    for (claims, code) in [
        (
            json!({"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {}}}),
            "groups_overage",
        ),
        (json!({"_claim_names": {"groups": "src1"}, "groups": []}), "groups_overage"),
        (json!({"hasgroups": true}), "groups_overage"),
        (json!({}), "groups_missing"),
        (json!({"groups": ["staff", {"id": "temps"}]}), "groups_missing"),
        (json!({"groups": ["staff"], "iat": now() - TWELVE_HOURS - 1}), "claims_too_old"),
    ] {
        let earlier = company.sign_in("cy", json!({"groups": "staff"})).await;
        assert!(earlier.sees(plan).await);
        company.refused(company.attempt("cy", claims).await, code).await;
        assert!(!works(&earlier).await, "after {code}, the earlier groups are still trusted");
    }
    assert!(company.sign_in("ana", json!({"groups": []})).await.sees(plan).await);
}

#[tokio::test]
async fn a_sign_in_changes_only_the_groups_that_claims_made() {
    let company = company_with_claims().await;
    let plan = hidden_from(&company, &json!("contractors")).await;
    let pilots = json!({"schemas": ["urn:ietf:params:scim:schemas:core:2.0:Group"], "displayName": "Pilots", "members": [{"value": "bo"}]});
    company.key().post("/scim/v2/Groups", pilots).await.expect(201);
    company.sign_in("bo", json!({"groups": ["old", "kept", "kept"]})).await;
    let bo = company.sign_in("bo", json!({"groups": ["kept", 42]})).await;
    assert!(!bo.sees(plan).await);

    let groups = company.admin().all("/v1/groups").await;
    let summary = groups.iter().map(|group| json!([group["name"], group["source"], group["size"]]));
    let expected = json!([
        ["42", "claim", 1],
        ["Contractors", "local", 1],
        ["kept", "claim", 1],
        ["old", "claim", 0],
        ["Pilots", "scim", 1]
    ]);
    assert_eq!(Value::from_iter(summary), expected);

    let kept = group_named(&company, "kept").await;
    let member = format!("/v1/groups/{}/members/bo", kept["id"].as_str().unwrap());
    company.admin().delete(&member).await.refused(409, "managed_elsewhere");

    // A claim that only names a local group puts nobody in it.
    assert!(
        company
            .sign_in("cy", json!({"groups": ["contractors", "Contractors"]}))
            .await
            .sees(plan)
            .await
    );
}

#[tokio::test]
async fn sessions_and_tokens_stop_when_claims_are_twelve_hours_old() {
    let company = Company::start(json!({"groups_claim": "realm.groups"})).await;
    let claims = |issued: i64| json!({"realm": {"groups": ["staff"]}, "iat": issued});
    let session = company.sign_in("admin", claims(now())).await;
    assert!(works(&session).await && works(&company.admin()).await);

    // Nothing but the clock moves from here on.
    company.sign_in("admin", claims(now() - TWELVE_HOURS + 10)).await;
    eventually("the claims are too old", async || (!works(&session).await).then_some(())).await;
    assert!(!works(&company.admin()).await);

    company.sign_in("admin", claims(now())).await;
    assert!(works(&session).await && works(&company.admin()).await);
}

#[tokio::test]
async fn nobody_gets_in_with_unknown_groups_once_claims_are_the_source() {
    let company = Company::start(json!({})).await;
    let ana = company.sign_in("ana", json!({})).await;
    let invitation = company.admin().post("/v1/people/cy/invitation", json!({})).await.expect(201);
    let state = company.configure(json!({"groups_claim": "groups"})).await.expect(200);
    assert_eq!(state["awaiting_sign_in"], 6);
    assert!(!works(&ana).await);
    let link = invitation["url"].as_str().unwrap().trim_start_matches(&company.server.url);
    assert_eq!(company.server.anonymous().get(link).await.status, 401);

    company.import(r#"{"kind":"person","id":"zoe","name":"Zoe","email":"zoe@example.com"}"#).await;
    assert_eq!(company.admin().get("/v1/sign-in").await.expect(200)["awaiting_sign_in"], 7);
    let invited = company.admin().post("/v1/people/zoe/invitation", json!({})).await;
    invited.refused(409, "single_sign_on_required");

    // The command's link is the way back after a bad setting.
    let rescued =
        company.server.anonymous().with_header("cookie", &company.session_cookie("dee").await);
    assert_eq!(who(&rescued).await, "dee");
}

#[tokio::test]
async fn denies_on_claim_groups_outlive_the_claim_being_switched_off_and_on() {
    let company = company_with_claims().await;
    let ana = company.sign_in("ana", json!({"groups": ["temps"]})).await;
    let plan = hidden_from(&company, &group_named(&company, "temps").await["id"]).await;

    assert_eq!(company.configure(json!({})).await.expect(200)["awaiting_sign_in"], 0);
    assert_eq!(group_named(&company, "temps").await["source"], "local");
    assert!(!ana.sees(plan).await);

    company.configure(json!({"groups_claim": "groups"})).await.expect(200);
    assert!(!works(&ana).await);
    assert!(!company.sign_in("cy", json!({"groups": ["temps"]})).await.sees(plan).await);
}
