//! A scratch store, a server on it, and clients that act as its people.

mod client;
mod frozen;
mod process;

pub use client::{Client, Reply, ids};
pub use frozen::Frozen;
pub use process::{Server, Store};
use serde_json::{Value, json};

/// Ana and Bo are in Sales, and Bo is a contractor. Cy is in Legal. Dee is in compliance and Eve
/// an auditor. Max may manage and publish every type.
pub const COMPANY: &str = r#"
{"kind":"department","id":"sales","name":"Sales"}
{"kind":"department","id":"legal","name":"Legal"}
{"kind":"group","id":"contractors","name":"Contractors"}
{"kind":"role","id":"curator","name":"Curator","capabilities":["agent.manage","skill.manage","prompt.manage","knowledge_base.manage","connected_app.manage","artifact.manage","agent.publish_org","skill.publish_org","prompt.publish_org","knowledge_base.publish_org","connected_app.publish_org","artifact.publish_org"]}
{"kind":"person","id":"ana","name":"Ana","email":"ana@example.com","department":"sales"}
{"kind":"person","id":"bo","name":"Bo","email":"bo@example.com","department":"sales","groups":["contractors"]}
{"kind":"person","id":"cy","name":"Cy","email":"cy@example.com","department":"legal"}
{"kind":"person","id":"dee","name":"Dee","email":"dee@example.com","roles":["compliance"]}
{"kind":"person","id":"eve","name":"Eve","email":"eve@example.com","roles":["auditor"]}
{"kind":"person","id":"max","name":"Max","email":"max@example.com","roles":["curator"]}
"#;

/// A server with one organisation, `acme`, that holds [`COMPANY`].
pub struct App {
    // Declared first, so that it stops before its store goes.
    pub server: Server,
    pub store: Store,
    pub org: Org,
}

/// An organisation's credentials.
#[derive(Clone)]
pub struct Org {
    pub slug: String,
    pub admin: String,
    pub admin_token: String,
    /// A service key with every scope.
    pub key: String,
}

impl App {
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    /// `arguments` go to `viewshed serve`.
    pub async fn start_with(arguments: &[&str]) -> Self {
        let store = Store::new().await;
        let org = store.create_org("acme").await;
        let app = Self { server: store.serve(arguments).await, store, org };
        app.import(COMPANY).await;
        app
    }

    /// Kills the server as a crash would, and starts another.
    pub async fn restart(&mut self, arguments: &[&str]) {
        self.server.kill().await;
        self.server = self.store.serve(arguments).await;
    }

    pub fn person(&self, id: &str) -> Client {
        self.server.person(&self.org, id)
    }

    /// The first admin, by their own token.
    pub fn admin(&self) -> Client {
        self.server.bearer(&self.org.admin_token)
    }

    /// The service key, acting as nobody.
    pub fn key(&self) -> Client {
        self.server.bearer(&self.org.key)
    }

    pub async fn import(&self, lines: &str) -> Value {
        self.key().send("POST", "/v1/import", lines).await.expect(200)
    }

    /// Imports an array of records.
    pub async fn import_records(&self, records: Value) -> Value {
        self.import(&json_lines(records.as_array().unwrap())).await
    }

    /// Adds a deny rule, as compliance.
    pub async fn deny(&self, resource: &str, target: Value) {
        self.import_records(json!([{"kind": "resource", "id": resource, "deny": [target]}])).await;
    }

    /// A new session, with its CSRF token, as the portal's scripts call the API.
    pub async fn signed_in(&self, person: &str) -> Client {
        self.server.with_session(&self.session_cookie(person).await)
    }

    /// The `Cookie` header of a new session.
    pub async fn session_cookie(&self, person: &str) -> String {
        let link = self.store.run(&["sign-in-link", "--org", &self.org.slug, person]).await;
        self.server.spend_link(link["url"].as_str().unwrap()).await
    }
}

/// Says that the calling test is not run. It writes past the harness, which hides what a passing
/// test prints, and `scripts/test` repeats these lines at its end.
pub fn skip(reason: &str) {
    let line = format!("\nskipped: {}: {reason}\n", std::thread::current().name().unwrap_or("?"));
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
}

/// Whether this run is on PostgreSQL. If not, it says that the calling test is skipped.
pub fn postgres_or_skip() -> bool {
    let is_given = std::env::var_os("VIEWSHED_TEST_POSTGRES").is_some();
    if !is_given {
        skip("needs PostgreSQL");
    }
    is_given
}

pub fn json_lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Asks until there is an answer, for work that the server does in the background.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..1200 {
        if let Some(answer) = ask().await {
            return answer;
        }
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    panic!("gave up waiting until {what}");
}

/// A ZIP of paths and their contents.
pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (path, content) in files {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
