//! What is remembered of someone, so that a new record for their address lifts no deny.

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::{Refusal, Target};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Past {
    /// Those that they gave up while inactive, or by being removed, and that nobody has taken since.
    pub addresses: Vec<AddressHash>,
    /// The department and groups that they were in when they were removed.
    pub units: Vec<Target>,
}

/// A keyed hash of an email address, ignoring case. It carries its organisation's key, so that it
/// still works after an export, and for a command that has no master key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AddressHash {
    pub(crate) key: u128,
    pub(crate) hash: u128,
}

impl AddressHash {
    pub fn new(key: u128, email: &str) -> Self {
        let mut padded = [0; 64];
        padded[..16].copy_from_slice(&key.to_be_bytes());
        let mac = Hmac::<Sha256>::new(&padded.into()).chain_update(email.to_lowercase());
        let digest: [u8; 32] = mac.finalize().into_bytes().into();
        Self { key, hash: u128::from_be_bytes(std::array::from_fn(|place| digest[place])) }
    }
}

impl From<AddressHash> for String {
    fn from(AddressHash { key, hash }: AddressHash) -> Self {
        format!("{key:032x}.{hash:032x}")
    }
}

impl TryFrom<String> for AddressHash {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self, Refusal> {
        let number = |hex| u128::from_str_radix(hex, 16).ok();
        let parts = text.split_once('.').and_then(|(key, hash)| number(key).zip(number(hash)));
        let (key, hash) =
            parts.ok_or_else(|| Refusal::invalid("this is not a hash that an export wrote"))?;
        Ok(Self { key, hash })
    }
}
