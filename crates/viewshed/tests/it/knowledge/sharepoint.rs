use serde_json::{Value, json};
use viewshed_store::sql;

use super::microsoft::{LIBRARY, Microsoft, SECRET};
use super::{each, found, id_of, search, shared_base};
use crate::meaning::{StandIn, until_embedded};
use crate::support::{App, Client, Reply, eventually};

pub struct Site {
    pub app: App,
    pub microsoft: Microsoft,
    flags: Vec<String>,
    pub base: String,
    pub source: String,
}

fn new_source(url: &str, secret: &str) -> Value {
    json!({"url": url, "tenant": "acme", "client_id": "app", "client_secret": secret})
}

impl Site {
    pub async fn start() -> Self {
        let microsoft = Microsoft::start().await;
        let graph = microsoft.library().graph_host.clone();
        let flags = vec![
            format!("--microsoft-login-url=http://{graph}"),
            format!("--microsoft-graph-url=http://{graph}"),
            format!("--allow-egress={graph}"),
            format!("--allow-egress={}", microsoft.library().download_host),
        ];
        let app = App::start_with(&flags.iter().map(String::as_str).collect::<Vec<_>>()).await;
        Self { base: shared_base(&app).await, app, microsoft, flags, source: String::new() }
    }

    pub async fn restart(&mut self) {
        self.app.restart(&self.flags.iter().map(String::as_str).collect::<Vec<_>>()).await;
    }

    pub fn ana(&self) -> Client {
        self.app.person("ana")
    }

    pub async fn try_attach(&self, url: &str, secret: &str) -> Reply {
        self.ana()
            .post(&format!("/v1/knowledge/{}/sources", self.base), new_source(url, secret))
            .await
    }

    pub async fn attach(&mut self, url: &str) -> Value {
        let id = id_of(&self.try_attach(url, SECRET).await.expect(201));
        self.source = format!("/v1/knowledge/{}/sources/{id}", self.base);
        self.settled().await
    }

    pub async fn sync(&self) -> Value {
        self.ana().send("POST", &format!("{}/sync", self.source), "").await.expect(202);
        self.settled().await
    }

    pub async fn settled(&self) -> Value {
        eventually("the sync ends", async || {
            let source = self.ana().get(&self.source).await.expect(200);
            (source["state"] == "synced" || source["state"] == "failed").then_some(source)
        })
        .await
    }

    pub async fn documents(&self) -> Vec<Value> {
        self.ana().all(&format!("/v1/knowledge/{}/documents", self.base)).await
    }

    pub fn put_files(&self, numbers: std::ops::Range<u8>) {
        for id in numbers.map(|number| number.to_string()) {
            self.microsoft.library().file(
                &id,
                "root",
                &format!("{id}.txt"),
                &format!("policy {id}"),
            );
        }
    }
}

#[tokio::test]
async fn deleted_files_leave_the_index_and_a_failed_listing_deletes_nothing() {
    let mut site = Site::start().await;
    site.put_files(0..9);
    assert_eq!(site.attach(LIBRARY).await["files"], json!({"indexed": 9}));
    let citation = format!("/v1/passages/{}", id_of(&search(&site.ana(), "3").await[0]));

    (1..9).for_each(|id| site.microsoft.library().delete(&id.to_string()));
    assert_eq!(site.sync().await["files"], json!({"indexed": 1}));
    site.restart().await;
    assert_eq!(found(&site.ana(), "policy").await, ["policy 0"]);
    site.ana().get(&citation).await.not_found();

    // A listing from the start breaks off, so that most files are not in what was read.
    site.put_files(1..9);
    site.sync().await;
    site.microsoft.library().delete("0");
    site.microsoft.library().forget_links = true;
    site.microsoft.library().fail_halfway = true;
    assert_eq!(site.sync().await["error"], "Microsoft answered with status 500.");
    assert_eq!(found(&site.ana(), "policy").await.len(), 9);

    site.microsoft.library().forget_links = true;
    site.microsoft.library().fail_halfway = false;
    site.microsoft.library().downloads.clear();
    assert_eq!(site.sync().await["error"], Value::Null);
    assert_eq!(found(&site.ana(), "policy").await.len(), 8);
    assert!(site.microsoft.library().downloads.is_empty(), "unchanged files are not fetched");
}

#[tokio::test]
async fn a_renamed_file_is_embedded_again_under_its_new_name() {
    let (mut site, model) = (Site::start().await, StandIn::start().await);
    site.flags.extend(model.flags().map(String::from));
    site.restart().await;
    site.microsoft.library().file("a", "root", "car.txt", "rule");
    site.attach(LIBRARY).await;
    until_embedded(&site.ana(), &site.base).await;
    assert_eq!(found(&site.ana(), "automobile").await, ["rule"]);

    site.microsoft.library().file("a", "root", "hound.txt", "rule");
    site.sync().await;
    until_embedded(&site.ana(), &site.base).await;
    assert!(search(&site.ana(), "dog").await[0]["score"].as_f64().unwrap() > 0.4);
}

