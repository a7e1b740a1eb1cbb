//! People, groups, departments and roles.

mod people;
mod roles;
mod units;

use axum::Router;
use axum::routing::get;
use viewshed_core::UnitKind::{Department, Group};
use viewshed_door::Service;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/directory", get(people::list))
        .route("/directory/people/{id}", get(people::show))
        .route("/directory/groups", get(|page| units::list(page, Group)))
        .route("/directory/groups/{id}", get(|page, id| units::show(page, Group, id)))
        .route("/directory/departments", get(|page| units::list(page, Department)))
        .route("/directory/departments/{id}", get(|page, id| units::show(page, Department, id)))
        .route("/directory/roles", get(roles::list))
        .route("/directory/roles/{id}", get(roles::show))
}
