//! Load from wrk.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Deserialize;
use tempfile::TempDir;
use tokio::process::Command;

use super::node::{Caller, Server};

pub const CONNECTIONS: u32 = 64;

/// Requests that wrk sends in turn, over and over.
pub struct Load {
    files: TempDir,
    /// Where the requests go if no file lists them.
    path: &'static str,
    /// The share that should be answered with 404.
    hidden: f64,
}

/// What `summary.lua` prints.
#[derive(Deserialize)]
pub struct Outcome {
    requests: u32,
    micros: u64,
    refused: u32,
    failed: u32,
    median: u64,
    p99: u64,
}

impl Load {
    /// The least that wrk and the server can do.
    pub fn health() -> Result<Self> {
        let files = tempfile::tempdir()?;
        fs::write(files.path().join("wrk.lua"), include_str!("summary.lua"))?;
        Ok(Self { files, path: "/healthz", hidden: 0.0 })
    }

    pub fn new<'a>(
        requests: impl Iterator<Item = (Caller<'a>, String)>,
        hidden: f64,
    ) -> Result<Self> {
        let files = tempfile::tempdir()?;
        let script = concat!(include_str!("requests.lua"), include_str!("summary.lua"));
        fs::write(files.path().join("wrk.lua"), script)?;
        let mut lines = requests.map(|(Caller { secret, acting_as }, path)| {
            format!("{secret} {} {path}", acting_as.unwrap_or("-"))
        });
        fs::write(files.path().join("requests"), lines.join("\n"))?;
        Ok(Self { files, path: "/", hidden })
    }

    /// Fails if a request is lost, or if the share of refusals is not the expected one.
    pub async fn run(&self, server: &Server, connections: u32, seconds: u32) -> Result<Outcome> {
        let mut wrk = Command::new("wrk");
        wrk.current_dir(&self.files).args(["--threads=1", "--timeout=10s", "--script=wrk.lua"]);
        wrk.args([format!("--connections={connections}"), format!("--duration={seconds}s")]);
        wrk.args([&format!("{}{}", server.url, self.path), "requests"]);
        let output = wrk.kill_on_drop(true).output().await.context("running wrk")?;
        ensure!(output.status.success(), "wrk: {}", String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout)?;
        let outcome: Outcome = serde_json::from_str(printed.lines().last().unwrap_or_default())?;

        ensure!(outcome.failed == 0, "{} requests got no answer", outcome.failed);
        let refused = f64::from(outcome.refused) / f64::from(outcome.requests);
        let as_expected = (refused - self.hidden).abs() <= self.hidden / 20.0;
        ensure!(as_expected, "{refused:.3} of requests were refused, not {:.3}", self.hidden);
        Ok(outcome)
    }

    /// Requests a second at [`CONNECTIONS`].
    pub async fn rate(&self, server: &Server, seconds: u32) -> Result<f64> {
        let outcome = self.run(server, CONNECTIONS, seconds).await?;
        Ok(f64::from(outcome.requests) / Duration::from_micros(outcome.micros).as_secs_f64())
    }
}

impl Outcome {
    pub fn median_and_p99(&self) -> [Duration; 2] {
        [self.median, self.p99].map(Duration::from_micros)
    }
}
