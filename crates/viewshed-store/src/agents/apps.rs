//! The address, account and tools of each connected app.

pub mod connections;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use viewshed_core::{Id, Timestamp};

use super::{BY_ID, unwrapped};
use crate::rows::put;
use crate::{Db, Json, Result, Store, Transaction, Word, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct App {
    pub id: Id,
    pub url: String,
    /// Changes whenever a secret would go somewhere else. A connection is good for one only.
    pub epoch: String,
    #[sqlx(try_from = "Word<Auth>")]
    pub auth: Auth,
    /// False while nobody has chosen, and the app has not shown whether people must sign in.
    pub auth_settled: bool,
    pub header: String,
    /// Empty if a secret is sent bare.
    pub scheme: String,
    pub sealed_secret: Option<Vec<u8>>,
    /// An OAuth client that was registered by hand.
    pub client_id: Option<String>,
    pub sealed_client_secret: Option<Vec<u8>>,
    /// The first authorization server that the app named, and the host where people sign in to it.
    pub issuer: Option<String>,
    pub sign_in_host: Option<String>,
    /// As the app last listed them.
    #[sqlx(try_from = "Json<Vec<Tool>>")]
    pub tools: Vec<Tool>,
    /// Which tools of that listing were not kept, in sentences.
    #[sqlx(try_from = "Json<Vec<String>>")]
    pub left_out: Vec<String>,
    /// Why the last listing failed.
    pub tools_error: Option<String>,
    /// When the last listing began; none since a save.
    pub listed_at: Option<Timestamp>,
    #[sqlx(try_from = "Json<Policies>")]
    pub policies: Policies,
}

/// Whose account a call carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Auth {
    Oauth,
    Personal,
    Shared,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: serde_json::Value,
    /// The server's own word that the tool changes nothing.
    #[serde(default)]
    pub read_only_hint: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    Ask,
    Auto,
    Off,
}

/// What editors chose, by the tool's name.
pub type Policies = BTreeMap<String, Setting>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Setting {
    pub policy: Policy,
    /// Of the tool as it was then.
    pub pin: String,
}

unwrapped!(Json<Vec<Tool>>);
unwrapped!(Json<Vec<String>>);
unwrapped!(Json<Policies>);
unwrapped!(Word<Auth>);

impl App {
    /// Without a secret or tools.
    pub fn new(id: Id, url: String) -> Self {
        Self {
            id,
            url,
            epoch: Id::random("epo").to_string(),
            auth: Auth::Shared,
            auth_settled: false,
            header: "Authorization".into(),
            scheme: "Bearer".into(),
            sealed_secret: None,
            client_id: None,
            sealed_client_secret: None,
            issuer: None,
            sign_in_host: None,
            tools: Vec::new(),
            left_out: Vec::new(),
            tools_error: None,
            listed_at: None,
            policies: Policies::new(),
        }
    }

    /// Whether each person has their own account at it.
    pub fn is_personal(&self) -> bool {
        self.auth != Auth::Shared
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// `Auto` holds only for the tool as its editor saw it. `Off` holds whatever the app lists.
    pub fn policy(&self, tool: &str) -> Policy {
        match self.policies.get(tool) {
            Some(Setting { policy: Policy::Off, .. }) => Policy::Off,
            Some(Setting { policy: Policy::Auto, pin })
                if self.tool(tool).is_some_and(|tool| tool.pin() == *pin) =>
            {
                Policy::Auto
            }
            _ => Policy::Ask,
        }
    }
}

impl Tool {
    /// A digest of its description and schema, whatever the order of the schema's keys.
    pub fn pin(&self) -> String {
        let mut pinned = serde_json::json!([self.description, self.input_schema]);
        pinned.sort_all_objects();
        digest(&pinned.to_string())
    }
}

fn digest(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub async fn get(db: &Db, org: &Id, id: &Id) -> Result<Option<App>> {
    let query = sql("SELECT * FROM connected_apps WHERE org = $1 AND id = $2");
    query.bind(org).bind(id).optional(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, app: &App) -> Result<()> {
    put!(transaction, "connected_apps", BY_ID, {
        org: org,
        id: &app.id,
        url: &app.url,
        epoch: &app.epoch,
        auth: Word(app.auth),
        auth_settled: app.auth_settled,
        header: &app.header,
        scheme: &app.scheme,
        sealed_secret: app.sealed_secret.as_deref(),
        client_id: app.client_id.as_ref(),
        sealed_client_secret: app.sealed_client_secret.as_deref(),
        issuer: app.issuer.as_ref(),
        sign_in_host: app.sign_in_host.as_ref(),
        tools: Json(&app.tools),
        left_out: Json(&app.left_out),
        tools_error: app.tools_error.as_ref(),
        listed_at: app.listed_at,
        policies: Json(&app.policies),
    })
}

pub async fn put_policies(transaction: &Transaction, org: &Id, app: &App) -> Result<()> {
    let update = sql("UPDATE connected_apps SET policies = $3 WHERE org = $1 AND id = $2");
    update.bind(org).bind(&app.id).bind(Json(&app.policies)).execute(transaction).await.map(drop)
}

/// Pins the authorization server, and returns false if another is pinned or the app has changed.
pub async fn pin_issuer(
    store: &Store,
    org: &Id,
    app: &App,
    (issuer, sign_in_host): (&str, &str),
) -> Result<bool> {
    let update = sql("UPDATE connected_apps
         SET issuer = $4, sign_in_host = $5, auth = 'oauth', auth_settled = TRUE
         WHERE org = $1 AND id = $2 AND epoch = $3 AND (auth = 'oauth' OR NOT auth_settled)
             AND COALESCE(issuer, $4) = $4 AND COALESCE(sign_in_host, $5) = $5");
    let update = update.bind(org).bind(&app.id).bind(&app.epoch);
    Ok(update.bind(issuer).bind(sign_in_host).commit(store).await? > 0)
}

/// Has the next reader list its tools.
pub async fn outdate_listing(transaction: &Transaction, org: &Id, id: &Id) -> Result<()> {
    let update = sql("UPDATE connected_apps SET listed_at = NULL WHERE org = $1 AND id = $2");
    update.bind(org).bind(id).execute(transaction).await.map(drop)
}

/// Whether the caller is the one to list the tools of the app as it read it.
pub async fn claim_listing(store: &Store, org: &Id, app: &App, now: Timestamp) -> Result<bool> {
    let update = sql("UPDATE connected_apps SET listed_at = $5
         WHERE org = $1 AND id = $2 AND epoch = $3 AND COALESCE(listed_at, 0) = $4");
    let update = update.bind(org).bind(&app.id).bind(&app.epoch);
    Ok(update.bind(app.listed_at.unwrap_or_default()).bind(now).commit(store).await? > 0)
}

/// Saves a listing, unless the app was saved or listed again since it was claimed. One that worked
/// settles whose account the app takes.
pub async fn finish_listing(store: &Store, org: &Id, app: &App) -> Result<()> {
    let update = sql("UPDATE connected_apps
         SET tools = $4, left_out = $5, tools_error = $6, auth_settled = (auth_settled OR $7)
         WHERE org = $1 AND id = $2 AND listed_at = $3");
    let update = update.bind(org).bind(&app.id).bind(app.listed_at).bind(Json(&app.tools));
    let update = update.bind(Json(&app.left_out)).bind(app.tools_error.as_ref());
    update.bind(app.tools_error.is_none()).commit(store).await.map(drop)
}
