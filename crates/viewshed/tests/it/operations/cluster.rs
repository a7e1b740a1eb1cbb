//! A PostgreSQL of the test's own.

use std::process::Command;

use tempfile::TempDir;

use super::project_path;
use crate::agents::rig::LOOPBACK;
use crate::support::{App, COMPANY, Store, postgres_or_skip};

pub struct Cluster(TempDir);

impl Cluster {
    /// None on a run without PostgreSQL.
    pub fn start() -> Option<(Self, String)> {
        postgres_or_skip().then_some(())?;
        let cluster = Self(TempDir::new().unwrap());
        let url = cluster.run("start");
        Some((cluster, url))
    }

    /// A copy that streams from `primary`, and its URL.
    pub fn standby_of(primary: &str) -> (Self, String) {
        let standby = Self(TempDir::new().unwrap());
        assert!(standby.script("copy").arg(primary).status().unwrap().success());
        let url = standby.run("start");
        (standby, url)
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    pub async fn with_app() -> Option<(Self, App)> {
        let (cluster, url) = Self::start()?;
        let store = Store::at(Some(url));
        let org = store.create_org("acme").await;
        let app = App { server: store.serve(LOOPBACK).await, store, org };
        app.import(COMPANY).await;
        Some((cluster, app))
    }

    fn script(&self, verb: &str) -> Command {
        let mut command = Command::new(project_path("scripts/postgres"));
        command.arg(verb).arg(self.0.path());
        command
    }

    pub fn run(&self, verb: &str) -> String {
        let output = self.script(verb).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Runs a shell command in the cluster's folder while it is stopped.
    pub fn while_stopped(&self, command: &str) {
        self.run("stop");
        let status = Command::new("sh").args(["-c", command]).current_dir(self.0.path()).status();
        assert!(status.unwrap().success());
        self.run("start");
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.script("stop").output();
    }
}
