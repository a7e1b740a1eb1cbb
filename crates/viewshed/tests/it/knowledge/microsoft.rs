//! A loopback stand-in for Microsoft's sign-in, Graph and download hosts, as they are documented.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Form, Path, Query, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub const SECRET: &str = "marker~client~secret";
pub const LIBRARY: &str = "https://acme.example/sites/HR/Shared%20Documents";
pub const FOLDER_LINK: &str = "https://acme.example/:f:/s/HR/EoK3token?e=a1b2";
const TOKEN: &str = "graph-token";
const PAGE: usize = 3;

#[derive(Default)]
pub struct Library {
    pub graph_host: String,
    pub download_host: String,
    /// Every change so far. A delta link is a position in it.
    feed: Vec<Value>,
    items: BTreeMap<String, Value>,
    contents: HashMap<String, String>,
    /// Of the items that do not inherit theirs: a list, or the status to answer with.
    permissions: HashMap<String, Value>,
    /// The positions in the feed that only a client which asks for sharing changes gets.
    sharing_changes: Vec<usize>,
    /// Without full control, an app sees only the permissions that apply to it.
    pub lacks_full_control: bool,
    pub permissions_read: Vec<String>,
    /// Answer 500 to every page after the first.
    pub fail_halfway: bool,
    /// Answer 410 to the next delta link.
    pub forget_links: bool,
    /// Answer 429 to this many requests.
    pub throttle: u32,
    /// What to answer the next requests for a page after the first: a status and a `Retry-After`.
    pub page_faults: Vec<(u16, &'static str)>,
    /// How many items each request for a page skipped.
    pub pages_asked: Vec<usize>,
    /// Downloads of files whose ids start with `slow` wait while this is set.
    pub stalls: bool,
    pub stalled: usize,
    /// Point next links at the download host.
    pub stray_links: bool,
    pub failing_download: Option<String>,
    pub downloads: Vec<String>,
    pub token_left_graph: bool,
}

impl Library {
    pub fn folder(&mut self, id: &str, parent: &str) {
        self.record(json!({"id": id, "name": id, "parentReference": {"id": parent}, "folder": {}}));
    }

    pub fn file(&mut self, id: &str, parent: &str, name: &str, text: &str) {
        self.contents.insert(id.into(), text.into());
        self.record(json!({
            "id": id, "name": name, "size": text.len(), "parentReference": {"id": parent},
            "eTag": self.feed.len().to_string(), "file": {"hashes": {"quickXorHash": text}},
        }));
    }

    pub fn delete(&mut self, id: &str) {
        self.items.remove(id);
        self.feed.push(json!({"id": id, "deleted": {}}));
    }

    /// Gives an item permissions of its own. The feed lists it, and nothing below it.
    pub fn share(&mut self, id: &str, permissions: Value) {
        self.share_unannounced(id, permissions);
        self.sharing_changes.push(self.feed.len());
        self.feed.push(self.items[id].clone());
    }

    pub fn share_unannounced(&mut self, id: &str, permissions: Value) {
        self.permissions.insert(id.into(), permissions);
    }

    fn permissions_of(&self, id: &str) -> Value {
        let inherited =
            || self.permissions_of(self.items[id]["parentReference"]["id"].as_str().unwrap());
        self.permissions.get(id).cloned().unwrap_or_else(inherited)
    }

