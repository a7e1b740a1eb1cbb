//! The `viewshed` binary on a store of its own.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use reqwest::{Client, Method, RequestBuilder};
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;
use viewshed_store::Location;

use crate::Bench;
use crate::builds::RELEASE_BUILD;
use crate::database::Scratch;
use crate::usage::Process;

const START_LIMIT: Duration = Duration::from_secs(180);
/// Under the server's own, so that no request meets a connection as it closes.
const IDLE_LIMIT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Database {
    Sqlite,
    Postgres,
}

#[derive(clap::Args)]
pub struct Databases {
    /// By default SQLite, and PostgreSQL too if there is a `--database-url`.
    #[arg(long)]
    database: Option<Database>,
}

impl Databases {
    pub fn all(&self, bench: &Bench) -> Vec<Database> {
        match (self.database, &bench.database_url) {
            (Some(database), _) => vec![database],
            (None, Some(_)) => vec![Database::Sqlite, Database::Postgres],
            (None, None) => vec![Database::Sqlite],
        }
    }
}

/// The options of a suite that measures one build.
#[derive(clap::Args)]
pub struct Tested {
    #[arg(long, default_value = RELEASE_BUILD)]
    pub binary: PathBuf,
    #[command(flatten)]
    pub databases: Databases,
}

impl std::fmt::Display for Database {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Sqlite { "SQLite" } else { "PostgreSQL" })
    }
}

pub struct Store<'a> {
    binary: &'a Path,
    directory: TempDir,
    pub postgres: Option<Scratch<'a>>,
    /// Whether its server keeps metrics, which adds a little to each request.
    pub has_metrics: bool,
}

/// What `org create` prints.
#[derive(Deserialize)]
pub struct Admin {
    #[serde(rename = "admin")]
    pub id: String,
    pub token: String,
}

impl<'a> Store<'a> {
    pub fn create(bench: &'a Bench, binary: &'a Path, database: Database) -> Result<Self> {
        let postgres = match database {
            Database::Sqlite => None,
            Database::Postgres => Some(Scratch::create(bench)?.context("give --database-url")?),
        };
        Ok(Self { binary, directory: tempfile::tempdir()?, postgres, has_metrics: false })
    }

    pub fn create_org(&self, slug: &str) -> Result<Admin> {
        let created = self.run(&["org", "create", slug, "--admin-email", "admin@example.com"])?;
        Ok(serde_json::from_slice(&created)?)
    }

    pub fn create_key(&self, slug: &str, scope: &str) -> Result<String> {
        let created = self.run(&["key", "create", "--org", slug, "--scope", scope])?;
        let created: Value = serde_json::from_slice(&created)?;
        Ok(created["key"].as_str().context("`key create` printed no key")?.into())
    }

    pub fn import(&self, slug: &str, file: &Path) -> Result<()> {
        self.run(&["import", "--org", slug, &file.to_string_lossy()]).map(drop)
    }

    pub fn import_records(&self, slug: &str, records: impl Iterator<Item = Value>) -> Result<()> {
        let path = self.directory.path().join("import.jsonl");
        let mut file = BufWriter::new(File::create(&path)?);
        for record in records {
            writeln!(file, "{record}")?;
        }
        file.flush()?;
        self.import(slug, &path)
    }

    /// Does now what PostgreSQL would do in the background after a large import.
    pub fn settle(&mut self) -> Result<()> {
        self.postgres.as_mut().map_or(Ok(()), |postgres| postgres.execute("VACUUM ANALYZE"))
    }

    pub async fn serve(&self) -> Result<Server> {
        self.serve_reaching(&[]).await
    }

    /// The server may call the given stand-ins.
    pub async fn serve_reaching(&self, stand_ins: &[SocketAddr]) -> Result<Server> {
        let flags = stand_ins.iter().map(|address| format!("--allow-egress={address}"));
        self.serve_with(&Vec::from_iter(flags)).await
    }

