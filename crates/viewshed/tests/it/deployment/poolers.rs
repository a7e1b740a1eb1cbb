//! A real PgBouncer in session mode, and a standby that streams from its primary.

use std::net::{SocketAddr, TcpListener};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use serde_json::json;
use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use viewshed_store::{signals, sql};

use super::{hide_plan_from_bo, publish_plan};
use crate::operations::cluster::Cluster;
use crate::operations::second_node;
use crate::support::{App, COMPANY, Store, eventually};

/// With its default settings, apart from where it listens and leads.
struct PgBouncer {
    address: SocketAddr,
    process: Option<Child>,
    folder: TempDir,
}

impl PgBouncer {
    async fn before(server: &str) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut pooler = Self { address, process: None, folder: TempDir::new().unwrap() };
        pooler.lead_to(server).await;
        pooler
    }

    async fn lead_to(&mut self, server: &str) {
        if let Some(mut process) = self.process.take() {
            process.kill().await.unwrap();
        }
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={} user=viewshed\n[pgbouncer]\n\
             listen_addr = 127.0.0.1\nlisten_port = {}\nunix_socket_dir =\nauth_type = any\n\
             pool_mode = session\ndefault_pool_size = 54\n",
            url::Url::parse(server).unwrap().port().unwrap(),
            self.address.port()
        );
        let file = self.folder.path().join("pgbouncer.ini");
        std::fs::write(&file, settings).unwrap();
        let mut command = Command::new("/usr/sbin/pgbouncer");
        // It refuses to run as root.
        if file.metadata().unwrap().uid() == 0 {
            command.args(["--user", "postgres"]);
        }
        self.process =
            Some(command.arg(file).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap());
        eventually("PgBouncer listens", async || TcpStream::connect(self.address).await.ok()).await;
    }

    fn url(&self) -> String {
        format!("postgres://viewshed@{}/postgres", self.address)
    }

    async fn app(&self) -> App {
        let store = Store::at(Some(self.url()));
        let org = store.create_org("acme").await;
        let app = App { server: store.serve(&[]).await, store, org };
        app.import(COMPANY).await;
        publish_plan(&app).await;
        app
    }
}

#[tokio::test]
async fn two_nodes_serve_through_pgbouncer() {
    let Some((_cluster, url)) = Cluster::start() else { return };
    let pooler = PgBouncer::before(&url).await;
    let app = pooler.app().await;
    let (second, _folder) = second_node(&app.store).await;
    let bo = second.person(&app.org, "bo");
    assert!(bo.sees("plan").await);
    hide_plan_from_bo(&app.person("max")).await.expect(200);
    assert!(!bo.sees("plan").await);
    bo.create("prompt", "Saved").await;
    assert_eq!(app.store.run(&["audit", "verify", "--org", "acme"]).await["status"], "intact");
    app.store.run(&["backup", &app.store.path("backup")]).await;

    let store = app.store.open().await;
    let mut listener = signals::Listener::connect(&store).await.unwrap().unwrap();
    let transaction = store.begin().await.unwrap();
    let (wait,): (String,) = sql("SHOW lock_timeout").one(&transaction).await.unwrap();
    assert_eq!(wait, "30s");
    signals::send(&transaction, vec!["hello".into()]).await;
    transaction.commit().await.unwrap();
    while listener.next().await.unwrap() != "hello" {}
}

#[tokio::test]
async fn a_streaming_standby_is_refused_until_it_is_promoted() {
    let Some((primary, url)) = Cluster::start() else { return };
    let mut pooler = PgBouncer::before(&url).await;
    let app = pooler.app().await;
    let (standby, standby_url) = Cluster::standby_of(&url);
    hide_plan_from_bo(&app.person("max")).await.expect(200);

    pooler.lead_to(&standby_url).await;
    let bo = app.person("bo");
    for reply in [
        bo.get("/v1/resources/plan").await,
        bo.post("/v1/resources", json!({"type": "prompt", "name": "Lost"})).await,
        bo.get("/readyz").await,
    ] {
        reply.refused(503, "unavailable");
    }
    for url in [standby_url, pooler.url()] {
        let message = Store::at(Some(url)).fail(&["serve", "--listen", "127.0.0.1:0"]).await;
        assert!(message.contains("standby"), "{message}");
    }

    // A primary that stops cleanly first sends its standby all that it has.
    primary.run("stop");
    standby.run("promote");
    eventually("it is ready", async || (bo.get("/readyz").await.status == 200).then_some(())).await;
    assert!(!bo.sees("plan").await && app.person("ana").sees("plan").await);
    bo.create("prompt", "Saved").await;
}
