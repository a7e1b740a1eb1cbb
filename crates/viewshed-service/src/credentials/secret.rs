//! The form of every secret: `vs<kind>_<organisation>_<256 random bits>`. Naming the organisation
//! tells a node whose barrier to wait for, and the prefix lets secret scanners find a leaked one.

use compact_str::format_compact;
use sha2::{Digest, Sha256};
use viewshed_core::{Credential, Grant, Id, Timestamp};

/// A new credential, and its secret, which is shown once.
pub(crate) fn mint(
    org: &Id,
    name: &str,
    grant: Grant,
    expires_at: Option<Timestamp>,
) -> (Credential, String) {
    let (id_prefix, letter) = match grant {
        Grant::Token { .. } => ("tok", 't'),
        Grant::Session { .. } => ("ses", 's'),
        Grant::SignInLink { .. } => ("lnk", 'l'),
        Grant::Key { .. } => ("key", 'k'),
        Grant::Agent { .. } => ("agt", 'a'),
    };
    let random = hex::encode(rand::random::<[u8; 32]>());
    let secret = format!("vs{letter}_{}_{random}", org.trim_start_matches("org_"));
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

pub(crate) fn organisation(secret: &str) -> Option<Id> {
    let org = secret.strip_prefix("vs")?.split('_').nth(1)?;
    format_compact!("org_{org}").try_into().ok()
}

pub(crate) fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