#[tokio::test]
async fn a_folder_follows_changes_renames_and_moves_by_id() {
    let mut site = Site::start().await;
    {
        let mut library = site.microsoft.library();
        library.folder("Policies", "root");
        library.folder("Drafts", "root");
        library.file("a", "Policies", "a.txt", "rule one");
        library.file("b", "Drafts", "b.txt", "rule two");
        library.throttle = 3;
    }
    site.attach(&format!("{LIBRARY}/Policies")).await;
    let first = search(&site.ana(), "rule").await;
    assert_eq!(each(&first, "text"), ["rule one"]);

    site.microsoft.library().file("a", "Policies", "interim.txt", "rule interim");
    site.microsoft.library().file("a", "Policies", "renamed.txt", "rule one");
    site.microsoft.library().folder("Drafts", "Policies");
    site.sync().await;
    assert_eq!(each(&site.documents().await, "name"), ["Drafts/b.txt", "renamed.txt"]);
    assert_eq!(search(&site.ana(), "one").await[0]["id"], first[0]["id"]);
    assert_eq!(site.microsoft.library().downloads, ["a", "b"]);

    site.microsoft.library().file("a", "Policies", "renamed.txt", "rule changed");
    site.microsoft.library().folder("Drafts", "root");
    site.sync().await;
    assert_eq!(found(&site.ana(), "rule").await, ["rule changed"]);

    site.microsoft.library().delete("Policies");
    assert_eq!(site.sync().await["state"], "failed");
    assert!(site.documents().await.is_empty());
    assert!(!site.microsoft.library().token_left_graph);
}

#[tokio::test]
async fn each_file_has_its_outcome_and_a_failed_download_is_tried_again() {
    let mut site = Site::start().await;
    site.put_files(0..2);
    site.microsoft.library().file("film", "root", "film.mp4", "pictures");
    site.attach(LIBRARY).await;

    site.microsoft.library().file("0", "root", "0.txt", " ");
    site.microsoft.library().file("1", "root", "1.txt", "policy changed");
    site.microsoft.library().failing_download = Some("1".into());
    site.sync().await;
    let files = site.ana().all(&format!("{}/files?limit=2", site.source)).await;
    assert_eq!(each(&files, "outcome"), ["no_text", "download_failed", "unsupported_format"]);
    assert_eq!(found(&site.ana(), "policy").await, ["policy 1"]);

    // The schedule comes round, while a node that died still holds the lease.
    site.microsoft.library().failing_download = None;
    let stall = sql("UPDATE jobs SET lease = 'dead', due_at = 1 WHERE kind = 'sync'");
    stall.commit(&site.app.store.open().await).await.unwrap();
    site.settled().await;
    assert_eq!(found(&site.ana(), "policy").await, ["policy changed"]);
    assert!(!site.microsoft.library().downloads.contains(&"film".into()));

    let document =
        format!("/v1/knowledge/{}/documents/{}", site.base, id_of(&site.documents().await[0]));
    site.ana().delete(&document).await.refused(409, "synced_document");
    site.ana().delete(&site.source).await.expect(204);
    assert!(found(&site.ana(), "policy").await.is_empty());
    assert_eq!(site.app.store.count_rows("source_items").await, 0);
    assert_eq!(site.app.store.count_rows("jobs").await, 0);
}

#[tokio::test]
async fn credentials_are_tried_sealed_and_sent_only_to_microsoft() {
    let mut site = Site::start().await;
    let refused = site.try_attach(LIBRARY, "wrong").await.refused(422, "source_unreachable");
    assert!(refused.contains("AADSTS7000215"));
    site.try_attach(&format!("{LIBRARY}/Nowhere"), SECRET).await.refused(422, "source_unreachable");
    site.try_attach("Shared Documents", SECRET).await.refused(422, "invalid_request");

    site.put_files(0..5);
    site.microsoft.library().stray_links = true;
    let source = site.attach(LIBRARY).await;
    assert!(source["error"].as_str().unwrap().contains("leads away"));
    assert!(!site.microsoft.library().token_left_graph);
    site.try_attach(LIBRARY, SECRET).await.refused(409, "source_exists");

    let with_secret =
        async |secret| site.ana().patch(&site.source, json!({"client_secret": secret})).await;
    with_secret("wrong").await.refused(422, "source_unreachable");
    let edited = with_secret(SECRET).await.expect(200);
    let store = site.app.store.open().await;
    let (sealed,): (Vec<u8>,) =
        sql("SELECT sealed_secret FROM sources").one(store.db()).await.unwrap();
    let shown =
        format!("{source}{edited}{}{}", site.app.server.log(), String::from_utf8_lossy(&sealed));
    assert!(!shown.contains(SECRET));
}

#[tokio::test]
async fn only_editors_reach_a_source() {
    let mut site = Site::start().await;
    site.attach(LIBRARY).await;
    let (bo, cy) = (site.app.person("bo"), site.app.person("cy"));
    let own = cy.create("knowledge_base", "Own").await;
    for (method, path, body) in [
        ("POST", format!("/v1/knowledge/{}/sources", site.base), new_source(LIBRARY, "wrong")),
        ("GET", site.source.clone(), json!({})),
        ("PATCH", site.source.clone(), json!({"interval_minutes": 5})),
        ("DELETE", site.source.clone(), json!({})),
        ("POST", format!("{}/sync", site.source), json!({})),
        ("GET", format!("{}/files", site.source), json!({})),
    ] {
        bo.json(method, &path, body.clone()).await.refused(403, "forbidden");
        let in_base =
            async |base| cy.json(method, &path.replace(&site.base, base), body.clone()).await;
        let missing = in_base("no_such_id").await;
        missing.not_found();
        assert_eq!(in_base(&site.base).await.wire(), missing.wire(), "{method} {path}");
        if path.starts_with(&site.source) {
            in_base(&own).await.not_found();
        }
    }
}
