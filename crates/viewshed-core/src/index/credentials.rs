use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Index;
use crate::{Credential, Grant, Id};

#[derive(Default)]
pub(super) struct Credentials {
    by_digest: HashMap<String, Credential>,
    digests: HashMap<Id, String>,
    /// A person's or an agent's id, and the credential's.
    by_holder: BTreeSet<(Option<Id>, Id)>,
}

fn holder_key(credential: &Credential) -> (Option<Id>, Id) {
    let holder = match &credential.grant {
        Grant::Agent { agent } => Some(agent),
        grant => grant.person(),
    };
    (holder.cloned(), credential.id.clone())
}

impl Credentials {
    pub fn put(&mut self, credential: Credential) {
        self.delete(&credential.id);
        self.by_holder.insert(holder_key(&credential));
        self.digests.insert(credential.id.clone(), credential.digest.clone());
        self.by_digest.insert(credential.digest.clone(), credential);
    }

    pub fn delete(&mut self, id: &str) {
        if let Some(old) = self.digests.remove(id).and_then(|digest| self.by_digest.remove(&digest))
        {
            self.by_holder.remove(&holder_key(&old));
        }
    }
}

impl Index {
    /// The credential whose secret has this digest, expired or not.
    pub fn credential_by_digest(&self, digest: &str) -> Option<&Credential> {
        self.credentials.by_digest.get(digest)
    }

    pub fn credential(&self, id: &str) -> Option<&Credential> {
        self.credential_by_digest(self.credentials.digests.get(id)?)
    }

    pub fn credentials(&self) -> impl Iterator<Item = &Credential> {
        self.credentials.by_digest.values()
    }

    /// A person's tokens, sessions and sign-in links.
    pub fn credentials_of_person(
        &self,
        person: &Id,
    ) -> impl Iterator<Item = &Credential> + use<'_> {
        self.held_by(Some(person.clone())).filter(|credential| credential.grant.person().is_some())
    }

    pub fn credentials_of_agent(&self, agent: &Id) -> impl Iterator<Item = &Credential> + use<'_> {
        self.held_by(Some(agent.clone())).filter(|credential| credential.grant.person().is_none())
    }

    pub fn service_keys(&self) -> impl Iterator<Item = &Credential> {
        self.held_by(None)
    }

    fn held_by(&self, holder: Option<Id>) -> impl Iterator<Item = &Credential> {
        let from_here = self.credentials.by_holder.range((holder.clone(), Id::fixed(""))..);
        from_here.take_while(move |key| key.0 == holder).filter_map(|key| self.credential(&key.1))
    }
}