    /// Returns once `/readyz` says so.
    pub async fn serve_with(&self, flags: &[String]) -> Result<Server> {
        let log_path = self.directory.path().join("serve.log");
        let log = File::create(&log_path)?;
        // The limiter still does its work, but lets the one admin make every change.
        let mut command = self.command(&["serve", "--listen=127.0.0.1:0", "--rate-limit=1000000"]);
        command.args(flags);
        command.args(self.has_metrics.then_some("--metrics-listen=127.0.0.1:0"));
        let client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        let client = client.pool_idle_timeout(IDLE_LIMIT).build()?;
        let process = command.stdout(log.try_clone()?).stderr(log).spawn()?;
        let mut server = Server { url: String::new(), metrics: None, client, process };
        let start = Instant::now();
        while start.elapsed() < START_LIMIT && server.process.try_wait()?.is_none() {
            let log = fs::read_to_string(&log_path)?;
            if let Some(url) = announced(&log, "listening") {
                (server.url, server.metrics) = (url, announced(&log, "metrics"));
                if succeed(server.client.get(format!("{}/readyz", server.url))).await.is_ok() {
                    return Ok(server);
                }
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        bail!("the server did not start: {}", fs::read_to_string(log_path)?)
    }

    pub fn data(&self) -> PathBuf {
        self.directory.path().join("data")
    }

    /// For what no route can do, such as ageing rows.
    pub async fn open_directly(&self) -> Result<viewshed_store::Store> {
        let location = match &self.postgres {
            Some(postgres) => Location::Postgres(postgres.url.to_string()),
            None => Location::Sqlite(self.data().join("viewshed.db")),
        };
        Ok(viewshed_store::Store::open(&location).await?)
    }

    /// Runs a command, and returns the most memory that it held.
    pub fn peak_mib_of(&self, arguments: &[&str]) -> Result<f64> {
        let (mut child, mut peak) = (self.command(arguments).stdout(Stdio::null()).spawn()?, 0.0);
        while child.try_wait()?.is_none() {
            peak = Process(child.id()).peak_mib().unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(10));
        }
        ensure!(child.wait()?.success(), "{arguments:?} failed");
        Ok(peak)
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = (self.command(arguments).output())
            .with_context(|| format!("running {}", self.binary.display()))?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.binary);
        command.args(arguments).arg("--data").arg(self.data());
        // The caller's own setting must never send a benchmark into their real store.
        command.env_remove("VIEWSHED_DATABASE_URL");
        command.env_remove("VIEWSHED_EMBEDDING_URL").env("VIEWSHED_EMBEDDING_MODEL", "none");
        if let Some(postgres) = &self.postgres {
            command.env("VIEWSHED_DATABASE_URL", postgres.url.as_str());
        }
        command
    }
}

fn announced(log: &str, field: &str) -> Option<String> {
    let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    lines.find_map(|line| line[field].as_str().map(String::from))
}

/// A running server, which stops when this is dropped.
pub struct Server {
    pub url: String,
    metrics: Option<String>,
    client: Client,
    process: Child,
}

/// A credential, and the person whom a key acts as.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub secret: &'a str,
    pub acting_as: Option<&'a str>,
}

impl Admin {
    pub fn caller(&self) -> Caller<'_> {
        Caller { secret: &self.token, acting_as: None }
    }
}

impl Server {
    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn request(&self, caller: Caller, method: Method, path: &str) -> RequestBuilder {
        let request = self.anonymous(method, path).bearer_auth(caller.secret);
        match caller.acting_as {
            Some(person) => request.header("Viewshed-Act-As", person),
            None => request,
        }
    }

    pub async fn get(&self, caller: Caller<'_>, path: &str) -> Result<Value> {
        answer(self.request(caller, Method::GET, path)).await
    }

    pub async fn put(&self, caller: Caller<'_>, path: &str, body: &Value) -> Result<Value> {
        answer(self.request(caller, Method::PUT, path).json(body)).await
    }

    pub async fn post(&self, caller: Caller<'_>, path: &str, body: &Value) -> Result<Value> {
        answer(self.request(caller, Method::POST, path).json(body)).await
    }

    pub async fn patch(&self, caller: Caller<'_>, path: &str, body: &Value) -> Result<Value> {
        answer(self.request(caller, Method::PATCH, path).json(body)).await
    }

    /// Returns the id of what was made.
    pub async fn create(&self, caller: Caller<'_>, path: &str, body: &Value) -> Result<String> {
        let made = self.post(caller, path, body).await?;
        Ok(made["id"].as_str().with_context(|| format!("{path} gave no id"))?.into())
    }

    pub fn stop(&mut self) -> std::io::Result<()> {
        self.process.kill()?;
        self.process.wait().map(drop)
    }

    pub fn process(&self) -> Process {
        Process(self.process.id())
    }

    /// Waits until the audit trail is sealed, which after an import keeps a core busy for a while.
    pub async fn seal(&self, admin: &Admin) -> Result<()> {
        self.get(admin.caller(), "/v1/audit/checkpoint").await.map(drop)
    }

    pub async fn gauges<const N: usize>(&self, names: [&str; N]) -> Result<[f64; N]> {
        let url = self.metrics.as_ref().context("the server keeps no metrics")?;
        let text = String::from_utf8(succeed(self.client.get(url)).await?)?;
        let mut values = [0.0; N];
        for (value, name) in values.iter_mut().zip(names) {
            let found = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
            *value = found.with_context(|| format!("the server has no {name}"))?.parse()?;
        }
        Ok(values)
    }

    pub fn resident_mib(&self) -> Result<f64> {
        self.process().resident_mib()
    }

    pub fn peak_mib(&self) -> Result<f64> {
        self.process().peak_mib()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = self.stop() {
            eprintln!("the server may still be running: {error}");
        }
    }
}

async fn answer(request: RequestBuilder) -> Result<Value> {
    Ok(serde_json::from_slice(&succeed(request).await?)?)
}

/// The body of an answer that must be a success.
pub async fn succeed(request: RequestBuilder) -> Result<Vec<u8>> {
    let answer = request.send().await?;
    let (status, path) = (answer.status(), answer.url().path().to_owned());
    let body = answer.bytes().await?;
    ensure!(status.is_success(), "{path}: {status} {}", String::from_utf8_lossy(&body));
    Ok(body.into())
}
