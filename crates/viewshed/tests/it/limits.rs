//! Sizes, rates and slow clients.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{App, eventually};

/// Sends the start of a request and no more. Returns all that comes back before the server hangs up.
async fn stall(app: &App, start: &str) -> String {
    let mut stream =
        TcpStream::connect(app.server.url.trim_start_matches("http://")).await.unwrap();
    stream.write_all(start.as_bytes()).await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    answer
}

fn post_head(app: &App, path: &str, length: usize) -> String {
    let token = &app.org.admin_token;
    format!(
        "POST {path} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n"
    )
}

#[tokio::test]
async fn a_body_that_is_too_large_is_refused_before_it_is_sent() {
    let app = App::start().await;
    let answer = stall(&app, &post_head(&app, "/v1/resources", 5 << 20)).await;
    assert!(answer.starts_with("HTTP/1.1 413") && answer.contains("4 MiB"), "{answer}");
    assert!(answer.contains("connection: close"), "{answer}");
}

#[tokio::test]
async fn slow_and_idle_clients_are_dropped_while_others_are_served() {
    let app = App::start().await;
    let half_a_body = post_head(&app, "/v1/resources", 100) + "{";
    let stall_in_the_body = async {
        let answer = stall(&app, &half_a_body).await;
        // An idle connection is kept for longer than the others.
        app.store.move_clock(std::time::Duration::from_secs(75));
        answer
    };
    let (silent, half_a_head, idle, half_a_body, ()) = tokio::join!(
        stall(&app, ""),
        stall(&app, "GET /healthz HTTP/1.1\r\nHo"),
        stall(&app, "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"),
        stall_in_the_body,
        async { drop(app.admin().get("/v1/me").await.expect(200)) },
    );
    assert!(
        !silent.contains("200") && !half_a_head.contains("200") && idle.starts_with("HTTP/1.1 200")
    );
    assert!(half_a_body.contains("too slowly"), "{half_a_body}");
}

#[tokio::test]
async fn too_many_rules_are_refused() {
    let app = App::start().await;
    let id = app.admin().create("agent", "A").await;
    let rules: Vec<_> = (0..2_001).map(|n| json!({"person": format!("p{n}")})).collect();
    let detail = app
        .admin()
        .share(&id, "restricted", json!(rules), json!([]))
        .await
        .refused(422, "invalid_request");
    assert!(detail.contains("2000"));
}

#[tokio::test]
async fn a_person_has_one_rate_and_a_key_has_none() {
    let app = App::start_with(&["--rate-limit", "1"]).await;
    let other_token = app.admin().post("/v1/tokens", json!({"name": "Second"})).await.expect(201);
    let other_token = app.server.bearer(other_token["token"].as_str().unwrap());
    let refusal = eventually("both of the admin's tokens are held back", async || {
        let (first, second) = (app.admin().get("/v1/me").await, other_token.get("/v1/me").await);
        (first.status == 429 && second.status == 429).then_some(second)
    });
    let refusal = refusal.await;
    refusal.refused(429, "rate_limited");
    assert!(refusal.header("retry-after").parse::<u32>().unwrap() >= 1);
    app.signed_in("ana").await.get("/v1/me").await.expect(200);
    for _ in 0..20 {
        app.person(&app.org.admin).get("/v1/me").await.expect(200);
    }
}
