//! Syncs beside a slow or failing SharePoint, and the addresses that people paste.

use std::time::Duration;

use serde_json::json;

use super::microsoft::{FOLDER_LINK, LIBRARY, SECRET};
use super::sharepoint::Site;
use super::{each, found};
use crate::support::eventually;

#[tokio::test]
async fn a_listing_waits_as_told_and_goes_on_from_its_last_page() {
    let mut site = Site::start().await;
    site.attach(LIBRARY).await;
    site.put_files(0..7);
    site.microsoft.library().pages_asked.clear();
    site.microsoft.library().page_faults = vec![(504, ""), (429, "300")];
    site.ana().send("POST", &format!("{}/sync", site.source), "").await.expect(202);
    let is_told = async || site.microsoft.library().page_faults.is_empty().then_some(());
    eventually("it is told to wait", is_told).await;
    assert_eq!(site.ana().get(&site.source).await.expect(200)["state"], "syncing");
    eventually("the wait is over", async || {
        site.app.store.move_clock(Duration::from_secs(60));
        (site.microsoft.library().pages_asked.len() > 3).then_some(())
    })
    .await;
    assert_eq!(site.settled().await["files"], json!({"indexed": 7}));
    assert_eq!(site.microsoft.library().pages_asked, [0, 3, 3, 3, 6]);
}

#[tokio::test]
async fn a_listing_that_fails_is_taken_up_within_minutes_where_it_stopped() {
    let mut site = Site::start().await;
    site.put_files(0..7);
    site.microsoft.library().page_faults = vec![(500, "")];
    assert_eq!(site.attach(LIBRARY).await["state"], "failed");
    site.microsoft.library().pages_asked.clear();
    site.app.store.move_clock(Duration::from_mins(5));
    assert_eq!(site.settled().await["files"], json!({"indexed": 7}));
    assert_eq!(site.microsoft.library().pages_asked, [3, 6, 0], "and then what changed since");
}

#[tokio::test]
async fn long_syncs_hold_up_no_other_sources_deletions() {
    let mut site = Site::start().await;
    for (folder, id) in [("Small", "a"), ("One", "slow1"), ("Two", "slow2"), ("Three", "slow3")] {
        site.microsoft.library().folder(folder, "root");
        site.microsoft.library().file(id, folder, "file.txt", "rule");
    }
    site.attach(&format!("{LIBRARY}/Small")).await;
    site.microsoft.library().stalls = true;
    for folder in ["One", "Two", "Three"] {
        site.try_attach(&format!("{LIBRARY}/{folder}"), SECRET).await.expect(201);
    }
    let are_busy = async || (site.microsoft.library().stalled == 2).then_some(());
    eventually("two are fetching", are_busy).await;

    site.microsoft.library().delete("a");
    assert_eq!(site.sync().await["state"], "synced");
    assert!(found(&site.ana(), "rule").await.is_empty());
    site.microsoft.library().stalls = false;
    eventually("they finish", async || (site.documents().await.len() == 3).then_some(())).await;

    site.ana().delete(&format!("/v1/resources/{}", site.base)).await.expect(204);
    for table in ["sources", "jobs", "documents"] {
        assert_eq!(site.app.store.count_rows(table).await, 0, "{table}");
    }
}

#[tokio::test]
async fn a_site_a_sharing_link_and_onedrives_view_can_each_be_attached() {
    let mut site = Site::start().await;
    site.microsoft.library().folder("Policies", "root");
    site.microsoft.library().file("a", "Policies", "a.txt", "rule");
    let onedrive = "https://acme-my.example/shared?id=%2Fsites%2FHR%2FShared%20Documents%2FPolicies\
        &listurl=https%3A%2F%2Facme%2Eexample%2Fsites%2FHR%2FShared%20Documents";
    for (address, name) in [
        ("https://acme.example/sites/HR/", "Policies/a.txt"),
        ("https://acme.example/sites/HR/SitePages/Home.aspx", "Policies/a.txt"),
        (FOLDER_LINK, "a.txt"),
        (onedrive, "a.txt"),
    ] {
        site.attach(address).await;
        assert_eq!(each(&site.documents().await, "name"), [name], "{address}");
        site.ana().delete(&site.source).await.expect(204);
    }
}
