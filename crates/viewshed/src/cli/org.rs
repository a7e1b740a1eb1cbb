use anyhow::Result;
use serde_json::json;
use viewshed_identity::credentials::{links, tokens};
use viewshed_identity::organisations;

use super::output::print;
use super::{OrgArg, StoreArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create an organisation, and print its first admin's id and API token
    Create {
        /// Its short name: a-z, 0-9 and hyphens
        slug: String,
        /// Its first admin's email
        #[arg(long, value_name = "EMAIL")]
        admin_email: String,
    },
    /// List the organisations' slugs
    List,
}

#[derive(clap::Args)]
pub struct LinkArgs {
    #[command(flatten)]
    org: OrgArg,
    /// The person's email, or their id
    email: String,
}

pub async fn run(command: Command, store: &StoreArgs) -> Result<()> {
    let work = async |service: &_| match command {
        Command::Create { slug, admin_email } => {
            print(&organisations::create(service, &slug, &admin_email, tokens::DEFAULT_LIFE).await?)
        }
        Command::List => print(&json!({"items": organisations::slugs(service).await?})),
    };
    store.with_service(work).await
}

pub async fn sign_in_link(LinkArgs { org, email }: LinkArgs, store: &StoreArgs) -> Result<()> {
    store
        .with_org(&org, async |operator| print(&links::link_by_command(operator, &email).await?))
        .await
}
