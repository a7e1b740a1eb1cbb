//! Filling the directory from a spreadsheet or an identity provider.

use askama::Template;
use axum::Router;
use axum::routing::get;
use viewshed_core::Capability;
use viewshed_door::{Paging, Service};
use viewshed_identity::provisioning::scim::Activity;
use viewshed_identity::provisioning::user_types::UserTypeMapping;
use viewshed_identity::provisioning::{scim, user_types};

use super::{Page, Rendered, render};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/directory/import", get(show_import))
        .route("/system/provisioning", get(show_provisioning))
}

#[derive(Template)]
#[template(path = "provisioning/import.html")]
struct Import {
    page: Page,
}

#[derive(Template)]
#[template(path = "provisioning/scim.html")]
struct Provisioning {
    page: Page,
    address: String,
    activity: Activity,
    mappings: Vec<UserTypeMapping>,
    may_map: bool,
}

async fn show_import(page: Page) -> Rendered {
    render(&Import { page })
}

async fn show_provisioning(page: Page) -> Rendered {
    render(&Provisioning {
        address: page.caller.service().link(scim::BASE),
        activity: scim::activity(&page.caller).await?,
        mappings: user_types::list(&page.caller, &Paging::first(200)).await?.items,
        may_map: page.holds(Capability::DirectoryManage),
        page,
    })
}
