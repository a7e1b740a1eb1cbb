//! Standard Webhook signatures: `v1` (HMAC-SHA256) and `v2a` (Ed25519, bound to one endpoint).

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signer, SigningKey};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

/// One endpoint's keys for both schemes. It has no `Debug`, so it cannot reach a log.
#[derive(Clone)]
pub struct Keys {
    secret: [u8; 32],
    seed: [u8; 32],
}

/// What a signature covers.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    /// Neither id may hold a dot, which separates the signed parts.
    pub endpoint_id: &'a str,
    pub id: &'a str,
    pub unix_seconds: i64,
    pub body: &'a [u8],
}

impl Keys {
    pub fn generate() -> Self {
        Self { secret: rand::random(), seed: rand::random() }
    }

    /// Reads what [`Keys::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (secret, seed) = bytes.split_first_chunk()?;
        Some(Self { secret: *secret, seed: seed.try_into().ok()? })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [self.secret, self.seed].concat()
    }

    /// The shared secret with which a receiver verifies `v1`.
    pub fn signing_secret(&self) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(self.secret))
    }

    /// The public key with which a receiver verifies `v2a`.
    pub fn public_key(&self) -> String {
        let key = SigningKey::from_bytes(&self.seed).verifying_key();
        format!("whpk_{}", BASE64_STANDARD.encode(key.as_bytes()))
    }

    fn sign(&self, endpoint_id: &str, content: &[u8]) -> String {
        // HMAC pads a short key with zeros; doing so here makes the constructor infallible.
        let mut block = [0; 64];
        block[..32].copy_from_slice(&self.secret);
        let mac = Hmac::<Sha256>::new(&block.into()).chain_update(content).finalize();
        let digest =
            Sha256::new().chain_update(endpoint_id).chain_update(".").chain_update(content);
        let signature = SigningKey::from_bytes(&self.seed).sign(&digest.finalize());
        format!(
            "v1,{} v2a,{}",
            BASE64_STANDARD.encode(mac.into_bytes()),
            BASE64_STANDARD.encode(signature.to_bytes())
        )
    }
}

impl Message<'_> {
    /// The three `webhook-` headers. During a rotation `keys` holds the old and the new, and a
    /// receiver that knows either accepts the message.
    pub fn headers(&self, keys: &[Keys]) -> [(&'static str, String); 3] {
        let content =
            [format!("{}.{}.", self.id, self.unix_seconds).as_bytes(), self.body].concat();
        let signatures: Vec<_> =
            keys.iter().map(|keys| keys.sign(self.endpoint_id, &content)).collect();
        [
            ("webhook-id", self.id.to_owned()),
            ("webhook-timestamp", self.unix_seconds.to_string()),
            ("webhook-signature", signatures.join(" ")),
        ]
    }
}
