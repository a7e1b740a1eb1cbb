//! Reading and changing who can see a resource.

mod past;
mod preview;
mod review;
pub mod standing;
mod state;

pub use past::{PastAudience, PastInventory, PastMember, explain_at};
pub use preview::{Affected, Blocked, Preview, Warning, preview};
pub use review::{
    AudienceMember, Explained, InventoryFilter, Trial, audience, explain, explain_unsaved,
    inventory,
};
pub use state::{RuleView, SharingState};
use viewshed_core::{Capability, Id, Refusal, Resource, Saver, SharingSave, Timestamp};
use viewshed_kernel::access::{Read, Review, Share};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Result};

const MAX_IDS: usize = 200;

pub fn check_batch(ids: &[&str]) -> Result<()> {
    if ids.len() > MAX_IDS {
        return Err(Refusal::unprocessable(
            "too_many_ids",
            format!("ask for at most {MAX_IDS} ids"),
        )
        .into());
    }
    Ok(())
}

/// The states of those of `ids` that the caller may share, in the order asked.
pub fn states(caller: &Caller, ids: &[&str]) -> Result<Vec<SharingState>> {
    check_batch(ids)?;
    let index = caller.index();
    let shareable = ids.iter().filter_map(|id| caller.authorize::<Share>(id).ok()?.record().ok());
    Ok(shareable.map(|resource| SharingState::new(&index, resource)).collect())
}

pub fn state(proof: &Authorized<Review>) -> Result<SharingState> {
    Ok(SharingState::new(&proof.caller().index(), proof.record()?))
}

/// Replaces the whole sharing. A refusal changes nothing.
pub async fn save(caller: &Caller, id: &str, save: &SharingSave) -> Result<SharingState> {
    save.check_shape()?;
    let writer = caller.write().await?;
    let saved = after_save(&*writer.authorize::<Share>(id)?, save, writer.now())?;
    writer.edit(|draft| draft.save_sharing(saved.clone()))?;
    writer.commit().await?;
    Ok(SharingState::new(&caller.index(), saved))
}

/// Gives a resource another owner. Its rules stay, denies included.
pub async fn transfer(caller: &Caller, id: &str, person: Id) -> Result<SharingState> {
    let writer = caller.write().await?;
    if !caller.capabilities().has(Capability::VisibilityManage) {
        writer.authorize::<Read>(id)?;
        return Err(Error::from(Refusal::needs(
            Capability::VisibilityManage,
            "changing the owner",
        )));
    }
    let mut resource = writer.authorize::<Share>(id)?.record()?;
    if resource.owner.as_ref() != Some(&person) {
        resource.owner = Some(person);
        resource.version += 1;
        writer.index().add_standing_rules(&mut resource, writer.now());
    }
    writer.edit(|draft| draft.put_resource(resource.clone()))?;
    writer.commit().await?;
    Ok(SharingState::new(&caller.index(), resource))
}

fn saver(caller: &Caller, now: Timestamp) -> Saver<'_> {
    Saver { person: caller.person(), holds: caller.capabilities(), now }
}

fn after_save(proof: &Authorized<Share>, save: &SharingSave, now: Timestamp) -> Result<Resource> {
    let index = proof.caller().index();
    let saver = saver(proof.caller(), now);
    let mut saved = save.applied_to(&proof.record()?, &saver, |target| index.exists(target))?;
    index.add_standing_rules(&mut saved, now);
    Ok(saved)
}
