//! The links and signatures of one organisation's trail. Both keys derive from the master key.

use ed25519_dalek::{Signature, Signer, SigningKey};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp};
use viewshed_store::audit_chain::Seal;
use viewshed_store::audit_entries::Stored;

use crate::inside::*;
use crate::{Result, Service};

/// A signed statement of what the trail held. Kept elsewhere, it shows any later rewrite.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Checkpoint {
    /// The organisation's id.
    pub org: Id,
    /// The last entry that it covers.
    pub position: i64,
    /// That entry's hash, in hex.
    pub hash: String,
    pub at: Timestamp,
    /// Ed25519, in hex. It never changes for an organisation.
    pub public_key: String,
    /// Over the lines `viewshed checkpoint`, `org`, `position`, `hash` and `at`, in hex.
    pub signature: String,
}

impl Checkpoint {
    fn signed_text(&self) -> String {
        let Self { org, position, hash, at, .. } = self;
        format!("viewshed checkpoint\n{org}\n{position}\n{hash}\n{at}\n")
    }
}

pub(super) struct Chain {
    pub org: Id,
    linker: Hmac<Sha256>,
    signer: SigningKey,
}

impl Chain {
    pub async fn of(service: &Service, org: &Id) -> Result<Self> {
        let key = service.master_key().await?;
        let linker = Hmac::new_from_slice(&key.derive("audit chain", &[org]));
        Ok(Self {
            org: org.clone(),
            linker: linker.map_err(anyhow::Error::msg)?,
            signer: SigningKey::from_bytes(&key.derive("audit checkpoint", &[org])),
        })
    }

    /// The hash of `entry` if it stood at `position`, after the hash `previous`.
    pub fn link(&self, previous: &[u8], position: i64, entry: &Stored) -> Vec<u8> {
        let texts = [
            entry.actor.as_ref(),
            entry.credential.as_ref(),
            Some(&entry.action),
            entry.resource.as_ref(),
            entry.subject.as_ref(),
            entry.flag.as_ref(),
            entry.state_before.as_ref(),
            entry.state_after.as_ref(),
        ];
        let mut mac = self.linker.clone();
        mac.update(&position.to_be_bytes());
        mac.update(&entry.at.micros().to_be_bytes());
        for field in
            [Some(previous)].into_iter().chain(texts.map(|text| text.map(String::as_bytes)))
        {
            mac.update(&field.map_or(u64::MAX, |bytes| bytes.len() as u64).to_be_bytes());
            mac.update(field.unwrap_or_default());
        }
        mac.finalize().into_bytes().to_vec()
    }

    pub fn sign(&self, seal: &Seal) -> Checkpoint {
        let unsigned = Checkpoint {
            org: self.org.clone(),
            position: seal.position,
            hash: hex::encode(&seal.hash),
            at: Timestamp::now(),
            public_key: hex::encode(self.signer.verifying_key().as_bytes()),
            signature: String::new(),
        };
        let signature = self.signer.sign(unsigned.signed_text().as_bytes());
        Checkpoint { signature: hex::encode(signature.to_bytes()), ..unsigned }
    }

    /// Judged by this chain's own key, never by the one that the checkpoint carries.
    pub fn has_signed(&self, checkpoint: &Checkpoint) -> bool {
        let (mut bytes, text) = ([0; 64], checkpoint.signed_text());
        hex::decode_to_slice(&checkpoint.signature, &mut bytes).is_ok()
            && self.signer.verify_strict(text.as_bytes(), &Signature::from_bytes(&bytes)).is_ok()
    }
}
