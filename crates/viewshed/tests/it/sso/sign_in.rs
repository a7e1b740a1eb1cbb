use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::json;

use super::browser::{Away, Company, cookie, who};
use super::provider::{SECRET, new_key, now, sign_with};

#[tokio::test]
async fn one_node_finishes_the_sign_in_that_another_began() {
    let company = Company::start(json!({})).await;
    let arguments =
        ["--allow-egress", company.provider.address(), "--public-url", &company.server.url];
    let other = company.store.serve(&[&arguments[..], &["--log-level", "debug"]].concat()).await;
    let away =
        Away::from(&company.server.anonymous().get("/sign-in/oidc?next=/settings%3Fa%3Db").await);
    assert_eq!(away.query["code_challenge_method"], "S256");
    assert_eq!(away.query["scope"], "openid profile email");

    let answer = company.answer(&away, "ana", json!({"email": "Ana@Example.com"}));
    let arrived = away.come_back(&other, &answer).await;
    assert_eq!(arrived.header("location"), "/settings?a=b");
    assert_eq!(cookie(&arrived, "viewshed_sign_in").unwrap(), "viewshed_sign_in=");
    assert_eq!(who(&company.session(&arrived)).await, "ana");

    let replayed = away.come_back(&other, &answer).await;
    assert!(company.refused(replayed, "provider_refused").await.contains("invalid_grant"));
    let log = other.log() + &company.server.log();
    assert!([SECRET, &away.query["state"], "eyJ"].iter().all(|secret| !log.contains(secret)));
}

#[tokio::test]
async fn a_wrong_token_is_refused_with_what_to_check() {
    let company = Company::start(json!({})).await;
    for (changes, code, advice) in [
        (json!({"nonce": "another"}), "wrong_nonce", "nonce mismatch"),
        (json!({"nonce": null}), "wrong_nonce", "missing nonce"),
        (json!({"aud": "payroll"}), "wrong_audience", "payroll"),
        (json!({"aud": ["viewshed", "payroll"]}), "wrong_audience", "payroll"),
        (json!({"iss": "https://other.example"}), "wrong_issuer", "other.example"),
        (json!({"exp": now() - 5}), "token_expired", "clock"),
        (json!({"email_verified": false}), "email_unverified", "ana@example.com"),
        (json!({"email_verified": "false"}), "email_unverified", "email_verified"),
        (json!({"email_verified": null}), "email_unverified", "email_verified"),
        (json!({"email": null}), "claim_missing", "\"email\""),
        (json!({"sub": "a\u{0}b"}), "claim_missing", "\"sub\""),
        (json!({"email": "zoe@example.com"}), "no_account", "zoe@example.com"),
    ] {
        let detail = company.refused(company.attempt("ana", changes).await, code).await;
        assert!(detail.contains(advice), "{code}: {detail}");
    }
    assert_eq!(company.store.count_rows("sso_pins").await, 0);
    assert_eq!(who(&company.sign_in("ana", json!({"email_verified": "true"})).await).await, "ana");
}

#[tokio::test]
async fn only_the_providers_current_key_signs() {
    let company = Company::start(json!({})).await;
    let away = company.leave().await;
    let claims = company.provider.claims("ana", json!({"nonce": away.query["nonce"]}));
    let [header, payload] = [json!({"alg": "none"}), claims.clone()]
        .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    for token in [sign_with(&*new_key(), "JWT", &claims), format!("{header}.{payload}.")] {
        let reply = away.come_back(&company.server, &company.answer_with(&away, token)).await;
        company.refused(reply, "invalid_token").await;
    }
    company.provider.rotate_key();
    assert_eq!(who(&company.sign_in("ana", json!({})).await).await, "ana");
}

#[tokio::test]
async fn an_answer_works_only_in_the_browser_that_asked() {
    let company = Company::start(json!({})).await;
    let (mine, theirs) = (company.leave().await, company.leave().await);
    let answer = company.answer(&theirs, "ana", json!({}));
    company.refused(mine.come_back(&company.server, &answer).await, "wrong_state").await;
    company.refused(mine.come_back(&company.server, "code=x").await, "wrong_state").await;

    // With the state put right, PKCE still ties the code to the other browser.
    let restated = answer.replace(&theirs.query["state"], &mine.query["state"]);
    company.refused(mine.come_back(&company.server, &restated).await, "provider_refused").await;

    let answer = company.answer(&mine, "ana", json!({}));
    for cookie in ["other=1", "viewshed_sign_in=AAAA"] {
        let stranger = Away { cookie: cookie.into(), query: mine.query.clone() };
        let reply = stranger.come_back(&company.server, &answer).await;
        assert!(reply.status == 403 && reply.text().contains("wrong_state"), "{reply:?}");
    }
    let mixed_up =
        mine.come_back(&company.server, &format!("{answer}&iss=https://other.example")).await;
    company.refused(mixed_up, "wrong_issuer").await;

    let denied =
        format!("state={}&error=access_denied&error_description=<b>no", mine.query["state"]);
    let reply = mine.come_back(&company.server, &denied).await;
    assert!(!reply.text().contains("<b>no"));
    assert!(company.refused(reply, "provider_refused").await.contains("access_denied"));
}

