//! A company with single sign-on, and the steps that a browser takes through it.

use std::collections::HashMap;
use std::ops::Deref;

use serde_json::{Value, json};

use super::provider::{Provider, SECRET, with};
use crate::support::{App, Client, Reply, Server};

pub struct Company {
    pub app: App,
    pub provider: Provider,
}

/// A browser that has been sent to the provider.
pub struct Away {
    pub cookie: String,
    pub query: HashMap<String, String>,
}

impl Deref for Company {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl Company {
    /// It matches by email, unless `changes` to the settings say otherwise.
    pub async fn start(changes: Value) -> Self {
        let provider = Provider::start().await;
        let app = App::start_with(&["--allow-egress", provider.address()]).await;
        let company = Self { app, provider };
        company.configure(changes).await.expect(200);
        company
    }

    pub fn settings(&self, changes: Value) -> Value {
        let usual = json!({"issuer": self.provider.issuer, "client_id": "viewshed", "client_secret": SECRET, "match_by": "email"});
        with(usual, changes)
    }

    pub async fn configure(&self, changes: Value) -> Reply {
        self.admin().put("/v1/sign-in", self.settings(changes)).await
    }

    pub async fn leave(&self) -> Away {
        Away::from(&self.server.anonymous().get("/sign-in/oidc").await)
    }

    /// The query that the provider sends the browser back with.
    pub fn answer(&self, away: &Away, name: &str, changes: Value) -> String {
        let claims =
            with(self.provider.claims(name, json!({"nonce": away.query["nonce"]})), changes);
        self.answer_with(away, self.provider.sign("JWT", &claims))
    }

    pub fn answer_with(&self, away: &Away, id_token: String) -> String {
        let code = self.provider.code_for(&away.query["code_challenge"], id_token);
        format!("code={code}&state={}", away.query["state"])
    }

    pub async fn attempt(&self, name: &str, changes: Value) -> Reply {
        let away = self.leave().await;
        away.come_back(&self.server, &self.answer(&away, name, changes)).await
    }

    pub async fn sign_in(&self, name: &str, changes: Value) -> Client {
        self.session(&self.attempt(name, changes).await)
    }

    #[track_caller]
    pub fn session(&self, reply: &Reply) -> Client {
        let cookie = cookie(reply, "viewshed_session=vs").unwrap_or_else(|| panic!("{reply:?}"));
        self.server.anonymous().with_header("cookie", &cookie)
    }

    pub async fn last_attempt(&self) -> Value {
        self.admin().get("/v1/sign-in/attempts").await.expect(200)["items"][0].clone()
    }

    /// What the admin reads, once the browser got no session and both were told `code`.
    pub async fn refused(&self, reply: Reply, code: &str) -> String {
        assert_eq!((reply.status, cookie(&reply, "viewshed_session")), (403, None), "{code}");
        assert!(reply.text().contains(&format!("<code>{code}</code>")), "not {code}: {reply:?}");
        let refusal = &self.last_attempt().await["refusal"];
        assert_eq!(refusal["code"], code);
        refusal["detail"].as_str().unwrap().into()
    }

    /// Provisions someone, and returns their id.
    pub async fn provision(&self, email: &str, external_id: &str) -> String {
        let user = json!({"schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "userName": email, "externalId": external_id, "active": true});
        self.key().post("/scim/v2/Users", user).await.expect(201)["id"].as_str().unwrap().into()
    }
}

impl Away {
    #[track_caller]
    pub fn from(redirect: &Reply) -> Self {
        assert_eq!(redirect.status, 303, "{redirect:?}");
        let url = url::Url::parse(redirect.header("location")).unwrap();
        let query = url.query_pairs().into_owned().collect();
        Self { cookie: cookie(redirect, "viewshed_sign_in").unwrap(), query }
    }

    pub async fn come_back(&self, node: &Server, query: &str) -> Reply {
        let browser = node.anonymous().with_header("cookie", &self.cookie);
        browser.get(&format!("/sign-in/oidc/callback?{query}")).await
    }
}

pub fn cookie(reply: &Reply, start: &str) -> Option<String> {
    let lines = reply.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
    let mut pairs = lines.filter_map(|line| line.split(';').next());
    pairs.find(|pair| pair.starts_with(start)).map(String::from)
}

pub async fn who(client: &Client) -> String {
    client.get("/v1/me").await.expect(200)["id"].as_str().unwrap().into()
}