    fn record(&mut self, item: Value) {
        self.items.insert(item["id"].as_str().unwrap().into(), item.clone());
        self.feed.push(item);
    }
}

/// A permission of one of the site's groups. The deprecated field gives it no id.
pub fn site_group(id: u8, role: &str) -> Value {
    let name = format!("Group {id}");
    json!({
        "id": format!("permission-{id}"), "roles": [role],
        "grantedToV2": {"siteGroup": {"id": id.to_string(), "displayName": name, "loginName": name}},
        "grantedTo": {"user": {"displayName": name}},
    })
}

/// Owners, visitors and members.
pub fn usual_permissions() -> Vec<Value> {
    vec![site_group(3, "owner"), site_group(4, "read"), site_group(5, "write")]
}

#[derive(Clone, Default)]
pub struct Microsoft(Arc<Mutex<Library>>);

impl Microsoft {
    pub async fn start() -> Self {
        let microsoft = Self::default();
        let graph = Router::new()
            .route("/v1.0/sites/acme.example:/sites/HR", get(Json(json!({"id": "acme,1,2"}))))
            .route("/v1.0/sites/acme,1,2/drives", get(libraries))
            .route("/v1.0/sites/acme,1,2/drive", get(Json(json!({"id": "b!1"}))))
            .route("/v1.0/shares/{share}/driveItem", get(shared))
            .route("/v1.0/drives/b!1/root", get(Json(json!({"id": "root", "folder": {}}))))
            .route("/v1.0/drives/b!1/root:/{name}", get(by_name))
            .route("/v1.0/drives/b!1/root/delta", get(delta))
            .route("/v1.0/drives/b!1/items/{id}/content", get(redirect))
            .route("/v1.0/drives/b!1/items/{id}/permissions", get(permissions))
            .layer(from_fn_with_state(microsoft.clone(), gate))
            .route("/acme/oauth2/v2.0/token", post(token))
            .without_v07_checks();
        let downloads = Router::new().route("/{*id}", get(download));
        let hosts = (microsoft.serve(graph).await, microsoft.serve(downloads).await);
        let mut library = microsoft.library();
        (library.graph_host, library.download_host) = hosts;
        library.record(json!({"id": "root", "name": "root", "root": {}, "folder": {}}));
        library.share_unannounced("root", usual_permissions().into());
        drop(library);
        microsoft
    }

    pub fn library(&self) -> MutexGuard<'_, Library> {
        self.0.lock().unwrap()
    }

    async fn serve(&self, router: Router<Self>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let host = listener.local_addr().unwrap().to_string();
        tokio::spawn(axum::serve(listener, router.with_state(self.clone())).into_future());
        host
    }
}

async fn token(
    State(state): State<Microsoft>,
    Form(form): Form<HashMap<String, String>>,
) -> Response {
    assert_eq!(form["grant_type"], "client_credentials");
    assert_eq!(form["scope"], format!("http://{}/.default", state.library().graph_host));
    if form["client_secret"] != SECRET {
        let error = json!({"error": "invalid_client", "error_codes": [7_000_215]});
        return (StatusCode::UNAUTHORIZED, Json(error)).into_response();
    }
    Json(json!({"token_type": "Bearer", "access_token": TOKEN, "expires_in": 3599})).into_response()
}

