//! The form of every secret: `vs<kind>_<organisation>_<256 random bits>`. Naming the organisation
//! tells a node whose barrier to wait for, and the prefix lets secret scanners find a leaked one.

use compact_str::format_compact;
use sha2::{Digest, Sha256};
use viewshed_core::{Credential, Grant, Id, Timestamp};

const SESSION: char = 's';

/// A new credential, and its secret, which is shown once.
pub fn mint(
    org: &Id,
    name: &str,
    grant: Grant,
    expires_at: Option<Timestamp>,
) -> (Credential, String) {
    mint_from(rand::random(), org, name, grant, expires_at)
}

/// Like [`mint`], for a secret that its holder must be able to ask for twice.
pub fn mint_from(
    bits: [u8; 32],
    org: &Id,
    name: &str,
    grant: Grant,
    expires_at: Option<Timestamp>,
) -> (Credential, String) {
    let (id_prefix, letter) = match grant {
        Grant::Token { .. } => ("tok", 't'),
        Grant::Session { .. } => ("ses", SESSION),
        Grant::SignInLink { .. } => ("lnk", 'l'),
        Grant::Key { .. } => ("key", 'k'),
        Grant::Agent { .. } => ("agt", 'a'),
    };
    let secret = spell(letter, org, bits);
    let (id, digest) = (Id::random(id_prefix), digest(&secret));
    (
        Credential {
            id,
            digest,
            name: name.into(),
            grant,
            created_at: Timestamp::now(),
            expires_at,
        },
        secret,
    )
}

/// The secret of the session that [`mint_from`] makes of `bits`.
pub fn of_session(org: &Id, bits: [u8; 32]) -> String {
    spell(SESSION, org, bits)
}

fn spell(letter: char, org: &Id, bits: [u8; 32]) -> String {
    format!("vs{letter}_{}_{}", org.trim_start_matches("org_"), hex::encode(bits))
}

pub fn organisation(secret: &str) -> Option<Id> {
    let org = secret.strip_prefix("vs")?.split('_').nth(1)?;
    format_compact!("org_{org}").try_into().ok()
}

pub fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
