//! The commands. Results go to standard output, and progress and logs to standard error.

mod audit;
mod backup;
mod demo;
mod embedding;
mod keys;
mod knowledge;
mod logging;
mod mail;
mod org;
mod outbound;
mod output;
mod serve;
mod spreadsheet;
mod transfer;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use viewshed_egress::Egress;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Config, Operator, Service};

const ABOUT_COMMANDS: &str = "\
Every setting is a flag or a variable; there is no file. Commands work whether or not a server is
running. They print results as JSON, and progress and logs on standard error.
`viewshed COMMAND --help` has each command's own flags.";

#[derive(Parser)]
#[command(version, about, after_long_help = ABOUT_COMMANDS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    logging: logging::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Try Viewshed on a made-up company, in a scratch store
    ///
    /// It listens on loopback only, lets you be anyone, and is erased when it stops.
    Demo(demo::Args),
    /// Serve the portal and every API
    ///
    /// On an empty store it creates the organisation `main`, and prints its admin's sign-in link and
    /// a token that lasts a day. SIGTERM or Ctrl-C lets the requests in flight finish.
    Serve(Box<serve::Args>),
    /// Create and list organisations
    #[command(subcommand)]
    Org(org::Command),
    /// Print a one-time link that signs someone in
    ///
    /// It lasts an hour, and leads to the public URL that a server last had.
    SignInLink(org::LinkArgs),
    /// Create, list and revoke service keys
    #[command(subcommand)]
    Key(keys::Command),
    /// Import JSON Lines or a spreadsheet of people, all or nothing
    Import(transfer::ImportArgs),
    /// Print the directory, resources and rules in the import format
    Export(OrgArg),
    /// Load files into a knowledge base
    #[command(subcommand)]
    Knowledge(knowledge::Command),
    /// Verify the audit trail, or print a checkpoint of it. Both need the master key
    #[command(subcommand)]
    Audit(audit::Command),
    /// Write the whole store to a file, also while serving
    Backup(backup::BackupArgs),
    /// Fill an empty store from a backup, on either database
    ///
    /// It needs the backup's master key. Without --move it ends every token, session and key, and
    /// all waiting work.
    Restore(backup::RestoreArgs),
    /// The child process that reads one document
    #[command(hide = true)]
    Extract { name: String },
}

#[derive(Args)]
#[command(next_help_heading = "Store")]
struct StoreArgs {
    /// The folder for the SQLite store, the master key and the search index
    ///
    /// The master key seals stored secrets and the audit trail. The first `serve` writes it to
    /// master.key here, unless the variable VIEWSHED_MASTER_KEY holds it, as 64 hex digits. Every
    /// node needs the same key, and a backup is of no use without it.
    #[arg(
        long,
        global = true,
        env = "VIEWSHED_DATA",
        value_name = "DIR",
        default_value = "viewshed-data"
    )]
    data: PathBuf,
    /// Use PostgreSQL instead of SQLite: postgres://USER:PASSWORD@HOST/DATABASE
    ///
    /// `sslmode` and `sslrootcert` work as in libpq. Give a URL with a password as the variable,
    /// since other users can read a process's arguments.
    #[arg(
        long,
        global = true,
        env = "VIEWSHED_DATABASE_URL",
        value_name = "URL",
        hide_env_values = true
    )]
    database_url: Option<String>,
}

#[derive(Args)]
struct OrgArg {
    /// The organisation's slug
    #[arg(long, value_name = "SLUG")]
    org: String,
}

impl StoreArgs {
    /// A command's configuration, which `serve` and `demo` add to.
    fn config(&self) -> Result<Config> {
        Ok(Config {
            data: self.data.clone(),
            database_url: self.database_url.clone().filter(|url| !url.is_empty()),
            // Not a flag, because other users can read a process's arguments.
            master_key: std::env::var("VIEWSHED_MASTER_KEY").ok().filter(|key| !key.is_empty()),
            public_url: None,
            egress: Egress::new(Vec::new(), None)?,
            rate_limit: None,
            key_rate_limit: None,
        })
    }

    /// Opens the store for one piece of work, and closes it whatever the outcome.
    async fn with_service<T>(&self, work: impl AsyncFnOnce(&Service) -> Result<T>) -> Result<T> {
        let service = crate::wiring::open(self.config()?, Default::default()).await?;
        let outcome = work(&service).await;
        service.close().await;
        outcome
    }

    async fn with_org<T>(
        &self,
        org: &OrgArg,
        work: impl AsyncFnOnce(&Operator) -> Result<T>,
    ) -> Result<T> {
        self.with_service(async |service| work(&Operator::command(service, &org.org).await?).await)
            .await
    }
}

pub fn main() -> ExitCode {
    let Cli { command, store, logging } = Cli::parse();
    let outcome = if let Command::Extract { name } = &command {
        // The child caps its own memory, so it starts no threads first.
        viewshed_extract::run_child(name).map_err(Into::into)
    } else {
        logging.install();
        let runtime = tokio::runtime::Runtime::new().map_err(Into::into);
        runtime.and_then(|runtime| runtime.block_on(run(command, &store)))
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command, store: &StoreArgs) -> Result<()> {
    match command {
        Command::Demo(args) => demo::run(args, store).await,
        Command::Serve(args) => serve::run(*args, store).await,
        Command::Org(command) => org::run(command, store).await,
        Command::SignInLink(args) => org::sign_in_link(args, store).await,
        Command::Key(command) => keys::run(command, store).await,
        Command::Import(args) => transfer::import(args, store).await,
        Command::Export(org) => transfer::export(&org, store).await,
        Command::Knowledge(command) => knowledge::run(command, store).await,
        Command::Audit(command) => audit::run(command, store).await,
        Command::Backup(args) => backup::backup(args, store).await,
        Command::Restore(args) => backup::restore(args, store).await,
        Command::Extract { .. } => Ok(()),
    }
}
