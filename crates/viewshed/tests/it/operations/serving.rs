//! One node as its operator meets it: stopping, a full disk, metrics and logs.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::process::Command;

use crate::agents::rig::{soon, text};
use crate::support::{App, Client, Server, Store, eventually, skip};

#[tokio::test]
async fn sigterm_finishes_the_request_in_flight_and_takes_no_other() {
    let mut app = App::start().await;
    let address = app.server.url.trim_start_matches("http://").to_owned();
    let body = json!({"type": "prompt", "name": "Last words"}).to_string();
    let head = format!(
        "POST /v1/resources HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {}\r\n\
         Expect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        app.org.admin_token,
        body.len()
    );
    let (mut request, mut go_on) = (TcpStream::connect(&address).await.unwrap(), [0; 25]);
    request.write_all(head.as_bytes()).await.unwrap();
    request.read_exact(&mut go_on).await.unwrap();
    assert_eq!(&go_on, b"HTTP/1.1 100 Continue\r\n\r\n");

    let pid = app.server.child.id().unwrap().to_string();
    let signal = Command::new("sh").args(["-c", "kill -TERM $0", &pid]).status();
    assert!(signal.await.unwrap().success());
    eventually("it stops listening", async || TcpStream::connect(&address).await.err()).await;
    request.write_all(body.as_bytes()).await.unwrap();
    let mut answer = String::new();
    soon("the answer", request.read_to_string(&mut answer)).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 201"), "{answer}");
    assert!(soon("the exit", app.server.child.wait()).await.unwrap().success());
    assert!(!app.server.log().contains("did not finish"));

    assert_eq!(app.store.count_rows("resources").await, 1);
    assert_eq!(app.store.run(&["audit", "verify", "--org", "acme"]).await["newly_sealed"], 0);
}

/// Runs `script` where `folder` is a 16 MiB file system that only it can see.
fn on_a_small_disk(folder: &std::path::Path, script: &str) -> Command {
    std::fs::create_dir_all(folder).unwrap();
    let mut command = Command::new("unshare");
    let script = format!("mount -t tmpfs -o size=16m none \"$0\" && {script}");
    command.args(["--map-root-user", "--mount", "sh", "-c", &script]).arg(folder);
    command.arg(env!("CARGO_BIN_EXE_viewshed")).kill_on_drop(true);
    command.env("VIEWSHED_EMBEDDING_MODEL", "none");
    command
}

#[tokio::test]
async fn a_full_disk_is_a_clear_error_and_passes() {
    let store = Store::at(None);
    if !on_a_small_disk(&store.data(), "true").status().await.is_ok_and(|status| status.success()) {
        return skip("this system does not let a process mount a disk of its own");
    }
    let serve =
        on_a_small_disk(&store.data(), "exec \"$1\" serve --data \"$0\" --listen 127.0.0.1:0");
    let server = Server::spawn(serve, store.path("log").as_ref()).await;
    let admin = server.bearer(&text(&server.started["token"]));
    let (artifact, base) =
        (admin.create("artifact", "Plan").await, admin.create("knowledge_base", "Notes").await);
    let file = format!("/v1/resources/{artifact}/file");
    let (upload, documents) =
        (format!("{file}?name=a.txt"), format!("/v1/knowledge/{base}/documents"));
    let (add_document, large) = (format!("{documents}?name=a.txt"), "Many words. ".repeat(20_000));
    admin.send("PUT", &upload, "The first").await.expect(200);

    let filler =
        format!("/proc/{}/root{}/filler", server.child.id().unwrap(), store.data().display());
    let filled = std::fs::write(&filler, vec![0; 16 << 20]).unwrap_err();
    assert_eq!(filled.kind(), std::io::ErrorKind::StorageFull);
    let detail = admin.send("PUT", &upload, large.repeat(20)).await.refused(507, "storage_full");
    assert!(detail.contains("the disk is full"));
    admin.send("POST", &add_document, &large).await.refused(507, "storage_full");
    assert_eq!(admin.get(&file).await.text(), "The first");
    assert!(admin.all(&documents).await.is_empty());

    std::fs::remove_file(filler).unwrap();
    admin.send("POST", &add_document, &large).await.expect(201);
    let found = admin.post("/v1/search", json!({"query": "words", "limit": 1})).await.expect(200);
    assert_eq!(found["items"][0]["knowledge_base"], base);
    admin.get("/v1/audit/checkpoint").await.expect(200);
}

#[tokio::test]
async fn a_backup_to_a_full_disk_fails() {
    let store = Store::new().await;
    store.create_org("acme").await;
    let mut backup = store.command(&["backup", "-"]);
    backup.stdout(std::fs::File::create("/dev/full").unwrap()).stderr(Stdio::piped());
    let output = backup.spawn().unwrap().wait_with_output().await.unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.contains("No space left"), "{message}");
}

#[tokio::test]
async fn metrics_have_their_own_listener_and_logs_carry_the_request_id() {
    let arguments =
        ["--metrics-listen", "127.0.0.1:0", "--log-format", "json", "--log-level", "debug"];
    let app = App::start_with(&arguments).await;
    let id = app.person("ana").create("prompt", "Plan").await;
    let request_id = app
        .person("bo")
        .get(&format!("/v1/resources/{id}"))
        .await
        .header("x-request-id")
        .to_owned();

    let lines: Vec<Value> = app.server.log().lines().map(|line| line.parse().unwrap()).collect();
    let line = lines.iter().find(|line| line["request_id"] == request_id).unwrap();
    assert_eq!((&line["route"], &line["status"]), (&json!("/v1/resources/{id}"), &json!(404)));

    let metrics = Client::new(&text(&app.server.started["metrics"])).get("").await.text();
    let series =
        r#"viewshed_request_seconds_count{method="GET",route="/v1/resources/{id}",status="404"} 1"#;
    assert!(metrics.contains(series) && !metrics.contains(&id), "{metrics}");
    assert!(!app.admin().get("/metrics").await.text().contains("viewshed_request_seconds"));
}