async fn gate(State(state): State<Microsoft>, request: Request, next: Next) -> Response {
    if request.headers().get("authorization").is_none_or(|it| *it != format!("Bearer {TOKEN}")) {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    let throttle = state.library().throttle;
    if throttle > 0 {
        state.library().throttle -= 1;
        return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0.05")]).into_response();
    }
    next.run(request).await
}

async fn libraries() -> Json<Value> {
    Json(json!({"value": [
        {"id": "b!0", "name": "Archive", "webUrl": "https://acme.example/sites/HR/Archive"},
        {"id": "b!1", "name": "Documents", "webUrl": LIBRARY},
    ]}))
}

async fn shared(Path(share): Path<String>) -> Response {
    let folder = json!({"id": "Policies", "folder": {}, "parentReference": {"driveId": "b!1"}});
    let is_known = share == format!("u!{}", BASE64_URL_SAFE_NO_PAD.encode(FOLDER_LINK));
    is_known.then_some(Json(folder)).ok_or(StatusCode::NOT_FOUND).into_response()
}

async fn by_name(State(state): State<Microsoft>, Path(name): Path<String>) -> Response {
    let item = state.library().items.get(&name).cloned();
    item.map(Json).ok_or(StatusCode::NOT_FOUND).into_response()
}

async fn delta(
    State(state): State<Microsoft>,
    Query(at): Query<HashMap<String, usize>>,
    headers: HeaderMap,
) -> Response {
    let mut library = state.library();
    let prefer = headers.get("prefer").map_or("", |wishes| wishes.to_str().unwrap());
    let wants_sharing = prefer.contains("deltashowsharingchanges");
    if wants_sharing && library.lacks_full_control {
        return StatusCode::FORBIDDEN.into_response();
    }
    let link = format!("http://{}/v1.0/drives/b!1/root/delta", library.graph_host);
    let (since, skip) = (at.get("since").copied(), at.get("skip").copied().unwrap_or(0));
    if since.is_some() && std::mem::take(&mut library.forget_links) {
        let error = json!({"error": {"code": "resyncChangesApplyDifferences"}});
        return (StatusCode::GONE, [("location", link)], Json(error)).into_response();
    }
    library.pages_asked.push(skip);
    if skip > 0 && !library.page_faults.is_empty() {
        let (status, wait) = library.page_faults.remove(0);
        return (StatusCode::from_u16(status).unwrap(), [("retry-after", wait)]).into_response();
    }
    if skip > 0 && library.fail_halfway {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    }
    let all: Vec<_> = match since {
        Some(since) => (since..library.feed.len())
            .filter(|at| wants_sharing || !library.sharing_changes.contains(at))
            .map(|at| library.feed[at].clone())
            .collect(),
        None => library.items.values().cloned().collect(),
    };
    let mut page = json!({"value": all.iter().skip(skip).take(PAGE).collect::<Vec<_>>()});
    if skip + PAGE >= all.len() {
        page["@odata.deltaLink"] = format!("{link}?since={}", library.feed.len()).into();
    } else if library.stray_links {
        page["@odata.nextLink"] = format!("http://{}/next", library.download_host).into();
    } else {
        let since = since.map(|since| format!("&since={since}")).unwrap_or_default();
        page["@odata.nextLink"] = format!("{link}?skip={}{since}", skip + PAGE).into();
    }
    Json(page).into_response()
}

/// Effective permissions, without `inheritedFrom`, which SharePoint does not give.
async fn permissions(
    State(state): State<Microsoft>,
    Path(id): Path<String>,
    Query(at): Query<HashMap<String, usize>>,
) -> Response {
    let mut library = state.library();
    library.permissions_read.push(id.clone());
    let all = match library.permissions_of(&id) {
        _ if library.lacks_full_control => {
            vec![
                json!({"id": "a", "roles": ["read"], "grantedToV2": {"application": {"id": "app"}}}),
            ]
        }
        Value::Array(all) => all,
        status => {
            return StatusCode::from_u16(status.as_u64().unwrap() as u16).unwrap().into_response();
        }
    };
    let skip = at.get("skip").copied().unwrap_or(0);
    let mut page = json!({"value": all.iter().skip(skip).take(PAGE).collect::<Vec<_>>()});
    if skip + PAGE < all.len() {
        let link = format!("http://{}/v1.0/drives/b!1/items/{id}/permissions", library.graph_host);
        page["@odata.nextLink"] = format!("{link}?skip={}", skip + PAGE).into();
    }
    Json(page).into_response()
}

async fn redirect(State(state): State<Microsoft>, Path(id): Path<String>) -> Response {
    let target = format!("http://{}/{id}?tempauth=1", state.library().download_host);
    (StatusCode::FOUND, [("location", target)]).into_response()
}

async fn download(
    State(state): State<Microsoft>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Response {
    if id.starts_with("slow") {
        state.library().stalled += 1;
        while state.library().stalls {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    }
    let mut library = state.library();
    library.token_left_graph |= headers.contains_key("authorization");
    if library.failing_download.as_ref() == Some(&id) {
        return StatusCode::BAD_GATEWAY.into_response();
    }
    library.downloads.push(id.clone());
    library.contents.get(&id).cloned().ok_or(StatusCode::NOT_FOUND).into_response()
}
