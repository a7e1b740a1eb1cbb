//! deploy/nginx.conf, run by nginx with only its addresses and file names changed.

use std::fs;

use serde_json::json;
use tokio::process::{Child, Command};

use super::project_path;
use crate::agents::rig::{LOOPBACK, Rig, soon, text};
use crate::support::{App, eventually};

async fn start_nginx(app: &App, port: u16) -> Child {
    let folder = app.store.path("nginx");
    fs::create_dir(&folder).unwrap();
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
        -keyout key.pem -out certificate.pem";
    let mut openssl = Command::new("openssl");
    let made = openssl.args(certificate.split_whitespace()).current_dir(&folder).output();
    assert!(made.await.unwrap().status.success());

    let mut site = fs::read_to_string(project_path("deploy/nginx.conf")).unwrap();
    for (example, here) in [
        ("127.0.0.1:7700", app.server.url.trim_start_matches("http://")),
        ("listen 443", &format!("listen 127.0.0.1:{port}")),
        ("/etc/ssl/viewshed", &folder),
        ("/var/log/nginx", &folder),
    ] {
        assert!(site.contains(example), "{example}");
        site = site.replace(example, here);
    }
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let scratch = scratch.map(|kind| format!("{kind}_temp_path {folder}/{kind};")).concat();
    let whole = format!(
        "daemon off; master_process off; pid {folder}/pid; events {{}}
         http {{ access_log off; {scratch}\n{site} }}"
    );
    let file = format!("{folder}/nginx.conf");
    fs::write(&file, whole).unwrap();
    let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
    let mut nginx = Command::new("nginx");
    nginx.env("PATH", path).args(["-e", "stderr", "-c", &file]).kill_on_drop(true);
    nginx.spawn().expect("this test needs nginx")
}

#[tokio::test]
async fn the_nginx_example_carries_uploads_sessions_and_event_streams() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let public = format!("https://127.0.0.1:{port}");
    let mut rig = Rig::start().await;
    rig.app.restart(&[LOOPBACK, &["--public-url", &public]].concat()).await;
    let _nginx = start_nginx(&rig.app, port).await;
    let certificate = fs::read(rig.app.store.path("nginx/certificate.pem")).unwrap();
    let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    let http = http.tls_certs_only(reqwest::Certificate::from_pem(&certificate)).build().unwrap();
    let at = |path: &str| format!("{public}{path}");
    eventually("nginx answers", async || http.get(at("/readyz")).send().await.ok()).await;

    let file =
        at(&format!("/v1/resources/{}/file", rig.app.admin().create("artifact", "Big").await));
    let upload = http.put(format!("{file}?name=big.bin")).body(vec![7; 3 << 20]);
    let uploaded = upload.bearer_auth(&rig.app.org.admin_token).send().await.unwrap();
    assert_eq!(uploaded.status(), 200);

    let link = text(&rig.app.store.run(&["sign-in-link", "--org", "acme", "bo"]).await["url"]);
    let (page, form) = link.split_once('?').unwrap();
    assert_eq!(page, at("/sign-in/link"));
    let opened = http.get(&link).send().await.unwrap();
    assert_eq!(opened.status(), 200);
    let press = http.post(page).header("origin", &public).header("sec-fetch-site", "same-origin");
    let press = press.header("content-type", "application/x-www-form-urlencoded");
    let signed_in = press.body(form.to_owned()).send().await.unwrap();
    let cookies = signed_in.headers().get_all("set-cookie").iter();
    let cookie = cookies.map(|cookie| cookie.to_str().unwrap()).find(|it| it.contains("session="));
    let (cookie, attributes) = cookie.unwrap().split_once(';').unwrap();
    assert!(attributes.contains("Secure"));

    let mut events = http.get(at("/v1/events")).header("cookie", cookie).send().await.unwrap();
    let mut hear = async |wanted: &str| {
        let mut heard = Vec::new();
        while !String::from_utf8_lossy(&heard).contains(wanted) {
            heard.extend(soon(wanted, events.chunk()).await.unwrap().unwrap());
        }
    };
    hear("resync").await;
    hear(&rig.send("bo", &rig.open("bo", "helper").await, "Hello").await).await;

    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}});
    let mcp = http.post(at("/mcp")).header("accept", "application/json, text/event-stream");
    let mcp = mcp.bearer_auth(&rig.app.org.admin_token).json(&hello).send().await.unwrap();
    assert_eq!(mcp.status(), 200);

    let log = fs::read_to_string(rig.app.store.path("nginx/viewshed.log")).unwrap();
    assert!(log.contains(opened.headers()["x-request-id"].to_str().unwrap()), "{log}");
    assert!(!log.contains(form), "the sign-in link is in nginx's log");
}
