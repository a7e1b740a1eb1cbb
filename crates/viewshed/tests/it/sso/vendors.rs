//! ID tokens in the shapes that particular providers give them.

use serde_json::json;

use super::browser::{Company, who};

#[tokio::test]
async fn auth0_writes_a_time_as_text() {
    let company = Company::start(json!({})).await;
    let claims = json!({"sub": "auth0|ana", "updated_at": "2026-11-05T09:30:00.123Z"});
    assert_eq!(who(&company.sign_in("ana", claims).await).await, "ana");
}

#[tokio::test]
async fn zitadels_second_audience_passes_only_in_a_token_issued_to_this_client() {
    let company = Company::start(json!({})).await;
    for claims in [
        json!({"aud": ["viewshed", "project"]}),
        json!({"aud": ["viewshed", "project"], "azp": "project"}),
        json!({"aud": ["payroll", "project"], "azp": "viewshed"}),
        json!({"aud": "viewshed", "azp": "project"}),
    ] {
        let detail = company.refused(company.attempt("ana", claims).await, "wrong_audience").await;
        assert!(detail.contains("project"), "{detail}");
    }
    let claims = json!({"aud": ["project", "viewshed"], "azp": "viewshed"});
    assert_eq!(who(&company.sign_in("ana", claims).await).await, "ana");
}
