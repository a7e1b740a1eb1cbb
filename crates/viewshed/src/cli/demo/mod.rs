//! `viewshed demo`: a made-up company in a scratch store, where the visitor can be anyone.

mod agent;
mod company;
mod knowledge;
mod usage;

use std::io::{ErrorKind, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::response::Response;
use axum::routing::get;
use serde_json::json;
use tokio::net::TcpListener;
use url::{Host, Url};
use viewshed_door::extract::Path;
use viewshed_door::problem::ApiError;
use viewshed_egress::Egress;
use viewshed_identity::credentials::sessions;
use viewshed_kernel::{Config, Error, Operator};
use viewshed_knowledge::Settings;
use viewshed_portal::sign_in;

use super::output::{Bar, print};
use crate::server;

const USUAL_PORT: u16 = 7700;

#[derive(clap::Args)]
pub struct Args {
    /// A loopback address [default: 127.0.0.1:7700, or a free port if that is taken]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    embedding: super::embedding::Args,
}

pub async fn run(args: Args, store: &super::StoreArgs) -> Result<()> {
    let listener = listen(args.listen).await?;
    let listening = format!("http://{}", listener.local_addr()?);
    let agent_listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let scratch = tempfile::Builder::new().prefix("viewshed-demo-").tempdir()?;
    // Whatever store the flags or the environment name, the demo never opens it.
    let config = Config {
        data: scratch.path().into(),
        database_url: None,
        master_key: None,
        public_url: Some(listening.parse()?),
        egress: Egress::new(vec![agent_listener.local_addr()?.to_string().parse()?], None)?,
        ..store.config()?
    };

    let bar = Bar::new("Making up a company");
    let settings = Settings { embedding: args.embedding.source()?, ..Settings::default() };
    let service = crate::wiring::open(config, settings).await?;
    service.start(&bar.progress()).await?;
    let operator = company::found(&service).await?;
    knowledge::load(&operator).await?;
    let script = format!("http://{}/script", agent_listener.local_addr()?);
    agent::start(&operator, agent_listener).await?;
    usage::make_up(&operator, &script).await?;
    drop(bar);

    company::CAST.show();
    let switch = get(async move |headers, person| switch(&operator, headers, person).await);
    let routes = Router::new().route("/demo/people/{id}", switch);
    server::run(service, listener, routes, || announce(&listening)).await
}

async fn listen(asked: Option<SocketAddr>) -> Result<TcpListener> {
    let address = asked.unwrap_or((Ipv4Addr::LOCALHOST, USUAL_PORT).into());
    ensure!(
        address.ip().is_loopback(),
        "the demo lets anyone in as anyone, so it listens on loopback only, not on {}",
        address.ip()
    );
    match TcpListener::bind(address).await {
        Err(error) if asked.is_none() && error.kind() == ErrorKind::AddrInUse => {
            Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?)
        }
        bound => bound.with_context(|| format!("cannot listen on {address}")),
    }
}

async fn switch(
    operator: &Operator,
    headers: HeaderMap,
    Path(person): Path<String>,
) -> Result<Response, ApiError> {
    // Another site's name can be pointed at loopback; its pages must not get a session here.
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_local = Url::parse(&format!("http://{host}")).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        address => address.is_some(),
    });
    if !is_local {
        return Err(Error::NotFound.into());
    }
    let secret = sessions::begin_by_command(operator, &person).await?;
    Ok(sign_in::enter(operator.service(), &secret, "/"))
}

fn announce(listening: &str) -> Result<()> {
    let url = format!("{listening}/demo/people/{}", company::CAST.0[0].0);
    if !std::io::stdout().is_terminal() {
        return print(&json!({ "listening": listening, "url": url }));
    }
    println!("The demo is ready. Open this link:\n\n  {url}\n");
    println!("Ctrl-C stops it and erases everything that it holds.");
    Ok(())
}
