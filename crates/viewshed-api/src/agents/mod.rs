//! Agents, models, conversations, approvals and events, and the calls that agents make.

mod approvals;
mod apps;
mod attachments;
mod calls;
mod conversations;
mod events;
mod manifests;
mod models;
mod profiles;
mod saved;

use super::Routes;

pub(super) fn routes() -> Routes {
    [
        profiles::routes(),
        manifests::routes(),
        models::routes(),
        apps::routes(),
        conversations::routes(),
        saved::routes(),
        attachments::routes(),
        approvals::routes(),
        events::routes(),
        calls::routes(),
    ]
    .into_iter()
    .fold(Routes::new(), Routes::merge)
}
