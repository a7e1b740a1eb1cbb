use anyhow::{Result, bail};
use serde_json::json;
use viewshed_core::KeyScope;
use viewshed_identity::credentials::keys;
use viewshed_identity::credentials::keys::NewKey;
use viewshed_kernel::Error;

use super::output::print;
use super::{OrgArg, StoreArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a key and print it, once
    Create {
        #[command(flatten)]
        org: OrgArg,
        /// What it may do: act_as, import, authzen or scim, separated by commas
        ///
        /// act_as calls the API as any person, import posts to /v1/import, authzen asks for
        /// decisions, and scim provisions people and groups. Guard all but authzen as you would an
        /// admin's token.
        #[arg(long, required = true, value_delimiter = ',', value_parser = parse_scope)]
        scope: Vec<KeyScope>,
        /// What it is for
        #[arg(long, default_value = "Service key")]
        name: String,
    },
    /// List the keys, without their secrets
    List(OrgArg),
    /// End a key at once
    Revoke {
        #[command(flatten)]
        org: OrgArg,
        /// The key's id
        id: String,
    },
}

fn parse_scope(text: &str) -> serde_json::Result<KeyScope> {
    serde_json::from_value(text.trim().into())
}

pub async fn run(command: Command, store: &StoreArgs) -> Result<()> {
    match command {
        Command::Create { org, scope, name } => {
            let new = NewKey { name, scopes: scope };
            store
                .with_org(&org, async |operator| {
                    print(&keys::create_by_command(operator, new).await?)
                })
                .await
        }
        Command::List(org) => {
            store
                .with_org(&org, async |operator| {
                    print(&json!({"items": keys::list_by_command(operator).await?}))
                })
                .await
        }
        Command::Revoke { org, id } => {
            let revoke = async |operator: &_| match keys::revoke_by_command(operator, &id).await {
                Err(Error::NotFound) => {
                    bail!("there is no key with that id; `viewshed key list` shows the ids")
                }
                outcome => print(&outcome.map(|()| json!({"id": id, "revoked": true}))?),
            };
            store.with_org(&org, revoke).await
        }
    }
}
