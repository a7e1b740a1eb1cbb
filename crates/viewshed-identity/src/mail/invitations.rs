//! Inviting by mail, and how it stands with each person who has never signed in.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{
    Capability, Grant, Id, Index, Listed, NameKey, Person, Refusal, Target, Timestamp,
};
use viewshed_kernel::audit::{Event, Flag};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};
use viewshed_store::invitations::{self, Invitation, State};

use super::{INVITATIONS, Mail, switch};
use crate::credentials::links;

/// Either `people` or `everyone`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Invitees {
    #[serde(default)]
    pub people: Vec<Id>,
    /// Every active person who has never signed in.
    #[serde(default)]
    pub everyone: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Invited {
    /// Queued, and not yet sent. The list says how each fares.
    pub queued: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum InvitationState {
    NotInvited,
    /// It waits to be mailed, and `error` says what holds it up.
    Queued,
    /// The mail server took it, and its link works.
    Sent,
    /// An admin was shown a link that works.
    LinkMade,
    /// Its link no longer works.
    Expired,
    /// The mail server refused it for good, with `error`.
    Failed,
    /// It was not mailed, since by its turn it was no longer allowed.
    Cancelled,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Invitee {
    pub id: Id,
    pub name: String,
    pub email: String,
    pub state: InvitationState,
    pub invited_at: Option<Timestamp>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct InviteeFilter {
    /// A part of the name or email, ignoring case and accents.
    pub q: Option<String>,
    #[param(inline)]
    pub state: Option<InvitationState>,
}

/// The active people who have never signed in, by name.
pub async fn list(
    caller: &Caller,
    filter: &InviteeFilter,
    paging: &Paging,
) -> Result<Page<Invitee>> {
    let window = paging.window::<NameKey>()?;
    caller.require(Capability::SettingsManage, "inviting someone")?;
    let (db, org) = (caller.db(), caller.org());
    let signed_in = invitations::signed_in(db, org).await?;
    let is_allowed = switch::get(caller).await?.is_allowed();
    let filtered = match filter.state {
        Some(_) => Some(by_person(caller, invitations::unanswered(db, org).await?).await?),
        None => None,
    };
    let page = {
        let index = caller.index();
        let mut people = index.active_people();
        signed_in.into_iter().for_each(|id| people.remove(&Target::Person(id)));
        if let Some(text) = &filter.q {
            people.retain_named(text);
        }
        if let Some(all) = &filtered {
            people.retain(|person| {
                filter.state == Some(state_of(&index, person, all.get(&person.id), is_allowed))
            });
        }
        let sorted = people.sorted(window.after.as_ref());
        window.cut(people.total(), sorted, |person| person.name_key(), Person::clone)
    };
    let all = match filtered {
        Some(all) => all,
        None => {
            let ids = page.items.iter().map(|person| &person.id).collect_vec();
            by_person(caller, invitations::of_people(db, org, &ids).await?).await?
        }
    };
    let index = caller.index();
    let view = |person: &Person| Invitee {
        id: person.id.clone(),
        name: person.name.clone(),
        email: person.email.clone(),
        state: state_of(&index, person, all.get(&person.id), is_allowed),
        invited_at: all.get(&person.id).map(|it| it.invited_at),
        error: all.get(&person.id).and_then(|it| it.error.clone()),
    };
    Ok(page.with_items(page.items.iter().map(view).collect()))
}

/// Also brings the links of these invitations into the index, however lately they were sent.
async fn by_person(caller: &Caller, all: Vec<Invitation>) -> Result<HashMap<Id, Invitation>> {
    caller.refresh().await?;
    Ok(all.into_iter().map(|it| (it.person.clone(), it)).collect())
}

fn state_of(
    index: &Index,
    person: &Person,
    invitation: Option<&Invitation>,
    is_mail_allowed: bool,
) -> InvitationState {
    let Some(invitation) = invitation else { return InvitationState::NotInvited };
    let link = invitation.link.as_ref().and_then(|link| index.credential(link));
    let works = link.filter(|link| !link.is_expired(Timestamp::now())).is_some_and(|link| {
        let Grant::SignInLink { mailed_to: Some(address), .. } = &link.grant else { return true };
        is_mail_allowed && links::is_address_of(person, address)
    });
    match invitation.state.0 {
        State::Queued => InvitationState::Queued,
        State::Sent if works => InvitationState::Sent,
        State::Handed if works => InvitationState::LinkMade,
        State::Sent | State::Handed => InvitationState::Expired,
        State::Failed => InvitationState::Failed,
        State::Cancelled => InvitationState::Cancelled,
    }
}

/// Queues all of them or none. Each mail's link takes the place of any earlier one.
pub async fn send(caller: &Caller, Invitees { people, everyone }: Invitees) -> Result<Invited> {
    if everyone != people.is_empty() {
        return Err(Error::invalid("choose either some people or everyone"));
    }
    let writer = caller.write().await?;
    links::require_inviter(caller)?;
    let (db, org) = (writer.db(), caller.org());
    if Mail::of(caller.service()).is_none() {
        let detail = "the server was started without --smtp-url, so it sends no mail";
        return Err(Refusal::conflict("mail_not_configured", detail).into());
    }
    if !switch::allows(writer.operator(), db).await? {
        let detail = "single sign-on is on, and mailed links have not been turned on beside it";
        return Err(Refusal::conflict("mailed_links_off", detail).into());
    }
    let signed_in = HashSet::from_iter(invitations::signed_in(db, org).await?);
    let invitees = choose(&writer.index(), people, &signed_in)?;
    for (person, email) in &invitees {
        let event = Event::new("invitation.created").subject(person).after(json!({"email": email}));
        writer.audit(event.flag(Flag::SignInControl));
    }
    let queue = |(person, _): (Id, String)| Invitation::new(person, State::Queued, writer.now());
    let queued = invitees.len();
    invitations::put(db, org, invitees.into_iter().map(queue).collect()).await?;
    writer.schedule(&INVITATIONS, org, org, writer.now()).await?;
    writer.commit().await?;
    Ok(Invited { queued })
}

/// The ids and emails of `people` or, with none, of everyone who awaits an invitation.
fn choose(index: &Index, people: Vec<Id>, signed_in: &HashSet<Id>) -> Result<Vec<(Id, String)>> {
    let invitee = |person: &Person| -> Result<(Id, String)> {
        links::check_invitable(person, signed_in.contains(&person.id))?;
        Ok((person.id.clone(), person.email.clone()))
    };
    if people.is_empty() {
        let awaits = |person: &&Person| person.is_active() && !signed_in.contains(&person.id);
        return index.people().sorted(None).filter(awaits).map(invitee).collect();
    }
    let named =
        |id: &Id| invitee(index.person(id).ok_or_else(|| Refusal::unknown_target("person", id))?);
    people.iter().unique().map(named).collect()
}
