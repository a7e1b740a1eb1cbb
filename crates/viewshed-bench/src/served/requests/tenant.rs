//! A served organisation that follows the tables.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rand::prelude::*;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::Value;

use super::table::{Block, Kind, Role, Step};
use crate::Bench;
use crate::report::preparing;
use crate::served::ORG;
use crate::served::node::{Admin, Caller, Database, Server, Store};
use crate::served::room::fill;
use crate::served::session::Session;
use crate::served::site::Organisation;
use crate::usage::Process;
use crate::workload::{Workload, sentence};

const WAIT_LIMIT: Duration = Duration::from_secs(60);
/// Linux adds to a thread's time when it stops running.
const TIME_TO_REST: Duration = Duration::from_micros(200);

/// What `<name>` stands for.
pub type Names = HashMap<String, String>;

pub struct Tenant<'a> {
    pub server: Server,
    workload: &'a Workload,
    admin: Admin,
    key: String,
    names: Names,
    sessions: HashMap<String, Session>,
    /// The server, and its PostgreSQL backends.
    processes: Vec<Process>,
    stand_ins: Client,
    store: Store<'a>,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
}

impl<'a> Tenant<'a> {
    pub fn open(
        bench: &'a Bench,
        (binary, database): (&'a Path, Database),
        Organisation { workload, import_file }: &'a Organisation,
        stand_ins: &[(&str, SocketAddr)],
        blocks: &[Block],
    ) -> Result<Self> {
        let _spinner = preparing("Filling an organisation");
        let mut store = Store::create(bench, binary, database)?;
        let (admin, key) = (store.create_org(ORG)?, store.create_key(ORG, "act_as")?);
        store.import(ORG, import_file.path())?;
        store.settle()?;
        let addresses = stand_ins.iter().map(|it| it.1).collect_vec();
        let server = bench.runtime.block_on(store.serve_reaching(&addresses))?;
        let urls = stand_ins.iter().map(|(name, at)| ((*name).into(), format!("http://{at}")));
        let secrets = [
            ("first-admin".into(), admin.token.clone()),
            ("import".into(), store.create_key(ORG, "import")?),
        ];
        let mut tenant = Self {
            names: urls.chain(secrets).collect(),
            sessions: HashMap::new(),
            processes: Vec::new(),
            stand_ins: Client::builder().no_proxy().build()?,
            server,
            workload,
            admin,
            key,
            store,
        };
        bench.runtime.block_on(tenant.fill(blocks))?;
        tenant.store.settle()?;
        Ok(tenant)
    }

    async fn fill(&mut self, blocks: &[Block]) -> Result<()> {
        for block in blocks {
            for person in block.steps.iter().filter_map(|step| step.who.strip_prefix('~')) {
                if !self.sessions.contains_key(person) {
                    let session = Session::begin(&self.store, &self.server, person).await?;
                    self.sessions.insert(person.into(), session);
                }
            }
            let count = match block.kind {
                Kind::Repeat(count) => count,
                Kind::Grow(count) => (count * self.workload.people.len()).div_ceil(1_000),
                Kind::Time | Kind::TimeWhole => continue,
            };
            let last = fill(count, async |number| {
                let mut names = self.names(number);
                for step in &block.steps {
                    self.take(step, &mut names).await?;
                }
                Ok((number + 1 == count).then_some(names))
            });
            let last = last.await?.pop().flatten();
            self.names.extend(last.into_iter().flatten());
        }
        self.server.seal(&self.admin).await
    }

    /// A pool opens and closes connections as it goes.
    pub fn find_processes(&mut self) -> Result<()> {
        let backends = self.store.postgres.as_mut().map(|postgres| postgres.backends());
        self.processes = backends.transpose()?.unwrap_or_default();
        self.processes.push(self.server.process());
        Ok(())
    }

    /// Those that a block's run of this number starts with.
    pub fn names(&self, number: usize) -> Names {
        let Workload { people, resources, groups, departments } = self.workload;
        let active = people.iter().filter(|person| person.is_active()).cycle();
        let words = sentence(40, &mut StdRng::seed_from_u64(number as u64));
        let own = [
            ("n", number.to_string()),
            ("words", words),
            ("person", active.map(|it| it.id.to_string()).nth(number).unwrap_or_default()),
            ("resource", resources[number % resources.len()].id.to_string()),
            ("department", departments[number % departments.len()].id.to_string()),
            ("largest-group", groups[0].id.to_string()),
            ("now", viewshed_core::Timestamp::now().to_string()),
        ];
        let mut names = self.names.clone();
        names.extend(own.map(|(name, value)| (name.into(), value)));
        names
    }

    /// Sends a request and checks its answer.
    pub async fn take(&self, step: &Step, names: &mut Names) -> Result<()> {
        let start = Instant::now();
        loop {
            let (status, body) = receive(self.request(step, names)?).await?;
            match check(step, status, &body, names) {
                Err(_) if step.role == Role::Awaited && start.elapsed() < WAIT_LIMIT => {
                    tokio::time::sleep(Duration::from_millis(2)).await;
                }
                outcome => return outcome,
            }
        }
    }

    pub async fn time(&self, step: &Step, names: &mut Names) -> Result<Cost> {
        let cpu = || {
            std::thread::sleep(TIME_TO_REST);
            self.processes.iter().flat_map(|it| it.cpu_by_thread()).collect::<HashMap<_, _>>()
        };
        let (request, before, start) = (self.request(step, names)?, cpu(), Instant::now());
        let (status, body) = receive(request).await?;
        let wall = start.elapsed();
        let used = |(thread, after): (_, Duration)| {
            after.saturating_sub(before.get(&thread).copied().unwrap_or_default())
        };
        let cpu = cpu().into_iter().map(used).sum();
        check(step, status, &body, names).map(|()| Cost { wall, cpu })
    }

    fn request(&self, step: &Step, names: &Names) -> Result<RequestBuilder> {
        let (server, method) = (&self.server, step.method.clone());
        let (who, path) = (expand(&step.who, names)?, expand(&step.path, names)?);
        let request = match who.split_at_checked(1) {
            _ if !path.starts_with('/') => self.stand_ins.request(method, path),
            Some(("-", _)) => server.anonymous(method, &path),
            Some(("~", person)) => self.sessions[person].request(server, method, &path),
            Some(("@", id)) => {
                server.request(Caller { secret: &self.key, acting_as: Some(id) }, method, &path)
            }
            _ => server.request(Caller { secret: &who, acting_as: None }, method, &path),
        };
        let request = match step.path.as_str() {
            "/mcp" => request.header(ACCEPT, "application/json, text/event-stream"),
            _ => request,
        };
        let kind = match step.body.as_str() {
            "" => return Ok(request),
            json if json.starts_with('{') => "application/json",
            form if form.starts_with("token=") => "application/x-www-form-urlencoded",
            _ => "application/octet-stream",
        };
        Ok(request.header(CONTENT_TYPE, kind).body(expand(&step.body, names)?))
    }
}

async fn receive(request: RequestBuilder) -> Result<(StatusCode, String)> {
    let mut answer = request.send().await?;
    let status = answer.status();
    let body = match answer.url().path() {
        // It never ends.
        "/v1/events" => answer.chunk().await?.unwrap_or_default(),
        _ => answer.bytes().await?,
    };
    Ok((status, String::from_utf8_lossy(&body).into()))
}

fn expand(text: &str, names: &Names) -> Result<String> {
    let mut parts = text.split(['<', '>']);
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for (name, rest) in parts.tuples() {
        expanded += names.get(name).with_context(|| format!("nothing is named <{name}>"))?;
        expanded += rest;
    }
    Ok(expanded)
}

fn check(step: &Step, status: StatusCode, body: &str, names: &mut Names) -> Result<()> {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let mut checked = || {
        let expected = step.checks.iter().find_map(|check| check.parse::<StatusCode>().ok());
        ensure!(expected.map_or(status.is_success(), |it| it == status), "another status was due");
        let failed = json["jsonrpc"].is_string()
            && (json["result"].is_null() || json["result"]["isError"] == true);
        ensure!(!failed, "the call failed");
        let is_empty = |list| json[list].as_array().is_some_and(Vec::is_empty);
        let is_empty = ["items", "Resources", "results", "data"].into_iter().any(is_empty);
        ensure!(!is_empty || step.checks.iter().any(|it| it == "empty"), "the list is empty");
        for check in step.checks.iter().filter(|it| *it != "empty" && *it != status.as_str()) {
            match check.split_once("=/") {
                Some((name, pointer)) => {
                    let value = match json.pointer(&format!("/{pointer}")) {
                        None | Some(Value::Null) => bail!("it has no /{pointer}"),
                        // Of a sign-in link, only the secret is of use.
                        Some(Value::String(text)) => text.rsplit("token=").take(1).collect(),
                        Some(other) => other.to_string(),
                    };
                    names.insert(name.into(), value);
                }
                None => ensure!(body.contains(&expand(check, names)?), "it lacks {check}"),
            }
        }
        Ok(())
    };
    checked().with_context(|| format!("{} answered {status} {body:.300}", step.name()))
}

#[cfg(test)]
mod tests {
    use super::super::table::parse;
    use super::*;

    #[test]
    fn an_answer_that_did_no_work_fails() {
        let passes = |checks: &str, status: u16, body: &str| {
            let blocks = parse(&format!("time\n- GET /{checks}")).unwrap();
            let (step, status) = (&blocks[0].steps[0], StatusCode::from_u16(status).unwrap());
            check(step, status, body, &mut Names::new()).is_ok()
        };
        assert!(passes("", 200, r#"{"items":[1]}"#) && !passes("", 200, r#"{"items":[]}"#));
        assert!(!passes("", 404, "") && passes(" => 404", 404, "") && !passes(" => 404", 200, ""));
        assert!(!passes("", 200, r#"{"jsonrpc":"2.0","error":{}}"#));
        assert!(passes(" => a=/id", 200, r#"{"id":1}"#) && !passes(" => a=/id", 200, "{}"));
        assert!(passes(" => Mai", 200, "<p>Mai") && !passes(" => Mai", 200, "<p>"));
    }
}
