//! Who gave up each email address.

use std::collections::BTreeSet;

use crate::{AddressHash, Id, Person};

#[derive(Default)]
pub(crate) struct FormerAddresses(BTreeSet<(AddressHash, Id)>);

impl FormerAddresses {
    pub fn add(&mut self, person: &Person) {
        self.0.extend(person.former_addresses().iter().map(|&hash| (hash, person.id.clone())));
    }

    pub fn forget(&mut self, person: &Person) {
        for &hash in person.former_addresses() {
            self.0.remove(&(hash, person.id.clone()));
        }
    }

    /// One, unless another organisation's export was imported.
    pub fn keys(&self) -> impl Iterator<Item = u128> {
        let first_from = |key| Some(self.from(AddressHash { key, hash: 0 }).next()?.0.key);
        std::iter::successors(first_from(0), move |key| first_from(key.checked_add(1)?))
    }

    pub fn holders(&self, email: &str) -> impl Iterator<Item = &(AddressHash, Id)> {
        let hashes = self.keys().map(move |key| AddressHash::new(key, email));
        hashes.flat_map(|hash| self.from(hash).take_while(move |entry| entry.0 == hash))
    }

    fn from(&self, hash: AddressHash) -> impl Iterator<Item = &(AddressHash, Id)> {
        self.0.range((hash, Id::fixed(""))..)
    }
}
