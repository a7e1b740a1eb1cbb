//! Syncing a library from a stand-in for Microsoft Graph.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use axum::extract::{Path, Query};
use axum::http::HeaderMap;
use axum::routing::{get, post};
use axum::{Json, Router};
use itertools::{Itertools, chain};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Place, Times, documents, until};
use crate::race::timed_async;
use crate::served::ORG;
use crate::served::node::succeed;
use crate::served::room::{HANDBOOK, shared};
use crate::served::stand_in::StandIn;

const LIBRARY: &str = "https://acme.example/sites/HR/Documents";
const ITEMS_A_PAGE: usize = 200;

pub(super) fn measure(place: &Place, files: usize) -> Result<Times> {
    let store = place.store()?;
    let admin = store.create_org(ORG)?;
    store.import_records(ORG, [shared(HANDBOOK, "knowledge_base", &admin)].into_iter())?;
    place.bench.runtime.block_on(async {
        let graph = StandIn::start(graph(place.bench.seed, files)).await?;
        let flags = [
            format!("--microsoft-login-url=http://{}", graph.address),
            format!("--microsoft-graph-url=http://{}", graph.address),
            format!("--allow-egress={}", graph.address),
        ];
        let (server, admin) = (store.serve_with(&flags).await?, admin.caller());
        let sources = format!("/v1/knowledge/{HANDBOOK}/sources");
        let source =
            json!({"url": LIBRARY, "tenant": "acme", "client_id": "a", "client_secret": "s"});
        let source = format!("{sources}/{}", server.create(admin, &sources, &source).await?);
        let synced = async |before: &Value| {
            until(async || {
                let now = server.get(admin, &source).await?;
                ensure!(now["state"] != "failed", "the sync failed: {}", now["error"]);
                Ok(now["state"] == "synced" && now["synced_at"] != *before)
            })
            .await?;
            server.get(admin, &source).await
        };
        let (state, first) = timed_async(synced(&Value::Null)).await?;
        ensure!(state["files"]["indexed"] == files, "the sync left {}", state["files"]);
        succeed(server.request(admin, Method::POST, &format!("{source}/sync"))).await?;
        let (_, again) = timed_async(synced(&state["synced_at"])).await?;
        Ok(vec![("a first SharePoint sync", first), ("the next, with nothing changed", again)])
    })
}

fn graph(seed: u64, files: usize) -> Router {
    let root = json!({"id": "root", "name": "root", "root": {}, "folder": {}});
    let drives = json!({"value": [{"id": "drive", "name": "Documents", "webUrl": LIBRARY}]});
    let readers = json!({"value": [{"id": "1", "roles": ["read"], "grantedToV2": {"siteGroup": {"id": "4"}}}]});
    let token = json!({"access_token": "token", "expires_in": 3_599});
    let top = root.clone();
    let delta = async move |Query(at): Query<HashMap<String, usize>>, headers: HeaderMap| {
        let file = |number: usize| {
            json!({
                "id": number.to_string(), "name": format!("{number}.md"), "size": 1,
                "parentReference": {"id": "root"}, "eTag": "1", "file": {},
            })
        };
        let start = at.get("from").copied().unwrap_or(0);
        let end = files.min(start + ITEMS_A_PAGE);
        let items = chain!((start == 0).then_some(top), (start..end).map(file)).collect_vec();
        let host = headers["host"].to_str().unwrap_or_default();
        let link = if end < files { "@odata.nextLink" } else { "@odata.deltaLink" };
        Json(
            json!({"value": items, link: format!("http://{host}/v1.0/drives/drive/root/delta?from={end}")}),
        )
    };
    let content = async move |Path(number): Path<usize>| documents::text(seed, number);
    Router::new()
        .route("/acme/oauth2/v2.0/token", post(Json(token)))
        .route("/v1.0/sites/acme.example:/sites/HR", get(Json(json!({"id": "site"}))))
        .route("/v1.0/sites/site/drives", get(Json(drives)))
        .route("/v1.0/drives/drive/root", get(Json(root)))
        .route("/v1.0/drives/drive/root/delta", get(delta))
        .route("/v1.0/drives/drive/items/{id}/permissions", get(Json(readers)))
        .route("/v1.0/drives/drive/items/{id}/content", get(content))
}
