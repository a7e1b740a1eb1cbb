//! When tokens and keys were last used. It is written behind the requests, to the minute.

use std::time::Duration;

use foldhash::HashMap;
use parking_lot::RwLock;
use viewshed_core::{Credential, Grant, Id, Timestamp};
use viewshed_store::credentials;

use crate::Service;
use crate::inside::*;

const RESOLUTION: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Uses(RwLock<HashMap<Id, Use>>);

struct Use {
    org: Id,
    at: Timestamp,
    saved: bool,
}

impl Uses {
    pub fn note(&self, org: &Id, credential: &Credential, now: Timestamp) {
        let is_listed = matches!(credential.grant, Grant::Token { .. } | Grant::Key { .. });
        if is_listed && !self.0.read().contains_key(&credential.id) {
            self.0
                .write()
                .insert(credential.id.clone(), Use { org: org.clone(), at: now, saved: false });
        }
    }

    pub async fn flush(&self, service: &Service) {
        let (now, mut unsaved) = (Timestamp::now(), Vec::new());
        self.0.write().retain(|id, last| {
            if !std::mem::replace(&mut last.saved, true) {
                unsaved.push((last.org.clone(), id.clone(), last.at));
            }
            now.since(last.at) < RESOLUTION
        });
        for (org, id, at) in unsaved {
            if let Err(error) = credentials::note_use(service.store(), &org, &id, at).await {
                return tracing::warn!(%error, "a credential's last use was not saved");
            }
        }
    }
}
