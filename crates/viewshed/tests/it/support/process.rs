use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use viewshed_store::{Location, sql};

use super::{Client, Org};

/// A data folder and, on PostgreSQL, a schema of its own.
pub struct Store {
    folder: TempDir,
    pub database_url: Option<String>,
}

impl Store {
    /// On the database that this run is for.
    pub async fn new() -> Self {
        let Ok(server) = std::env::var("VIEWSHED_TEST_POSTGRES") else { return Self::at(None) };
        let schema = format!("test_{:016x}", rand::random::<u64>());
        let postgres =
            viewshed_store::Store::open(&Location::Postgres(server.clone())).await.unwrap();
        sql(format!("CREATE SCHEMA {schema}")).commit(&postgres).await.unwrap();
        postgres.close().await;
        Self::at(Some(format!(
            "{server}?options=-csearch_path%3D{schema}&application_name={schema}"
        )))
    }

    /// On SQLite, or at a PostgreSQL URL.
    pub fn at(database_url: Option<String>) -> Self {
        Self { folder: TempDir::new().unwrap(), database_url }
    }

    /// The `--data` folder.
    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Puts one of a fixture's files into the data folder.
    pub fn copy_in(&self, fixture: &str, file: &str) {
        std::fs::create_dir_all(self.data()).unwrap();
        std::fs::copy(format!("{fixture}/{file}"), self.data().join(file)).unwrap();
    }

    /// A path for a test's own file.
    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    /// The database itself, to look at rows or to move a time.
    pub async fn open(&self) -> viewshed_store::Store {
        let sqlite = Location::Sqlite(self.data().join("viewshed.db"));
        viewshed_store::Store::open(&self.database_url.clone().map_or(sqlite, Location::Postgres))
            .await
            .unwrap()
    }

    /// Puts the clock of every node and command on this store forward. Requests see it at once.
    pub fn move_clock(&self, by: std::time::Duration) {
        let ahead =
            std::fs::read_to_string(self.path("clock")).map_or(0, |text| text.parse().unwrap());
        std::fs::write(self.path("clock"), (ahead + by.as_secs()).to_string()).unwrap();
    }

    pub async fn count_rows(&self, table: &str) -> usize {
        sql(format!("SELECT COUNT(*) FROM {table}")).count(self.open().await.db()).await.unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_viewshed"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("VIEWSHED_")) {
            command.env_remove(name);
        }
        command.env("VIEWSHED_TEST_CLOCK", self.path("clock"));
        command.env("VIEWSHED_EMBEDDING_MODEL", "none");
        command.args(arguments).env("VIEWSHED_DATA", self.data()).kill_on_drop(true);
        command.envs(self.database_url.iter().map(|url| ("VIEWSHED_DATABASE_URL", url)));
        command
    }

    pub async fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().await.unwrap()
    }

    /// What a command that must succeed prints.
    pub async fn text(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments).await;
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub async fn run(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(arguments).await).unwrap()
    }

    /// The message of a command that must fail.
    pub async fn fail(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments).await;
        assert!(!output.status.success(), "{arguments:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    pub async fn create_org(&self, slug: &str) -> Org {
        let made = self.run(&["org", "create", slug, "--admin-email", "admin@example.com"]).await;
        let key = self
            .run(&["key", "create", "--org", slug, "--scope", "act_as,import,authzen,scim"])
            .await;
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        Org {
            slug: slug.into(),
            admin: text(&made["admin"]),
            admin_token: text(&made["token"]),
            key: text(&key["key"]),
        }
    }

    /// Starts a node on a free port, with no rate limit unless `arguments` set one.
    pub async fn serve(&self, arguments: &[&str]) -> Server {
        let mut command = self.command(&[&["serve"], arguments].concat());
        command.env("VIEWSHED_LISTEN", "127.0.0.1:0").env("VIEWSHED_RATE_LIMIT", "0");
        Server::spawn(command, self.path(&format!("{:x}.log", rand::random::<u64>())).as_ref())
            .await
    }
}

/// A running `viewshed serve`. Dropping it kills it, and a failing test prints its log.
pub struct Server {
    pub child: Child,
    pub url: String,
    /// What it printed on starting.
    pub started: Value,
    log: PathBuf,
}

impl Server {
    pub async fn spawn(mut command: Command, log: &Path) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(log).unwrap())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let line = line.unwrap_or_else(|| {
            panic!("it did not start: {}", std::fs::read_to_string(log).unwrap())
        });
        let started: Value = serde_json::from_str(&line).unwrap();
        Self { child, url: started["listening"].as_str().unwrap().into(), started, log: log.into() }
    }

    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    pub fn anonymous(&self) -> Client {
        Client::new(&self.url)
    }

    pub fn bearer(&self, secret: &str) -> Client {
        self.anonymous().with_header("authorization", &format!("Bearer {secret}"))
    }

    pub fn person(&self, org: &Org, id: &str) -> Client {
        self.bearer(&org.key).with_header("viewshed-act-as", id)
    }

    /// With a session's `Cookie` header and its CSRF token.
    pub fn with_session(&self, cookie: &str) -> Client {
        let csrf =
            hex::encode(Sha256::digest(format!("csrf {}", cookie.split_once('=').unwrap().1)));
        self.anonymous().with_header("cookie", cookie).with_header("x-csrf-token", &csrf)
    }

    /// Presses a sign-in link's button, and returns the session's `Cookie` header.
    pub async fn spend_link(&self, url: &str) -> String {
        let form =
            self.anonymous().with_header("content-type", "application/x-www-form-urlencoded");
        let form =
            form.with_header("sec-fetch-site", "same-origin").with_header("origin", &self.url);
        let reply =
            form.send("POST", "/sign-in/link", url.split_once('?').unwrap().1.to_owned()).await;
        let cookies =
            reply.headers.get_all("set-cookie").iter().map(|cookie| cookie.to_str().unwrap());
        let session = cookies
            .filter_map(|cookie| cookie.split(';').next())
            .find(|pair| pair.contains("session=vs"));
        session.unwrap_or_else(|| panic!("no session: {reply:?}")).into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}
