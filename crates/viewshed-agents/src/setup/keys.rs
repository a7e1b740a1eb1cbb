//! An agent's token, the keys that sign its deliveries, and the aliases that it is given for ids.

use std::time::Duration;

use anyhow::Context;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use utoipa::ToSchema;
use viewshed_core::{Credential, Grant, Id, Refusal, ResourceType, Timestamp};
use viewshed_egress::webhook::Keys;
use viewshed_kernel::access::{Locked, Write, secret};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result, Service};
use viewshed_store::agents::manifests::{self, Agent};
use viewshed_store::sealed::Place;

const MAX_GRACE: Duration = Duration::from_hours(7 * 24);
/// Keeps the signature header short, however often keys are rotated.
const MAX_KEYS: usize = 5;

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rotation {
    /// How long the old token and keys go on working. By default they end at once.
    #[schema(maximum = 604_800)]
    pub grace_seconds: Option<u32>,
}

/// Shown once.
#[derive(Serialize, ToSchema)]
pub struct AgentCredentials {
    pub token: String,
    /// Verifies the `v1` signature.
    pub signing_secret: String,
    /// Verifies the `v2a` signature, together with `endpoint_id`.
    pub public_key: String,
    pub endpoint_id: Id,
}

/// Each key's bytes and end, newest first.
type Ring = Vec<(Vec<u8>, Option<Timestamp>)>;

async fn live_ring(service: &Service, org: &Id, agent: &Agent) -> Result<Ring> {
    let Some(sealed) = &agent.sealed_keys else { return Ok(Ring::new()) };
    let json = service.vault().await?.open(&Place::agent_keys(org, &agent.id), sealed)?;
    let mut ring: Ring = serde_json::from_slice(&json).context("an agent's keys are unreadable")?;
    ring.retain(|(_, end)| end.is_none_or(|end| end > Timestamp::now()));
    Ok(ring)
}

pub async fn rotate(caller: &Caller, id: &str, rotation: Rotation) -> Result<AgentCredentials> {
    let grace = Duration::from_secs(rotation.grace_seconds.unwrap_or(0).into());
    if grace > MAX_GRACE {
        return Err(Error::invalid(format!(
            "grace_seconds can be {} at most",
            MAX_GRACE.as_secs()
        )));
    }
    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Write>(ResourceType::Agent, id)?;
    let mut agent = manifests::get(writer.db(), writer.org(), proof.id()).await?;
    if agent.relay.model().is_some() {
        let detail = "an agent that runs on a model has no credentials";
        return Err(Refusal::conflict("no_credentials", detail).into());
    }

    let end = writer.now() + grace;
    let shortened = |old: Option<Timestamp>| Some(old.map_or(end, |old| old.min(end)));
    let (keys, mut ring) = (Keys::generate(), Ring::new());
    ring.push((keys.to_bytes(), None));
    if !grace.is_zero() {
        let old = live_ring(caller.service(), caller.org(), &agent).await?;
        ring.extend(old.into_iter().take(MAX_KEYS - 1).map(|(key, old)| (key, shortened(old))));
    }
    let json = serde_json::to_vec(&ring).map_err(anyhow::Error::from)?;
    let sealed =
        caller.service().vault().await?.seal(&Place::agent_keys(caller.org(), &agent.id), &json)?;
    agent.sealed_keys = Some(sealed);
    manifests::put(writer.db(), writer.org(), &agent).await?;

    let grant = Grant::Agent { agent: agent.id.clone() };
    let (credential, token) = secret::mint(caller.org(), "Agent token", grant, None);
    for old in tokens(&proof) {
        if grace.is_zero() || old.is_expired(writer.now()) {
            writer.edit(|draft| draft.delete_credential(&old.id));
        } else {
            let ending = Credential { expires_at: shortened(old.expires_at), ..old };
            writer.edit(|draft| draft.put_credential(ending));
        }
    }
    writer.edit(|draft| draft.put_credential(credential));
    writer.commit().await?;
    Ok(AgentCredentials {
        token,
        signing_secret: keys.signing_secret(),
        public_key: keys.public_key(),
        endpoint_id: agent.endpoint_id,
    })
}

fn tokens(proof: &Locked<Write>) -> Vec<Credential> {
    proof.writer.index().credentials_of_agent(proof.id()).cloned().collect()
}

/// Ends every token and key, with no grace.
pub(crate) fn discard(proof: &Locked<Write>, agent: &mut Agent) {
    agent.sealed_keys = None;
    for token in tokens(proof) {
        proof.writer.edit(|draft| draft.delete_credential(&token.id));
    }
}

/// An agent with no credentials gets signatures that nobody can verify, never none.
pub(crate) async fn signing_keys(service: &Service, org: &Id, agent: &Agent) -> Result<Vec<Keys>> {
    let ring = live_ring(service, org, agent).await?;
    let keys: Vec<_> = ring.iter().filter_map(|(bytes, _)| Keys::from_bytes(bytes)).collect();
    Ok(if keys.is_empty() { vec![Keys::generate()] } else { keys })
}

/// A name for `ids` that is constant for the key's agent and means nothing to any other. It has the
/// shape of a ULID, but all of its bits come from the hash, so it holds no time.
pub(crate) fn alias(pseudonym_key: &[u8], prefix: &str, ids: &[&Id]) -> Result<String> {
    let mut mac = Hmac::<Sha256>::new_from_slice(pseudonym_key).context("pseudonym key")?;
    mac.update(prefix.as_bytes());
    for id in ids {
        // No id holds a slash, so different lists cannot run together.
        mac.update(b"/");
        mac.update(id.as_bytes());
    }
    let hash: [u8; 32] = mac.finalize().into_bytes().into();
    Ok(format!("{prefix}_{}", ulid::Ulid::from_bytes(std::array::from_fn(|place| hash[place]))))
}
