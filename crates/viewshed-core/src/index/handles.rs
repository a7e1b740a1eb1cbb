//! From a resource's id to its handle.
//!
//! A check's time goes on waiting for memory. A general hash table reads a control byte and then a
//! bucket; this one keeps the hash beside the handle, which saves one wait in three and lets it grow
//! without reading any id.

use std::hash::BuildHasher;

use super::catalogue::Handle;

/// Linear probing, over a power of two places of which at least a quarter are free.
pub(super) struct Handles {
    places: Vec<Option<Place>>,
    taken: usize,
    hasher: foldhash::quality::RandomState,
}

#[derive(Clone, Copy)]
struct Place {
    hash: u32,
    handle: Handle,
}

impl Default for Handles {
    fn default() -> Self {
        Self { places: vec![None; 8], taken: 0, hasher: Default::default() }
    }
}

impl Handles {
    /// Starts the read from memory, which goes on while the caller does other work. The closure
    /// gives the handle under `id`. Ids can share a hash, so `has_id` has the last word.
    #[inline]
    pub fn seek(
        &self,
        id: &str,
        has_id: impl Fn(Handle) -> bool,
    ) -> impl FnOnce() -> Option<Handle> {
        let hash = self.hash(id);
        let mut at = self.wrap(hash as usize);
        // Keeps the compiler from putting the read off until it is needed.
        let first = std::hint::black_box(self.places[at]);
        move || {
            let mut place = first?;
            while place.hash != hash || !has_id(place.handle) {
                at = self.wrap(at + 1);
                place = self.places[at]?;
            }
            Some(place.handle)
        }
    }

    /// `id` must not be there yet.
    pub fn insert(&mut self, id: &str, handle: Handle) {
        self.taken += 1;
        if self.taken * 4 > self.places.len() * 3 {
            let doubled = vec![None; self.places.len() * 2];
            let old = std::mem::replace(&mut self.places, doubled);
            old.into_iter().flatten().for_each(|place| self.put(place));
        }
        self.put(Place { hash: self.hash(id), handle });
    }

    pub fn remove(&mut self, id: &str, handle: Handle) {
        let found = self.run_from(self.hash(id) as usize).find(|(_, it)| it.handle == handle);
        let Some((mut at, _)) = found else { return };
        self.places[at] = None;
        self.taken -= 1;
        // A search stops at a gap, so whatever follows the new one is placed afresh.
        for _ in 0..self.run_from(at + 1).count() {
            at = self.wrap(at + 1);
            if let Some(place) = self.places[at].take() {
                self.put(place);
            }
        }
    }

    fn put(&mut self, place: Place) {
        let home = place.hash as usize;
        let free = self.wrap(home.wrapping_add(self.run_from(home).count()));
        self.places[free] = Some(place);
    }

    /// The taken places from `start` up to the next free one, with their positions.
    fn run_from(&self, start: usize) -> impl Iterator<Item = (usize, Place)> {
        (self.wrap(start)..).map(|at| self.wrap(at)).map_while(|at| Some((at, self.places[at]?)))
    }

    #[inline]
    fn wrap(&self, position: usize) -> usize {
        position & (self.places.len() - 1)
    }

    #[inline]
    fn hash(&self, id: &str) -> u32 {
        self.hasher.hash_one(id) as u32
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::{Handle, Handles};
    use crate::ResourceType;

    #[test]
    fn it_finds_exactly_what_was_inserted_and_not_removed() {
        let rng = &mut StdRng::seed_from_u64(1);
        for size in [3, 9, 20, 90].repeat(10) {
            let (mut handles, mut present) = (Handles::default(), vec![false; size]);
            let record = |n: usize| (n.to_string(), Handle::new(ResourceType::Agent, n));
            for _ in 0..300 {
                let changed = rng.random_range(..size);
                let (id, handle) = record(changed);
                if present[changed] {
                    handles.remove(&id, handle);
                } else {
                    handles.insert(&id, handle);
                }
                present[changed] ^= true;
                for (n, &present) in present.iter().enumerate() {
                    let (id, handle) = record(n);
                    assert_eq!(handles.seek(&id, |found| found == handle)().is_some(), present);
                }
            }
        }
    }
}
