//! What SharePoint keeps from a folder's readers, or has not confirmed for a week, is not found.

use std::time::Duration;

use serde_json::{Value, json};
use viewshed_store::sql;

use super::microsoft::{LIBRARY, site_group, usual_permissions};
use super::sharepoint::Site;
use super::{each, found, id_of, search};
use crate::support::eventually;

const DAY: i64 = 86_400_000_000;

fn owners_only() -> Value {
    json!([site_group(3, "owner")])
}

fn usual_and(more: &[Value]) -> Value {
    [&usual_permissions(), more].concat().into()
}

impl Site {
    async fn change_store(&self, statement: String) {
        sql(statement).commit(&self.app.store.open().await).await.unwrap();
    }

    /// The schedule comes round. Returns the items whose permissions were read.
    async fn sync_on_schedule(&self) -> Vec<String> {
        self.microsoft.library().permissions_read.clear();
        self.change_store("UPDATE jobs SET due_at = 1 WHERE kind = 'sync'".into()).await;
        self.settled().await;
        self.microsoft.library().permissions_read.clone()
    }

    async fn policies(&self) -> Vec<String> {
        let mut texts = found(&self.ana(), "policy").await;
        texts.sort();
        texts
    }
}

#[tokio::test]
async fn a_file_that_is_kept_from_some_of_its_folders_readers_is_left_out() {
    let mut site = Site::start().await;
    let user = |id| json!({"user": {"id": format!("guid-{id}")}, "siteUser": {"id": id}});
    let lan = json!({"id": "l", "roles": ["write"], "grantedToV2": user("12")});
    let link = |people| json!({"id": "k", "roles": ["read"], "link": {"scope": "users"}, "grantedToIdentitiesV2": people});
    let with = |name: &str, value: Value| {
        let mut changed = lan.clone();
        changed[name] = value;
        usual_and(&[changed])
    };
    let cases = [
        ("indexed", usual_and(&[site_group(9, "read"), lan.clone()])),
        ("indexed", with("roles", json!(["read"]))),
        ("indexed", usual_and(&[link(json!([user("13"), user("12")]))])),
        ("restricted", owners_only()),
        ("restricted", usual_and(&[link(json!([user("13")]))])),
        ("restricted", with("roles", json!(["SP.Limited Access"]))),
        ("restricted", with("expirationDateTime", json!("2020-01-01T00:00:00Z"))),
        ("restricted", json!([])),
        ("restricted", json!(403)),
        ("restricted", json!(500)),
    ];
    site.put_files(0..10);
    let existing = json!({"id": "e", "roles": ["read"], "link": {"scope": "existingAccess"}});
    site.microsoft.library().share("root", usual_and(&[existing, lan.clone()]));
    for (id, (_, permissions)) in cases.iter().enumerate() {
        site.microsoft.library().share(&id.to_string(), permissions.clone());
    }
    assert_eq!(site.attach(LIBRARY).await["state"], "synced");
    let files = site.ana().all(&format!("{}/files", site.source)).await;
    assert_eq!(each(&files, "outcome"), cases.map(|(outcome, _)| outcome));
    assert_eq!(site.policies().await, ["policy 0", "policy 1", "policy 2"]);
    assert_eq!(site.microsoft.library().downloads.len(), 3);
}

