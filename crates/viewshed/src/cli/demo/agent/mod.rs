//! The demo's agents and connected apps. One loopback server stands behind them all, and Viewshed
//! treats it as it would any other: signed deliveries in, `/v1/agent` calls back, and for the
//! agents that Viewshed plays, chat completions.

mod app;
mod quoter;
mod script;
mod wording;

use anyhow::{Context, Result};
use app::App;
use axum::Router;
use axum::routing::post;
use quoter::Quoter;
use serde_json::{from_value, json};
use tokio::net::TcpListener;
use viewshed_agents::setup::manifest::{Bases, Manifest, Relay};
use viewshed_agents::setup::{default_agent, keys, manifest};
use viewshed_agents::{Scope, models};
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::{ContentInput, ResourceEdit};
use viewshed_core::Id;
use viewshed_kernel::Operator;
use viewshed_kernel::inside::*;

use super::company::owner_of;

const CUSTOMERS: App =
    App { id: "customer-records", tool: "log_call", purpose: "Logs a call with a customer." };
const ISSUES: App =
    App { id: "issue-tracker", tool: "create_issue", purpose: "Files a new issue." };
const BILLING: App =
    App { id: "billing", tool: "query_invoice", purpose: "Raises a question about an invoice." };
const APPS: [App; 3] = [CUSTOMERS, ISSUES, BILLING];

/// Each agent's id, its knowledge bases and its app.
const AGENTS: [(&str, &[&str], Option<App>); 7] = [
    ("quote-builder", &["price-list"], Some(CUSTOMERS)),
    ("renewal-coach", &["price-list", "help-articles"], Some(CUSTOMERS)),
    ("it-helpdesk", &["handbook", "help-articles"], Some(ISSUES)),
    ("contract-review", &["handbook"], None),
    ("release-notes", &["runbooks", "help-articles"], Some(ISSUES)),
    ("support-triage", &["help-articles"], Some(ISSUES)),
    ("expense-checker", &["handbook"], Some(BILLING)),
];

const PLAYED: &str = "objection-coach";
const DEFAULT: &str = "handbook-guide";

/// `listener` is on loopback, and outbound calls may reach it.
pub async fn start(operator: &Operator, listener: TcpListener) -> Result<()> {
    let origin = format!("http://{}", listener.local_addr()?);
    let mut routes = Router::new().route("/script/chat/completions", post(script::complete));
    for (id, bases, app) in AGENTS {
        let (owner, path) = (owner_of(operator, id)?, format!("/agents/{id}"));
        let scopes = [Some(Scope::KnowledgeRead), app.map(|_| Scope::ActionsRequest)];
        let manifest = Manifest {
            skills: None,
            relay: Some(Relay::Webhook { url: format!("{origin}{path}") }),
            requested_scopes: scopes.into_iter().flatten().collect(),
            knowledge_bases: Bases {
                all: false,
                named: bases.iter().map(|id| Id::new(id)).collect::<Result<_, _>>()?,
            },
            connected_apps: app.iter().map(|app| Id::new(app.id)).collect::<Result<_, _>>()?,
        };
        manifest::put(&owner, id, manifest, None)
            .await
            .with_context(|| format!("cannot set up {id}"))?;
        let credentials = keys::rotate(&owner, id, keys::Rotation::default()).await?;
        let quoter = Quoter::new(&operator.service().link("/v1/agent"), credentials, app)?;
        routes = routes.route(&path, quoter.webhook());
    }
    for app in APPS {
        routes = routes.route_service(&app.path(), app.service());
    }
    let stopping = operator.service().stopping().clone();
    tokio::spawn(stopping.run_until_cancelled_owned(axum::serve(listener, routes).into_future()));

    // Only now, because saving an app lists its tools.
    for app in APPS {
        let url = Some(format!("{origin}{}", app.path()));
        let content = Some(ContentInput { url, ..Default::default() });
        let edit = ResourceEdit { content, ..Default::default() };
        resources::edit(&owner_of(operator, app.id)?, app.id, edit, None).await?;
    }
    play(operator, &origin).await.context("cannot set up the played agents")
}

async fn play(operator: &Operator, origin: &str) -> Result<()> {
    let model = json!({
        "name": "Demo script (not a real model)", "url": format!("{origin}/script"),
        "model": "script", "everyone": true,
    });
    let model = models::create(&operator.clone().acting_as("alex")?, from_value(model)?).await?;
    let instructions = "Load the skill on objections, log the call, and say what to answer.";
    let manifest = json!({
        "relay": {"kind": "model", "model": model.id, "instructions": instructions},
        "requested_scopes": [Scope::ActionsRequest],
        "connected_apps": [CUSTOMERS.id], "skills": ["objections"],
    });
    manifest::put(&owner_of(operator, PLAYED)?, PLAYED, from_value(manifest)?, None).await?;

    let manifest = json!({
        "relay": {"kind": "model", "model": model.id, "instructions": script::QUOTE},
        "requested_scopes": [Scope::KnowledgeRead], "knowledge_bases": ["handbook"],
    });
    manifest::put(&owner_of(operator, DEFAULT)?, DEFAULT, from_value(manifest)?, None).await?;
    let default = from_value(json!({"agent": DEFAULT}))?;
    default_agent::set(&operator.clone().acting_as("alex")?, default).await?;
    Ok(())
}
