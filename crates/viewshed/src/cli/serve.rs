use std::io::IsTerminal;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use tokio::net::TcpListener;
use url::Url;
use viewshed_identity::credentials::links;
use viewshed_identity::organisations;
use viewshed_identity::organisations::Founded;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Config, Error, Operator, Service};

use super::output::{Bar, print};
use super::{StoreArgs, knowledge, mail, outbound};
use crate::server;

const FIRST_SLUG: &str = "main";
/// Short, because a service manager keeps what a server prints.
const FIRST_TOKEN_LIFE: Duration = Duration::from_hours(24);

#[derive(clap::Args)]
pub struct Args {
    /// The address to serve on. It speaks plain HTTP/1.1, so put a TLS proxy in front
    #[arg(long, env = "VIEWSHED_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:7700")]
    listen: String,
    /// Where people reach the server [default: the address listened on]
    ///
    /// It sets links, redirects, metadata and, with https, Secure cookies. Other commands use the
    /// one that a server last had.
    #[arg(long, env = "VIEWSHED_PUBLIC_URL", value_name = "URL", value_parser = parse_origin)]
    public_url: Option<Url>,
    /// The first admin's email, if the store is empty
    #[arg(
        long,
        env = "VIEWSHED_ADMIN_EMAIL",
        value_name = "EMAIL",
        default_value = "admin@localhost"
    )]
    admin_email: String,

    /// Requests a second for each person and agent, with bursts of four times that; 0 for no limit
    #[arg(long, env = "VIEWSHED_RATE_LIMIT", value_name = "N", default_value_t = 50)]
    rate_limit: u32,
    /// Requests a second for each service key; 0 for no limit
    #[arg(long, env = "VIEWSHED_KEY_RATE_LIMIT", value_name = "N", default_value_t = 0)]
    key_rate_limit: u32,
    /// Serve Prometheus metrics at /metrics on this address
    #[arg(long, env = "VIEWSHED_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<String>,
    #[command(flatten)]
    outbound: outbound::Args,
    #[command(flatten)]
    mail: mail::Args,
    #[command(flatten)]
    knowledge: knowledge::ServeArgs,
}

/// Printed once requests can be answered.
#[derive(Serialize)]
struct Started {
    listening: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    metrics: Option<String>,
    #[serde(flatten)]
    first: Option<FirstAdmin>,
}

#[derive(Serialize)]
struct FirstAdmin {
    #[serde(flatten)]
    founded: Founded,
    sign_in_url: String,
}

pub async fn run(args: Args, store: &StoreArgs) -> Result<()> {
    let listener = bind(&args.listen).await?;
    let listening = local_url(listener.local_addr()?);
    let mut metrics = None;
    if let Some(address) = &args.metrics_listen {
        let listener = bind(address).await?;
        metrics = Some(format!("{}/metrics", local_url(listener.local_addr()?)));
        server::metrics::serve(listener)?;
    }
    let mail = args.mail.mail(args.outbound.ca_pem()?.as_deref())?;
    if mail.is_some() && args.public_url.is_none() {
        tracing::warn!(
            "mailed links will lead to {listening}; give --public-url for another address"
        );
    }
    let config = Config {
        public_url: Some(args.public_url.map_or_else(|| listening.parse(), Ok)?),
        egress: args.outbound.egress()?,
        rate_limit: NonZeroU32::new(args.rate_limit),
        key_rate_limit: NonZeroU32::new(args.key_rate_limit),
        ..store.config()?
    };

    let bar = Bar::new("Opening the store");
    let service = crate::wiring::open(config, args.knowledge.settings()?).await?;
    mail.into_iter().for_each(|mail| mail.install(&service));
    service.start(&bar.progress()).await?;
    drop(bar);
    let started =
        Started { listening, metrics, first: found_if_empty(&service, &args.admin_email).await? };
    server::run(service, listener, axum::Router::new(), || announce(&started)).await
}

async fn bind(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

fn local_url(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    }
}

fn parse_origin(text: &str) -> Result<Url> {
    let url: Url = text.parse()?;
    let is_origin = url.as_str() == format!("{}/", url.origin().ascii_serialization());
    anyhow::ensure!(
        is_origin && url.scheme().starts_with("http"),
        "give only a scheme and a host, such as https://viewshed.example.com"
    );
    Ok(url)
}

async fn found_if_empty(service: &Service, admin_email: &str) -> Result<Option<FirstAdmin>> {
    if !organisations::slugs(service).await?.is_empty() {
        return Ok(None);
    }
    let founded =
        match organisations::create(service, FIRST_SLUG, admin_email, FIRST_TOKEN_LIFE).await {
            // Another node started at the same moment.
            Err(Error::Refused(refusal)) if refusal.code == "slug_taken" => return Ok(None),
            outcome => outcome?,
        };
    let link =
        links::link_by_command(&Operator::command(service, FIRST_SLUG).await?, &founded.admin)
            .await?;
    Ok(Some(FirstAdmin { founded, sign_in_url: link.url }))
}

fn announce(started: &Started) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        return print(started);
    }
    println!("Viewshed is listening on {}", started.listening);
    if let Some(FirstAdmin { founded: Founded { org, admin, token }, sign_in_url }) = &started.first
    {
        println!(
            "\nCreated the organisation \"{org}\". Its admin signs in here, once, within an hour:\n  {sign_in_url}"
        );
        println!("\nTheir API token, good for a day:\n  {token}");
        println!("\nFor another link: viewshed sign-in-link --org {org} {admin}");
    }
    Ok(())
}
