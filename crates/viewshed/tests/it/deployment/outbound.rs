//! A server whose only way to its identity provider is a proxy that the test runs.

use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::http::StatusCode;
use serde_json::json;

use crate::support::{Client, Server, Store};

const ISSUER: &str = "http://provider.invalid";
const PASSWORD: &str = "marker-proxy-password";

/// Returns its address with the credentials, and each request's target and authorization.
async fn refusing_proxy() -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://me:{PASSWORD}@{}", listener.local_addr().unwrap());
    let asked = Arc::new(Mutex::new(Vec::new()));
    let note = asked.clone();
    let refuse = async move |request: Request| {
        let who = request.headers()["proxy-authorization"].to_str().unwrap();
        note.lock().unwrap().push(format!("{} {who}", request.uri()));
        StatusCode::FORBIDDEN
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(refuse)).into_future());
    (url, asked)
}

async fn serve(store: &Store, variables: &[(&str, &str)]) -> (Server, Client) {
    let mut command = store.command(&["serve", "--listen", "127.0.0.1:0", "--log-level", "trace"]);
    command.env("VIEWSHED_ALLOW_EGRESS", "provider.invalid:80,provider.invalid:443");
    command.envs(variables.iter().copied());
    let server = Server::spawn(command, store.path("log").as_ref()).await;
    let admin = server.bearer(server.started["token"].as_str().unwrap());
    (server, admin)
}

async fn call_out(admin: &Client, issuer: &str) -> String {
    let settings = json!({"issuer": issuer, "client_id": "viewshed"});
    admin.put("/v1/sign-in", settings).await.refused(422, "provider_unusable")
}

#[tokio::test]
async fn calls_leave_through_the_proxy_and_its_password_is_told_to_nobody_else() {
    let ((proxy, asked), store) = (refusing_proxy().await, Store::new().await);
    let (server, admin) =
        serve(&store, &[("VIEWSHED_PROXY", &proxy), ("VIEWSHED_NO_PROXY", "")]).await;
    let mut said =
        call_out(&admin, ISSUER).await + &call_out(&admin, "https://provider.invalid").await;
    assert!(said.contains("403") && said.contains("the proxy"), "{said}");
    let who = "Basic bWU6bWFya2VyLXByb3h5LXBhc3N3b3Jk";
    assert_eq!(
        *asked.lock().unwrap(),
        [
            format!("{ISSUER}/.well-known/openid-configuration {who}"),
            format!("provider.invalid:443 {who}")
        ]
    );

    let malformed = format!("{proxy}/path");
    said += &store.fail(&["serve", "--listen", "127.0.0.1:0", "--proxy", &malformed]).await;
    assert!(said.contains("--proxy: expected http://"), "{said}");
    let help = store.command(&["help", "serve"]).env("VIEWSHED_PROXY", &proxy).output().await;
    said += &(String::from_utf8(help.unwrap().stdout).unwrap() + &server.log());
    assert!(!said.contains(PASSWORD) && !said.contains(who), "{said}");
}

#[tokio::test]
async fn the_usual_variables_are_ignored_with_a_warning() {
    let ((proxy, asked), store) = (refusing_proxy().await, Store::new().await);
    let (server, admin) = serve(&store, &[("HTTPS_PROXY", &proxy), ("http_proxy", &proxy)]).await;
    for issuer in [ISSUER, "https://provider.invalid"] {
        assert!(!call_out(&admin, issuer).await.contains("proxy"));
    }
    assert!(asked.lock().unwrap().is_empty());
    assert!(server.log().contains("HTTPS_PROXY is ignored") && !server.log().contains(PASSWORD));
}
