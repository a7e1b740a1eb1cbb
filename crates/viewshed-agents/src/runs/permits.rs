//! Whether a delivery may call a tool, and whether its person must be asked first.

use viewshed_core::{Flow, Id, Index, Origin, Outlet, ResourceType, flow};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_store::Db;
use viewshed_store::agents::apps::{self, App, Policy};
use viewshed_store::agents::sources::Source;

use super::authority::{Authority, owner, sees};
use crate::outlets::Target;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Permit {
    /// The app is not this delivery's to use.
    Absent,
    Off,
    /// A base that it has read keeps its text from this app.
    Refused,
    Asks,
    /// Only because the person has not chosen otherwise.
    AsksByChoice,
    Unasked,
}

/// With the app, if it has an address.
pub(crate) async fn permit(
    operator: &Operator,
    db: &Db,
    authority: &Authority,
    (app, tool): (&Id, &str),
) -> Result<(Permit, Option<App>)> {
    let is_bound = authority.bound(ResourceType::ConnectedApp).any(|bound| bound == app);
    if !is_bound || !authority.has(crate::Scope::ActionsRequest) {
        return Ok((Permit::Absent, None));
    }
    let stored = apps::get(db, operator.org(), app).await?;
    let policy = stored.as_ref().map_or(Policy::Ask, |app| app.policy(tool));
    let (index, standing) = (operator.index(), &authority.standing);
    let read = standing.delivery.sources.iter().filter_map(|it| origin(&index, authority, it, app));
    let read = read.chain(standing.has_untracked_history.then_some(Origin::Other));
    let may_be_unasked = authority.is_played() && standing.members.len() <= 1 && !standing.is_retry;
    let permit = match (policy, flow(read, Outlet::App)) {
        (Policy::Off, _) => Permit::Off,
        (_, Flow::Refused) => Permit::Refused,
        (Policy::Auto, Flow::Goes) if may_be_unasked => {
            if standing.unasked_apps.contains(app) {
                Permit::Unasked
            } else {
                Permit::AsksByChoice
            }
        }
        _ => Permit::Asks,
    };
    Ok((permit, stored))
}

fn origin(index: &Index, authority: &Authority, source: &Source, app: &Id) -> Option<Origin> {
    let instructions = |id| Origin::Instructions {
        outlet_owner_sees: owner(index, app).is_some_and(|owner| sees(index, &owner.id, id)),
    };
    Some(match source {
        // Its app is a source too.
        Source::Account(_) => return None,
        Source::Answer(_) => return None,
        Source::Resource(id) | Source::Offered(id, _) if id == app => Origin::Outlet,
        Source::Offered(id, _) => instructions(id),
        Source::Resource(id) => match index.resource(id).map(|resource| resource.kind()) {
            Some(ResourceType::KnowledgeBase) => {
                authority.outlets.origin(index, id, &Target::Resource(app.clone()))
            }
            Some(ResourceType::Skill) => instructions(id),
            _ => Origin::Other,
        },
        Source::Memory(_) | Source::Statement(..) | Source::Attachment | Source::Gone => {
            Origin::Other
        }
    })
}
