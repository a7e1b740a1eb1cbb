use reqwest::header::{HeaderMap, HeaderName};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: String,
    headers: HeaderMap,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Client {
    pub fn new(base: &str) -> Self {
        // Making one installs the TLS provider, which a client needs even for plain HTTP.
        static PROVIDER: std::sync::Once = std::sync::Once::new();
        PROVIDER.call_once(|| drop(viewshed_egress::Egress::new(Vec::new(), None).unwrap()));
        // The server closes a connection whose body it refused unread, so none is used twice.
        let http = reqwest::Client::builder()
            .pool_max_idle_per_host(0)
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none());
        Self {
            http: http.tls_certs_only([]).build().unwrap(),
            base: base.into(),
            headers: HeaderMap::new(),
        }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name.parse::<HeaderName>().unwrap(), value.parse().unwrap());
        client
    }

    /// For streams, and for requests that may fail on the wire.
    pub fn request(&self, method: &str, path: &str) -> reqwest::RequestBuilder {
        self.http
            .request(method.parse().unwrap(), format!("{}{path}", self.base))
            .headers(self.headers.clone())
    }

    pub async fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Reply {
        let response =
            self.request(method, path).body(body.as_ref().to_vec()).send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Reply { status, headers, bytes: response.bytes().await.unwrap().into() }
    }

    pub async fn json(&self, method: &str, path: &str, body: Value) -> Reply {
        self.with_header("content-type", "application/json")
            .send(method, path, body.to_string())
            .await
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "").await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "").await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.json("POST", path, body).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        self.json("PUT", path, body).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        self.json("PATCH", path, body).await
    }

    /// Creates a private resource, and returns its id.
    pub async fn create(&self, kind: &str, name: &str) -> String {
        let made =
            self.post("/v1/resources", json!({"type": kind, "name": name})).await.expect(201);
        made["id"].as_str().unwrap().into()
    }

    pub async fn sees(&self, id: &str) -> bool {
        let status = self.get(&format!("/v1/resources/{id}")).await.status;
        assert!(matches!(status, 200 | 404), "opening {id} gave {status}");
        status == 200
    }

    pub async fn sharing(&self, id: &str) -> Value {
        self.get(&format!("/v1/visibility/resources?ids={id}")).await.expect(200)["items"][0]
            .clone()
    }

    /// Saves over the current version.
    pub async fn share(&self, id: &str, level: &str, allow: Value, deny: Value) -> Reply {
        let version = self.sharing(id).await["version"].as_u64().unwrap_or(1);
        let save = json!({"version": version, "level": level, "allow": allow, "deny": deny});
        self.put(&format!("/v1/visibility/resources/{id}"), save).await
    }

    /// Every item of a list, by following its cursors. Each page's total must be their number.
    pub async fn all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut totals, mut next) = (Vec::new(), Vec::new(), path.to_owned());
        loop {
            let page = self.get(&next).await.expect(200);
            items.extend(page["items"].as_array().unwrap().iter().cloned());
            totals.push(page["total"].clone());
            let Some(cursor) = page["next_cursor"].as_str() else { break };
            next = format!("{path}{}cursor={cursor}", if path.contains('?') { '&' } else { '?' });
        }
        assert!(
            totals.iter().all(|total| *total == items.len()),
            "{path}: totals {totals:?} for {} items",
            items.len()
        );
        items
    }
}

pub fn ids(items: &[Value]) -> Vec<&str> {
    items.iter().map(|item| item["id"].as_str().unwrap()).collect()
}

impl Reply {
    /// The body as JSON, or null if there is none, once the status is the expected one.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self:?}");
        if self.bytes.is_empty() {
            Value::Null
        } else {
            serde_json::from_slice(&self.bytes).unwrap()
        }
    }

    /// The problem's `detail`, once its status and code are the expected ones.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let problem = self.expect(status);
        assert_eq!(problem["code"], code, "{self:?}");
        assert_eq!(self.header("content-type"), "application/problem+json");
        problem["detail"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn not_found(&self) {
        assert_eq!((self.status, self.text().as_str()), (404, r#"{"found":false}"#));
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The whole answer, apart from the two headers that differ for every request.
    pub fn wire(&self) -> String {
        let steady = self
            .headers
            .iter()
            .filter(|(name, _)| !matches!(name.as_str(), "date" | "x-request-id"));
        let headers: String = steady.map(|(name, value)| format!("{name}: {value:?}\n")).collect();
        format!("{}\n{headers}\n{}", self.status, self.text())
    }
}

impl std::fmt::Debug for Reply {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.status, self.text())
    }
}