#[tokio::test]
async fn a_sign_in_never_ends_on_another_site() {
    let company = Company::start(json!({})).await;
    for next in
        ["//other.example", "/%5Cother.example", "/%09/other.example", "https://other.example"]
    {
        let away = Away::from(
            &company.server.anonymous().get(&format!("/sign-in/oidc?next={next}")).await,
        );
        let arrived =
            away.come_back(&company.server, &company.answer(&away, "ana", json!({}))).await;
        assert_eq!(arrived.header("location"), "/", "{next}");
    }
}

#[tokio::test]
async fn an_account_is_matched_once_and_then_pinned() {
    let company = Company::start(json!({})).await;
    company.sign_in("ana", json!({})).await;
    let renamed = company.sign_in("ana", json!({"email": "cy@example.com"})).await;
    assert_eq!(who(&renamed).await, "ana");

    let reused_address = json!({"sub": "newcomer"});
    company.refused(company.attempt("ana", reused_address.clone()).await, "already_pinned").await;
    assert_eq!(company.last_attempt().await["person"], "ana");
    company.admin().delete("/v1/sign-in/pins/ana").await.expect(204);
    assert_eq!(who(&company.sign_in("ana", reused_address).await).await, "ana");
    company.refused(company.attempt("ana", json!({})).await, "already_pinned").await;
    company.admin().delete("/v1/sign-in/pins").await.expect(204);
    company.sign_in("ana", json!({})).await;

    company.admin().patch("/v1/people/ana", json!({"suspended": true})).await.expect(200);
    company.refused(company.attempt("ana", json!({})).await, "person_inactive").await;

    // Someone else who is given the id of a removed person does not get their account too.
    company.admin().delete("/v1/people/ana").await.expect(204);
    company
        .import(r#"{"kind":"person","id":"ana","name":"Anatole","email":"anatole@example.com"}"#)
        .await;
    company.refused(company.attempt("ana", json!({})).await, "no_account").await;
}

#[tokio::test]
async fn the_external_id_decides_and_the_email_does_not() {
    let company = Company::start(json!({"match_by": "external_id", "id_claim": "oid"})).await;
    let zoe = company.provision("zoe@example.com", "object-1").await;
    let detail = company
        .refused(company.attempt("zoe", json!({"oid": "object-2"})).await, "no_account")
        .await;
    assert!(detail.contains("object-2") && detail.contains("oid"), "{detail}");
    company.refused(company.attempt("zoe", json!({})).await, "claim_missing").await;
    let session = company.sign_in("ana", json!({"oid": "object-1", "email_verified": false})).await;
    assert_eq!(who(&session).await, zoe);
}

#[tokio::test]
async fn user_info_fills_a_thin_token_but_vouches_only_for_its_own_email() {
    let company = Company::start(json!({})).await;
    let thin = json!({"email": null, "email_verified": null});
    company.provider.set_user_info(company.provider.claims("bo", json!({})));
    company.refused(company.attempt("ana", thin.clone()).await, "claim_missing").await;

    company.provider.set_user_info(company.provider.claims("ana", json!({})));
    let unvouched = json!({"email": "cy@example.com", "email_verified": null});
    company.refused(company.attempt("ana", unvouched).await, "email_unverified").await;
    assert_eq!(who(&company.sign_in("ana", thin).await).await, "ana");
}

#[tokio::test]
async fn each_organisation_signs_in_its_own_people() {
    let company = Company::start(json!({})).await;
    let other = company.store.create_org("other").await;
    company
        .server
        .bearer(&other.admin_token)
        .put("/v1/sign-in", company.settings(json!({})))
        .await
        .expect(200);
    let anyone = company.server.anonymous();
    assert!(anyone.get("/sign-in").await.text().contains(r#"name="org""#));
    assert!(anyone.get("/sign-in?org=Other").await.text().contains("/sign-in/oidc?org=Other"));
    for unnamed in ["/sign-in/oidc", "/sign-in/oidc?org=nowhere"] {
        assert!(anyone.get(unnamed).await.text().contains("not_configured"));
    }
    let away = Away::from(&anyone.get("/sign-in/oidc?org=other").await);
    let stranger = away.come_back(&company.server, &company.answer(&away, "ana", json!({}))).await;
    assert!(stranger.text().contains("no_account"));
    assert!(company.last_attempt().await.is_null());
    let arrived = away.come_back(&company.server, &company.answer(&away, "admin", json!({}))).await;
    assert_eq!(who(&company.session(&arrived)).await, other.admin);
}
