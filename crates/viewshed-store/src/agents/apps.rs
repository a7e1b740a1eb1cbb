//! The address, secret and tools of each connected app.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use super::{BY_ID, unwrapped};
use crate::rows::put;
use crate::{Db, Json, Result, Store, Transaction, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct App {
    pub id: Id,
    pub url: String,
    pub sealed_secret: Option<Vec<u8>>,
    /// As the app last listed them.
    #[sqlx(try_from = "Json<Vec<Tool>>")]
    pub tools: Vec<Tool>,
    /// Why the last listing failed.
    pub tools_error: Option<String>,
    /// When the last listing began; none since a save.
    pub listed_at: Option<Timestamp>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: serde_json::Value,
}

unwrapped!(Json<Vec<Tool>>);

pub async fn get(db: &Db, org: &Id, id: &Id) -> Result<Option<App>> {
    let query = sql("SELECT * FROM connected_apps WHERE org = $1 AND id = $2");
    query.bind(org).bind(id).optional(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, app: &App) -> Result<()> {
    put!(transaction, "connected_apps", BY_ID, {
        org: org,
        id: &app.id,
        url: &app.url,
        sealed_secret: app.sealed_secret.as_deref(),
        tools: Json(&app.tools),
        tools_error: app.tools_error.as_ref(),
        listed_at: app.listed_at,
    })
}

/// Whether the caller is the one to list the tools of the app as it read it.
pub async fn claim_listing(store: &Store, org: &Id, app: &App, now: Timestamp) -> Result<bool> {
    let update = sql("UPDATE connected_apps SET listed_at = $5
         WHERE org = $1 AND id = $2 AND url = $3 AND COALESCE(listed_at, 0) = $4");
    let update = update.bind(org).bind(&app.id).bind(&app.url);
    Ok(update.bind(app.listed_at.unwrap_or_default()).bind(now).commit(store).await? > 0)
}

/// Saves a listing, unless the app was saved or listed again since it was claimed.
pub async fn finish_listing(store: &Store, org: &Id, app: &App) -> Result<()> {
    let update = sql("UPDATE connected_apps SET tools = $4, tools_error = $5
         WHERE org = $1 AND id = $2 AND listed_at = $3");
    let update = update.bind(org).bind(&app.id).bind(app.listed_at);
    update.bind(Json(&app.tools)).bind(app.tools_error.as_ref()).commit(store).await.map(drop)
}
