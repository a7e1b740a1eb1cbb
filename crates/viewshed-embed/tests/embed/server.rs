use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};
use viewshed_embed::{Kind, MAX_DIMENSIONS, Server, Source};

use crate::{assert_fails, closed_port, distance, open, serve};

#[derive(Default)]
struct Mock {
    /// Each request's `Authorization` and body.
    asked: Vec<(Option<String>, Value)>,
    /// If set, sent in place of the right answer.
    answer: Option<(u16, String)>,
}

/// A text's vector is `[its bytes, 1]`. They come last first.
async fn mock() -> (Arc<Mutex<Mock>>, String) {
    let mock = Arc::new(Mutex::new(Mock::default()));
    let shared = mock.clone();
    let answer = move |headers: HeaderMap, Json(body): Json<Value>| async move {
        let texts = body["input"].as_array().unwrap().iter().enumerate().rev();
        let data = texts.map(
            |(index, text)| json!({"index": index, "embedding": [text.as_str().unwrap().len(), 1]}),
        );
        let right = json!({"data": data.collect::<Vec<_>>()}).to_string();
        let mut mock = shared.lock();
        mock.asked.push((headers.get("authorization").map(|it| it.to_str().unwrap().into()), body));
        let (status, body) = mock.answer.clone().unwrap_or((200, right));
        (StatusCode::from_u16(status).unwrap(), body)
    };
    (mock, serve(Router::new().route("/v1/embeddings", post(answer))).await + "/v1")
}

fn source(url: &str, model: &str, key: Option<&str>) -> Source {
    Source::Server(Server { url: url.into(), model: model.into(), key: key.map(Into::into) })
}

#[tokio::test]
async fn texts_go_in_batches_and_come_back_in_order_as_unit_vectors() {
    let (mock, url) = mock().await;
    let embedder = open(source(&url, "small", Some("sk-1\n"))).await.unwrap();
    let vectors = embedder.embed((1..=70).map(|n| "x".repeat(n)).collect()).await.unwrap();

    assert_eq!((vectors.len(), embedder.dimensions(), embedder.batch_size()), (70, 2, 32));
    for (n, vector) in (1..).map(|n: u8| f32::from(n)).zip(&vectors) {
        assert!(distance(vector, &[n, 1.0].map(|x| x / n.hypot(1.0))) < 1e-6, "{n}");
    }
    let asked = &mock.lock().asked;
    let sizes = asked.iter().map(|(_, body)| body["input"].as_array().unwrap().len());
    assert_eq!(sizes.collect::<Vec<_>>(), [1, 32, 32, 6]);
    for (key, body) in asked {
        assert_eq!((key.as_deref(), &body["model"]), (Some("Bearer sk-1"), &json!("small")));
    }
}

#[tokio::test]
async fn a_text_is_sent_composed_and_never_empty() {
    let (mock, url) = mock().await;
    let embedder = open(source(&url, "small", Some(""))).await.unwrap();
    embedder.embed(vec!["phe\u{301}p".into(), String::new()]).await.unwrap();
    assert_eq!(embedder.embed(Vec::new()).await, Ok(Vec::new()));

    let body = json!({"model": "small", "input": ["ph\u{e9}p", " "]});
    assert_eq!(mock.lock().asked[1..], [(None, body)]);
}

#[tokio::test]
async fn the_identity_follows_the_server_the_model_and_its_dimensions() {
    let ((first, url), (_, other)) = (mock().await, mock().await);
    let identity = async |url: &str, model, key| {
        open(source(url, model, key)).await.unwrap().identity().to_owned()
    };
    let usual = identity(&url, "small", None).await;

    for end in ["/", "/embeddings", "/embeddings/", "?api-version=2"] {
        assert_eq!(usual, identity(&format!("{url}{end}"), "small", Some("new key")).await);
    }
    assert_ne!(usual, identity(&url, "large", None).await);
    assert_ne!(usual, identity(&other, "small", None).await);
    first.lock().answer = Some((200, r#"{"data": [{"embedding": [1, 2, 3]}]}"#.into()));
    assert_ne!(usual, identity(&url, "small", None).await);
}

#[tokio::test]
async fn a_refusal_names_its_status_and_repeats_nothing_of_its_body() {
    let (mock, url) = mock().await;
    let embedder = open(source(&url, "small", Some("secret"))).await.unwrap();
    for (status, kind, cause) in [
        (401, Kind::Server, "401 Unauthorized; check its key"),
        (404, Kind::Server, "check its address"),
        (307, Kind::Server, "check its address"),
        (429, Kind::Server, "429 Too Many Requests"),
        (503, Kind::Server, "503 Service Unavailable"),
        (400, Kind::Rejected, "400 Bad Request"),
        (413, Kind::Rejected, "too long"),
    ] {
        mock.lock().answer = Some((status, r#"{"error": "secret"}"#.into()));
        let said = assert_fails(embedder.embed(vec!["secret".into()]).await, kind, cause);
        assert!(!said.contains("secret"), "{said}");
        assert_fails(open(source(&url, "small", None)).await, Kind::Server, cause);
    }
    mock.lock().answer = None;
    assert!(embedder.embed(vec!["again".into()]).await.is_ok());
}

#[tokio::test]
async fn a_wrong_answer_gives_no_vector() {
    let (mock, url) = mock().await;
    let embedder = open(source(&url, "small", None)).await.unwrap();
    let second = |index: &str, vector: &str| {
        let first = r#"{"index": 0, "embedding": [1, 2]}"#;
        format!(r#"{{"data": [{first}, {{"index": {index}, "embedding": {vector}}}]}}"#)
    };
    for (answer, cause) in [
        ("<html>Sign in</html>".into(), "OpenAI's form"),
        (r#"{"data": []}"#.into(), "0 vectors for 2 texts"),
        (second("0", "[1, 2]"), "numbered"),
        (second("2", "[1, 2]"), "numbered"),
        (second("null", "[1, 2]"), "numbered"),
        (second("1", "[1, 2, 3]"), "3 dimensions, after vectors of 2"),
        (second("1", &format!("{:?}", [1; MAX_DIMENSIONS + 1])), "the limit is 4096"),
        (second("1", "[]"), "empty"),
        (second("1", "[0, 0]"), "all zeros"),
        (second("1", "[null, 1]"), "not a number"),
        (second("1", "[1e60, 1]"), "number"),
        (second("1", "[NaN, 1]"), "vectors of numbers"),
        (" ".repeat(7 << 20), "larger than"),
    ] {
        mock.lock().answer = Some((200, answer));
        assert_fails(embedder.embed(vec!["a".into(), "b".into()]).await, Kind::Server, cause);
    }
}

#[tokio::test]
async fn an_unusable_address_is_named_without_its_password() {
    let (_held, closed) = closed_port();
    for (url, cause) in [
        (closed.clone(), "the connection failed"),
        (closed.replace("http://", ""), "not a valid http or https URL"),
        (closed.replace("http://", "http://me:secret@"), "user name or password"),
    ] {
        let said = assert_fails(open(source(&url, "small", None)).await, Kind::Server, cause);
        assert!(!said.contains("secret"), "{said}");
    }
}