#[tokio::test]
async fn permissions_are_compared_on_change_daily_and_on_demand() {
    let mut site = Site::start().await;
    site.put_files(0..4);
    site.microsoft.library().folder("Board", "root");
    site.microsoft.library().file("b", "Board", "b.txt", "policy b");
    site.attach(LIBRARY).await;
    let citation = format!("/v1/passages/{}", id_of(&search(&site.ana(), "0").await[0]));

    site.microsoft.library().share("0", owners_only());
    site.microsoft.library().share("Board", owners_only());
    site.microsoft.library().share_unannounced("1", owners_only());
    assert_eq!(site.sync_on_schedule().await, ["root", "Board", "0", "b"]);
    assert_eq!(site.policies().await, ["policy 1", "policy 2", "policy 3"]);
    site.ana().get(&citation).await.not_found();

    site.change_store(format!("UPDATE source_items SET checked_at = checked_at - {DAY}")).await;
    site.sync_on_schedule().await;
    assert_eq!(site.policies().await, ["policy 2", "policy 3"]);

    site.microsoft.library().share_unannounced("0", usual_and(&[]));
    site.microsoft.library().share_unannounced("2", usual_and(&[]));
    site.sync().await;
    assert_eq!(site.policies().await, ["policy 0", "policy 2", "policy 3"]);

    // The folder gains readers whom the files with permissions of their own lack.
    site.microsoft.library().share_unannounced("root", usual_and(&[site_group(9, "read")]));
    site.sync_on_schedule().await;
    assert_eq!(site.policies().await, ["policy 3"]);

    let weekly = site.ana().patch(&site.source, json!({"interval_minutes": 10_080})).await;
    assert_eq!(weekly.expect(200)["interval_minutes"], 1_440);
}

#[tokio::test]
async fn an_app_that_sees_only_its_own_permission_keeps_no_file() {
    let mut site = Site::start().await;
    site.put_files(0..2);
    site.attach(LIBRARY).await;

    site.microsoft.library().share_unannounced("root", json!(500));
    assert_eq!(site.sync().await["state"], "failed");
    assert_eq!(site.policies().await.len(), 2, "an outage deletes nothing");

    site.microsoft.library().share_unannounced("root", usual_and(&[]));
    site.microsoft.library().lacks_full_control = true;
    let source = site.sync().await;
    assert!(source["error"].as_str().unwrap().contains("Sites.FullControl.All"), "{source}");
    assert_eq!(source["files"], json!({"restricted": 2}));
    assert!(site.documents().await.is_empty());

    site.microsoft.library().lacks_full_control = false;
    assert_eq!(site.sync().await["files"], json!({"indexed": 2}));
}

#[tokio::test]
async fn files_that_were_synced_without_a_comparison_get_one() {
    let mut site = Site::start().await;
    site.put_files(0..2);
    site.attach(LIBRARY).await;
    site.microsoft.library().share_unannounced("0", owners_only());
    site.change_store("UPDATE source_items SET checked_at = NULL, grantees = NULL".into()).await;
    site.sync_on_schedule().await;
    assert_eq!(site.policies().await, ["policy 1"]);
    assert_eq!(site.microsoft.library().downloads.len(), 2);
}

#[tokio::test]
async fn after_seven_days_without_a_sync_the_files_leave_searches_until_the_next() {
    let mut site = Site::start().await;
    site.put_files(0..12);
    site.attach(LIBRARY).await;
    let upload = format!("/v1/knowledge/{}/documents?name=own.txt", site.base);
    site.ana().send("POST", &upload, "our own long policy").await.expect(201);
    let before = search(&site.ana(), "3").await;
    site.microsoft.library().share_unannounced("root", json!(500));
    let age = async |site: &Site, days: u64| {
        site.app.store.move_clock(Duration::from_hours(24 * days));
        site.settled().await["stale"].clone()
    };
    assert_eq!(age(&site, 6).await, false);
    assert_eq!(site.policies().await.len(), 10);

    assert_eq!(age(&site, 1).await, true);
    assert!(found(&site.ana(), "3").await.is_empty());
    let page = site.app.signed_in("bo").await.get(&format!("/resources/{}", site.base)).await;
    assert!(page.text().contains("have not been synced for seven days"));
    let is_alone = async || (site.policies().await == ["our own long policy"]).then_some(());
    eventually("the upload has their places", is_alone).await;

    site.app.server.kill().await;
    std::fs::remove_dir_all(site.app.store.data().join("search")).unwrap();
    site.restart().await;
    assert_eq!(site.policies().await, ["our own long policy"]);

    site.microsoft.library().share_unannounced("root", usual_and(&[]));
    assert_eq!(site.sync().await["stale"], false);
    assert_eq!(search(&site.ana(), "3").await, before);
    assert_eq!(site.microsoft.library().downloads.len(), 12);
}
