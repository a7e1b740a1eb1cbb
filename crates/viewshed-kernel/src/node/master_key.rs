//! The key that seals stored secrets.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, anyhow};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, Payload};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tempfile::NamedTempFile;
use viewshed_store::{Store, facts};

use super::Config;
use crate::Result;

const NONCE_LENGTH: usize = 24;

pub struct MasterKey([u8; 32]);

impl MasterKey {
    /// The store's fact that tells the right key from a wrong one.
    pub const FACT: &str = "master_key_check";

    /// Takes the key from the configuration or the data folder, making it for a new store, and
    /// refuses one that the store was not sealed with.
    pub async fn load(config: &Config, store: &Store) -> Result<Self> {
        let key = match Self::configured(config)? {
            Some(key) => key,
            None if facts::get(store.db(), Self::FACT).await?.is_some() => {
                let path = config.data.join("master.key");
                return Err(anyhow!(
                    "this store has a master key, but {} is missing and VIEWSHED_MASTER_KEY is not set",
                    path.display()
                )
                .into());
            }
            None => Self::create(config)?,
        };
        if facts::settle(store, Self::FACT, &key.check()).await? != key.check() {
            return Err(
                anyhow!("the master key is not the one that this store was sealed with").into()
            );
        }
        Ok(key)
    }

    /// The key in the configuration or the data folder, unchecked.
    pub fn configured(config: &Config) -> anyhow::Result<Option<Self>> {
        let path = config.data.join("master.key");
        let (text, origin) = match (&config.master_key, std::fs::read_to_string(&path)) {
            (Some(text), _) => (text.clone(), Path::new("VIEWSHED_MASTER_KEY")),
            (None, Err(error)) if error.kind() == ErrorKind::NotFound => return Ok(None),
            (None, read) => {
                (read.with_context(|| format!("cannot read {}", path.display()))?, &*path)
            }
        };
        let mut key = [0; 32];
        hex::decode_to_slice(text.trim(), &mut key)
            .map_err(|_| anyhow!("{} must hold 64 hex digits", origin.display()))?;
        Ok(Some(Self(key)))
    }

    /// The file appears whole or not at all, and of two processes that race, one key wins.
    fn create(config: &Config) -> anyhow::Result<Self> {
        // Readable by its owner alone, as every temporary file is.
        let mut draft =
            NamedTempFile::new_in(&config.data).context("cannot write the master key")?;
        writeln!(draft, "{}", hex::encode(rand::random::<[u8; 32]>()))?;
        draft.as_file().sync_all()?;
        let kept = draft.persist_noclobber(config.data.join("master.key"));
        Self::configured(config)?.with_context(|| format!("cannot write the master key: {kept:?}"))
    }

    /// A value that identifies the key and reveals nothing of it.
    pub fn check(&self) -> String {
        hex::encode(self.derive("check", &[]))
    }

    /// A stable secret for one purpose. Different `parts` give unrelated results.
    pub fn derive(&self, purpose: &str, parts: &[&str]) -> [u8; 32] {
        let mut padded = [0; 64];
        padded[..32].copy_from_slice(&self.0);
        let mut mac = Hmac::<Sha256>::new(&padded.into());
        for part in [&purpose].into_iter().chain(parts) {
            mac.update(&(part.len() as u64).to_be_bytes());
            mac.update(part.as_bytes());
        }
        mac.finalize().into_bytes().into()
    }

    /// Encrypts a secret for the record that `place` names, so that it opens nowhere else.
    pub fn seal(&self, place: &[&str], secret: &[u8]) -> Result<Vec<u8>> {
        let nonce: [u8; NONCE_LENGTH] = rand::random();
        let sealed = self.cipher(place).encrypt(&nonce.into(), Payload::from(secret));
        Ok([&nonce[..], &sealed.map_err(|_| anyhow!("a secret cannot be sealed"))?].concat())
    }

    pub fn open(&self, place: &[&str], sealed: &[u8]) -> Result<Vec<u8>> {
        let parts = sealed.split_first_chunk::<NONCE_LENGTH>();
        let opened =
            parts.and_then(|(nonce, body)| self.cipher(place).decrypt(nonce.into(), body).ok());
        Ok(opened.context("a stored secret does not open with the master key")?)
    }

    fn cipher(&self, place: &[&str]) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.derive("seal", place).into())
    }
}
