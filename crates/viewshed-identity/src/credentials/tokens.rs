//! A person's own API tokens.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Credential, Grant, Id, Refusal, Timestamp, check_line, limits};
use viewshed_kernel::access::secret;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};
use viewshed_store::credentials;

use super::page_of;

pub const DEFAULT_LIFE: Duration = Duration::from_hours(90 * 24);
const MAX_TOKENS: usize = 200;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub name: String,
    /// 90 days from now by default.
    pub expires_at: Option<Timestamp>,
    /// Open the MCP endpoint and nothing else.
    #[serde(default)]
    pub mcp_only: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Token {
    pub id: Id,
    pub name: String,
    pub mcp_only: bool,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub last_used_at: Option<Timestamp>,
    /// The secret, only in the answer that creates it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

fn view(credential: Credential, last_used_at: Option<Timestamp>) -> Token {
    let Credential { id, name, grant, created_at, expires_at, .. } = credential;
    let mcp_only = matches!(grant, Grant::Token { mcp_only: true, .. });
    Token { id, name, mcp_only, created_at, expires_at, last_used_at, token: None }
}

fn own_tokens(caller: &Caller) -> Vec<Credential> {
    let is_token = |credential: &&Credential| matches!(credential.grant, Grant::Token { .. });
    caller.index().credentials_of_person(caller.person()).filter(is_token).cloned().collect()
}

pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<Token>> {
    page_of(caller.db(), caller.org(), paging, own_tokens(caller), view).await
}

pub async fn create(caller: &Caller, new: NewToken) -> Result<Token> {
    check_line("name", &new.name, limits::NAME)?;
    let expires_at = new.expires_at.unwrap_or(Timestamp::now() + DEFAULT_LIFE);
    if expires_at <= Timestamp::now() {
        return Err(Error::invalid("expires_at is in the past"));
    }
    if !caller.is_in_person() {
        return Err(Refusal::forbidden(
            "only a person can make their own token; a service key cannot",
        )
        .into());
    }
    let writer = caller.write().await?;
    if own_tokens(caller).len() >= MAX_TOKENS {
        let detail = format!("you have {MAX_TOKENS} tokens, which is the limit; delete one first");
        return Err(Refusal::conflict("too_many_tokens", detail).into());
    }
    let grant = Grant::Token { person: caller.person().clone(), mcp_only: new.mcp_only };
    let (credential, token) = secret::mint(caller.org(), &new.name, grant, Some(expires_at));
    writer.edit(|draft| draft.put_credential(credential.clone()));
    credentials::note_sign_in(writer.db(), caller.org(), caller.person(), writer.now()).await?;
    writer.commit().await?;
    Ok(Token { token: Some(token), ..view(credential, None) })
}

pub async fn delete(caller: &Caller, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    let own = own_tokens(caller)
        .into_iter()
        .find(|token| token.id.as_str() == id)
        .ok_or(Error::NotFound)?;
    writer.edit(|draft| draft.delete_credential(&own.id));
    writer.commit().await
}
