//! What the official client cannot show: exact bytes, and requests that it would not send.

use serde_json::{Value, json};

use super::provider::with;
use crate::hidden::hidden_resource;
use crate::support::{App, Client, Reply, zip};

const SKILL: &str = "---\nname: quoting\ndescription: How to quote\n---\nSee the rates.";

/// A request of the current revision.
pub async fn call(client: &Client, method: &str, params: Value) -> Reply {
    let meta = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}});
    let mut client = client
        .with_header("accept", "application/json, text/event-stream")
        .with_header("mcp-protocol-version", "2026-07-28")
        .with_header("mcp-method", method);
    if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
        client = client.with_header("mcp-name", name);
    }
    let request =
        json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": with(params, meta)});
    client.post("/mcp", request).await
}

pub async fn result(client: &Client, method: &str, params: Value) -> Value {
    let answer = call(client, method, params).await.expect(200);
    assert!(answer["error"].is_null(), "{answer}");
    answer["result"].clone()
}

async fn error(client: &Client, method: &str, params: Value) -> String {
    let answer: Value = serde_json::from_slice(&call(client, method, params).await.bytes).unwrap();
    assert_eq!(answer["error"]["code"], -32602, "{answer}");
    answer["error"]["message"].as_str().unwrap().into()
}

pub async fn mcp_client(app: &App, person: &str) -> Client {
    let cookie = app.session_cookie(person).await;
    let browser = app.server.anonymous().with_header("cookie", &cookie);
    let page = browser.get("/settings/mcp").await.text();
    let csrf =
        page.split(r#"name="csrf-token" content=""#).nth(1).unwrap().split('"').next().unwrap();
    let new = json!({"name": "MCP", "mcp_only": true});
    let made = browser.with_header("x-csrf-token", csrf).post("/v1/tokens", new).await.expect(201);
    app.server.bearer(made["token"].as_str().unwrap())
}

async fn set_text(app: &App, id: &str, text: &str) {
    let edit = json!({"content": {"text": text}});
    app.person("ana").patch(&format!("/v1/resources/{id}"), edit).await.expect(200);
}

async fn upload(app: &App, path: String, bytes: impl AsRef<[u8]>) {
    app.person("ana").send("PUT", &format!("/v1/resources/{path}"), bytes).await.expect(200);
}

async fn prompt_names(client: &Client) -> Vec<String> {
    let (mut names, mut params) = (Vec::new(), json!({}));
    loop {
        let page = result(client, "prompts/list", params).await;
        let listed = page["prompts"].as_array().unwrap().iter();
        names.extend(listed.map(|prompt| prompt["name"].as_str().unwrap().to_owned()));
        let Some(cursor) = page["nextCursor"].as_str() else { return names };
        params = json!({"cursor": cursor});
    }
}

#[tokio::test]
async fn hidden_equals_missing_over_mcp() {
    let app = App::start().await;
    let ana = mcp_client(&app, "ana").await;
    let mut hidden = Vec::new();
    for kind in ["prompt", "skill", "artifact", "knowledge_base"] {
        hidden.push(hidden_resource(&app, kind).await);
    }
    let [prompt, skill, artifact, base] = &hidden[..] else { panic!() };
    set_text(&app, prompt, "Secret").await;
    upload(&app, format!("{skill}/archive"), zip(&[("SKILL.md", SKILL), ("rates.csv", "1")])).await;
    upload(&app, format!("{artifact}/file?name=plan.txt"), "Secret").await;
    let statements = format!("/v1/knowledge/{base}/statements");
    let shared = app.person("ana").post(&statements, json!({"text": "A secret"})).await.expect(201);
    let tool = |name, arguments| ("tools/call", json!({"name": name, "arguments": arguments}));
    let read = |uri: String| ("resources/read", json!({"uri": uri}));
    let (method, remember) = tool("remember", json!({"text": "My secret"}));
    let own = result(&ana, method, remember).await["structuredContent"]["id"].clone();

    let requests = [
        ("prompts/list", json!({})),
        ("resources/list", json!({})),
        ("prompts/get", json!({"name": prompt_names(&ana).await[0]})),
        read(format!("viewshed://skills/{skill}/SKILL.md")),
        read(format!("viewshed://skills/{skill}/rates.csv")),
        ("skills/list", json!({})),
        ("skills/get", json!({"uri": format!("skill://{skill}/quoting/SKILL.md")})),
        read(format!("skill://{skill}/quoting/SKILL.md")),
        read(format!("skill://{skill}/quoting/rates.csv")),
        read(format!("viewshed://artifacts/{artifact}")),
        tool("list_library", json!({})),
        tool("search_knowledge", json!({"query": "secret"})),
        tool("forget", json!({"id": own})),
    ];
    let answers = async |client: &Client| {
        let mut answers = Vec::new();
        for (method, params) in &requests {
            answers.push(call(client, method, params.clone()).await.wire());
        }
        answers
    };
    let mut while_hidden = Vec::new();
    for outsider in ["bo", "cy", "max"] {
        let client = mcp_client(&app, outsider).await;
        while_hidden.push((answers(&client).await, client));
    }
    let (method, forget) = tool("forget", json!({"id": shared["id"]}));
    assert_eq!(result(&ana, method, forget).await["isError"], true, "forget reaches only memory");

    // A request that fails for Ana too would prove nothing.
    for (own, outsiders) in answers(&ana).await.iter().zip(&while_hidden[0].0) {
        assert_ne!(own, outsiders);
    }
    for id in &hidden {
        app.person("ana").delete(&format!("/v1/resources/{id}")).await.expect(204);
    }
    for (before, client) in while_hidden {
        assert_eq!(before, answers(&client).await);
    }
}

#[tokio::test]
async fn prompt_names_are_distinct_and_outlive_other_prompts_and_a_rename() {
    let app = App::start().await;
    let ana = mcp_client(&app, "ana").await;
    let first = app.person("ana").create("prompt", "Báo cáo: Tuần!").await;
    set_text(&app, &first, "For {{team}}").await;
    let name = prompt_names(&ana).await.remove(0);
    assert!(name.starts_with("bao-cao-tuan-"), "{name}");

    let twin = |number| json!({"kind": "resource", "id": format!("twin{number}"), "type": "prompt", "name": "Báo cáo: Tuần!", "org_wide": true});
    app.import_records((0..450).map(twin).collect()).await;
    let names: std::collections::BTreeSet<_> = prompt_names(&ana).await.into_iter().collect();
    assert!(names.len() == 451 && names.contains(&name));

    app.person("ana")
        .patch(&format!("/v1/resources/{first}"), json!({"name": "週報"}))
        .await
        .expect(200);
    let got =
        result(&ana, "prompts/get", json!({"name": name, "arguments": {"team": "Sales"}})).await;
    assert_eq!(got["messages"][0]["content"]["text"], "For Sales");
    assert!(error(&ana, "prompts/get", json!({"name": name})).await.contains("team"));
}

#[tokio::test]
async fn the_shelf_decides_what_is_listed_and_never_what_opens() {
    let app = App::start().await;
    let (owner, bo) = (app.person("ana"), mcp_client(&app, "bo").await);
    let logo = owner.create("artifact", "Logo").await;
    upload(&app, format!("{logo}/file?name=logo.png"), [0x89, 0, 1]).await;
    owner.share(&logo, "restricted", json!([{"person": "bo"}]), json!([])).await.expect(200);

    assert_eq!(result(&bo, "resources/list", json!({})).await["resources"], json!([]));
    let uri = format!("viewshed://artifacts/{logo}");
    let read = result(&bo, "resources/read", json!({"uri": uri})).await;
    assert_eq!(read["contents"], json!([{"uri": uri, "mimeType": "image/png", "blob": "iQAB"}]));
    assert_eq!((&read["cacheScope"], &read["ttlMs"]), (&json!("private"), &json!(0)));

    app.person("bo")
        .put(&format!("/v1/library/{logo}"), json!({"state": "shelf"}))
        .await
        .expect(200);
    let listed = result(&bo, "resources/list", json!({})).await;
    assert_eq!(
        listed["resources"],
        json!([{"uri": uri, "name": "Logo", "mimeType": "image/png", "size": 3}])
    );
    assert_eq!((&listed["cacheScope"], &listed["ttlMs"]), (&json!("private"), &json!(0)));
}

#[tokio::test]
async fn a_page_of_skills_with_many_files_is_shorter_and_loses_none() {
    let app = App::start().await;
    let paths: Vec<_> = (0..1_500).map(|number| format!("{number:0>400}.md")).collect();
    let mut files: Vec<_> = paths.iter().map(|path| (path.as_str(), "")).collect();
    files.push(("SKILL.md", SKILL));
    for name in ["A", "B", "C", "D"] {
        let skill = app.person("ana").create("skill", name).await;
        upload(&app, format!("{skill}/archive"), zip(&files)).await;
    }
    let ana = mcp_client(&app, "ana").await;
    let first = result(&ana, "skills/list", json!({})).await;
    let second = result(&ana, "skills/list", json!({"cursor": first["nextCursor"]})).await;
    let lengths = [&first, &second].map(|page| page["skills"].as_array().unwrap().len());
    assert_eq!((lengths, &second["nextCursor"]), ([3, 1], &Value::Null));
    assert_eq!(second["skills"][0]["resources"].as_array().unwrap().len(), 1_501);
    assert_eq!((&first["cacheScope"], &first["ttlMs"]), (&json!("private"), &json!(0)));
}

#[tokio::test]
async fn only_a_persons_token_from_no_other_site_gets_in() {
    let app = App::start().await;
    let session = app.server.anonymous().with_header("cookie", &app.session_cookie("ana").await);
    for client in [app.key(), app.person("ana"), session] {
        call(&client, "tools/list", json!({})).await.refused(401, "unauthenticated");
    }
    let from = |origin: &str| app.admin().with_header("origin", origin);
    call(&from("https://other.example"), "tools/list", json!({})).await.refused(403, "forbidden");
    call(&from(&app.server.url), "tools/list", json!({})).await.expect(200);
    let proxied = app.admin().with_header("host", "viewshed.example.com");
    call(&proxied, "tools/list", json!({})).await.expect(200);
}

#[tokio::test]
async fn bad_input_is_answered_with_its_cause() {
    let app = App::start().await;
    let ana = mcp_client(&app, "ana").await;
    for (name, arguments, cause) in [
        ("search_knowledge", json!({}), "query"),
        ("search_knowledge", json!({"query": "a", "limit": 101}), "limit"),
        ("list_library", json!({"type": "spaceship"}), "spaceship"),
        ("remember", json!({"text": "a\u{0}"}), "NUL"),
        ("forget", json!({"id": "a\u{0}"}), "not an id"),
    ] {
        let answer =
            result(&ana, "tools/call", json!({"name": name, "arguments": arguments})).await;
        assert!(
            answer["isError"] == true && answer["content"].to_string().contains(cause),
            "{answer}"
        );
    }
    assert!(error(&ana, "tools/call", json!({"name": "launch"})).await.contains("no such tool"));
    assert!(error(&ana, "prompts/list", json!({"cursor": "x"})).await.contains("cursor"));
    for uri in [
        "viewshed://skills/%00/%ff",
        "skill://%00/%ff/a",
        "skill://a",
        "viewshed://artifacts/",
        "other://x",
    ] {
        assert_eq!(error(&ana, "resources/read", json!({"uri": uri})).await, "not found");
    }

    let large = app.person("ana").create("artifact", "Large").await;
    let uri = json!({"uri": format!("viewshed://artifacts/{large}")});
    assert!(error(&ana, "resources/read", uri.clone()).await.contains("no content"));
    upload(&app, format!("{large}/file?name=large.txt"), vec![b'a'; (16 << 20) + 1]).await;
    assert!(error(&ana, "resources/read", uri).await.contains("16 MiB"));

    set_text(&app, &app.person("ana").create("prompt", "Echo").await, &"{{a}}".repeat(50_000))
        .await;
    let swollen =
        json!({"name": prompt_names(&ana).await[0], "arguments": {"a": "x".repeat(1 << 20)}});
    assert!(error(&ana, "prompts/get", swollen).await.contains("8 MiB"));
}
