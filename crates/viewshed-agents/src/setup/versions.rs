//! Restoring a version, which for an agent is its instructions and nothing else.

use viewshed_catalogue::resources::versions::{self, Unchanged, Version};
use viewshed_core::{Refusal, ResourceType};
use viewshed_kernel::access::Write;
use viewshed_kernel::audit::Event;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};
use viewshed_store::agents::manifests::{self, Agent};

use super::manifest::audited;

/// Saves a version of an agent, a prompt or a skill anew, and returns the new one.
pub async fn restore(caller: &Caller, id: &str, version: i64) -> Result<Version> {
    let unlocked = caller.authorize::<Write>(id)?;
    if unlocked.kind() != ResourceType::Agent {
        return versions::restore(caller, id, version).await;
    }
    let instructions = versions::get(&unlocked, version).await?.content.text;

    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Write>(ResourceType::Agent, id)?;
    let old = manifests::get(writer.db(), writer.org(), proof.id()).await?;
    if old.relay.model().is_none() {
        let detail = "only an agent on a model has instructions; choose a model first";
        return Err(Refusal::conflict("not_on_a_model", detail).into());
    }
    let saved = versions::note_instructions(&proof, &instructions, Unchanged::SaveAnew).await?;
    let new = Agent { instructions, manifest_version: old.manifest_version + 1, ..old.clone() };
    manifests::put(writer.db(), writer.org(), &new).await?;
    let event = Event::new("manifest.changed").resource(proof.id());
    writer.audit(event.before(audited(&old)).after(audited(&new)));
    writer.commit().await?;
    versions::get(&unlocked, saved).await
}
