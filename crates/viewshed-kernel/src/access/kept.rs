//! What a node keeps of each organisation while its head stands still.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use viewshed_core::Id;
use viewshed_store::{Db, organisations};

use super::AccessVersion;
use crate::Result;

/// For rows that only a `Writer` changes.
pub struct Kept<T>(Mutex<HashMap<Id, (AccessVersion, Arc<T>)>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Kept<T> {
    /// Awaits `read` only if access has changed. `db` must not have changed those rows itself.
    pub async fn at(
        &self,
        now: AccessVersion,
        (db, org): (&Db, &Id),
        read: impl Future<Output = viewshed_store::Result<T>>,
    ) -> Result<Arc<T>> {
        let kept = self.0.lock().get(org).filter(|(version, _)| *version == now).cloned();
        if let Some((_, value)) = kept {
            return Ok(value);
        }
        // From `db`, and first: a snapshot may be older than the node, and a value must never be
        // older than its version.
        let version = AccessVersion::of(organisations::head(db, org).await?.unwrap_or_default());
        let value = Arc::new(read.await?);
        self.0.lock().insert(org.clone(), (version, value.clone()));
        Ok(value)
    }
}
