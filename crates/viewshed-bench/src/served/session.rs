//! Someone who is signed in to the portal.

use anyhow::{Context, Result};
use reqwest::header::{COOKIE, SET_COOKIE};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use super::node::{Server, Store, succeed};
use crate::served::ORG;

pub struct Session {
    cookie: String,
    csrf_token: String,
}

impl Session {
    pub async fn begin(store: &Store<'_>, server: &Server, person: &str) -> Result<Self> {
        let printed = store.run(&["sign-in-link", "--org", ORG, person])?;
        let link: Value = serde_json::from_slice(&printed)?;
        let secret = link["url"].as_str().and_then(|url| url.split_once("token="));
        let form = [("token", secret.context("no sign-in link was printed")?.1)];
        let answer = server.anonymous(Method::POST, "/sign-in/link").form(&form).send().await?;
        let cookie = answer.headers().get(SET_COOKIE).context("no session began")?.to_str()?;
        let cookie = cookie.split(';').next().unwrap_or_default().to_owned();

        let page = succeed(server.anonymous(Method::GET, "/settings").header(COOKIE, &cookie));
        let page = String::from_utf8(page.await?)?;
        let token = page.split(r#""csrf-token" content=""#).nth(1);
        let token = token.and_then(|rest| rest.split('"').next());
        Ok(Self { cookie, csrf_token: token.context("the page has no token")?.into() })
    }

    pub fn request(&self, server: &Server, method: Method, path: &str) -> RequestBuilder {
        let request = server.anonymous(method, path).header(COOKIE, &self.cookie);
        request.header("x-csrf-token", &self.csrf_token)
    }
}
