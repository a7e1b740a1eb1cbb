//! What a save would do, without doing it.

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{
    Id, Index, Person, PrincipalSet, Resource, ResourceType, SharingSave, Step, Target, Timestamp,
};
use viewshed_kernel::access::{Read, Share};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Named, Result};
use viewshed_store::agents::sources::{Source, Sources};
use viewshed_store::agents::{apps, saved};

use super::after_save;
use crate::resources;

const NAMES_SHOWN: usize = 50;

#[derive(Debug, Serialize, ToSchema)]
pub struct Preview {
    pub gain: Affected,
    pub lose: Affected,
    pub warnings: Vec<Warning>,
    /// Those among the owner and the people whom an allow rule names who would still not see it.
    pub blocked: Vec<Blocked>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Blocked {
    pub id: Id,
    /// `inactive` or `deny`.
    pub step: Step,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Affected {
    pub total: usize,
    /// The first 50, by name.
    pub items: Vec<Named>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Warning {
    /// The saver would no longer see the resource.
    HidesFromSelf,
    /// A deny names a group that has nobody in it, so it hides from nobody yet.
    EmptyGroup { group: Named },
    /// A connected app has one account for everyone, so whoever gets it can do all that that can.
    SharedAccount,
    /// Some of an agent's recipients cannot see something bound to it, and get nothing from that.
    BindingHidden {
        resource: Named,
        /// How many; null unless the saver may share the bound resource.
        count: Option<usize>,
    },
    /// Some of a saved answer's recipients cannot see one of its sources, and will not get its file.
    SourceHidden {
        resource: Named,
        /// How many; null unless the saver may share the source.
        count: Option<usize>,
    },
    /// A saved answer drew on one person's memory or account, so nobody else will get its file.
    SourcePersonal,
}

/// Takes the same body as a save, and refuses it in the same ways.
pub async fn preview(caller: &Caller, id: &str, save: &SharingSave) -> Result<Preview> {
    save.check_shape()?;
    let proof = caller.authorize::<Share>(id)?;
    let (old, new) = (proof.record()?, after_save(&proof, save, Timestamp::now())?);
    // What is bound to an agent is its content, which share access alone does not reveal.
    let bindings = match caller.authorize_a::<Read>(ResourceType::Agent, id) {
        Ok(agent) => resources::bindings_of(&agent).await?,
        Err(_) => Vec::new(),
    };
    let app = match caller.authorize_a::<Read>(ResourceType::ConnectedApp, id) {
        Ok(app) => apps::get(caller.db(), caller.org(), app.id()).await?,
        Err(_) => None,
    };
    let sources = match caller.authorize_a::<Read>(ResourceType::Artifact, id) {
        Ok(artifact) => saved::sources(caller.db(), caller.org(), artifact.id()).await?,
        Err(_) => Sources::new(),
    };

    let index = caller.index();
    let (before, after) = (index.audience(&old), index.audience(&new));
    let sees = |resource| index.explain(caller.person(), resource).step.is_visible();
    let mut warnings =
        Vec::from_iter((sees(&old) && !sees(&new)).then_some(Warning::HidesFromSelf));
    warnings.extend(empty_groups(&index, &new));
    warnings.extend(app.filter(|app| !app.is_personal()).map(|_| Warning::SharedAccount));
    let bound = bindings.iter().filter_map(|bound| hidden_from(caller, &index, &after, bound));
    warnings.extend(bound.map(|(resource, count)| Warning::BindingHidden { resource, count }));
    warnings.extend(source_warnings(caller, &index, &after, &sources));
    Ok(Preview {
        gain: affected(&after.without(&before)),
        lose: affected(&before.without(&after)),
        warnings,
        blocked: blocked(&index, &new, &after),
    })
}

fn blocked(index: &Index, resource: &Resource, audience: &PrincipalSet<Person>) -> Vec<Blocked> {
    let owner = resource.owner.clone().map(Target::Person);
    let allowed = resource.sharing.allow.iter().map(|rule| &rule.target);
    let named = owner.iter().chain(allowed.filter(|&target| Some(target) != owner.as_ref()));
    let why = |target: &Target| {
        let Target::Person(id) = target else { return None };
        let is_active = index.person(id).is_some_and(Person::is_active);
        Some(Blocked { id: id.clone(), step: if is_active { Step::Deny } else { Step::Inactive } })
    };
    named.filter(|target| !audience.contains(target)).filter_map(why).collect()
}

fn affected(people: &PrincipalSet<Person>) -> Affected {
    Affected {
        total: people.total(),
        items: people.sorted(None).take(NAMES_SHOWN).map(Named::from).collect(),
    }
}

fn empty_groups(index: &Index, resource: &Resource) -> impl Iterator<Item = Warning> {
    let targets = resource.sharing.deny.iter().map(|rule| &rule.target);
    let empty =
        targets.filter(|target| matches!(target, Target::Group(_)) && index.size_of(target) == 0);
    empty
        .filter_map(|group| index.unit(group))
        .map(|group| Warning::EmptyGroup { group: Named::new(&group.id, &group.name) })
}

fn source_warnings<'a>(
    caller: &Caller,
    index: &'a Index,
    recipients: &PrincipalSet<'a, Person>,
    sources: &Sources,
) -> Vec<Warning> {
    let resources = sources.iter().filter_map(Source::resource).unique();
    let hidden = resources.filter_map(|source| hidden_from(caller, index, recipients, source));
    let keeps_from_others = |source: &Source| match source {
        Source::Memory(owner) | Source::Account(owner) => {
            recipients.total() > usize::from(recipients.contains(&Target::Person(owner.clone())))
        }
        _ => false,
    };
    (hidden.map(|(resource, count)| Warning::SourceHidden { resource, count }))
        .chain(sources.iter().any(keeps_from_others).then_some(Warning::SourcePersonal))
        .collect()
}

/// `bound`, if the caller can see it and some of `recipients` cannot, with how many of them.
fn hidden_from<'a>(
    caller: &Caller,
    index: &'a Index,
    recipients: &PrincipalSet<'a, Person>,
    bound: &Id,
) -> Option<(Named, Option<usize>)> {
    let proof = caller.authorize::<Read>(bound).ok()?;
    let bound = proof.record().ok()?;
    let left_out = recipients.without(&index.audience(&bound)).total();
    let count = proof.access().share.then_some(left_out);
    (left_out > 0).then(|| (Named::new(&bound.id, &bound.name), count))
}
