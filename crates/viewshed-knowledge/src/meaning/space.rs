//! Which stored vectors a model's own may be compared with. Each model has a space to itself, so
//! nodes with different settings leave each other's work alone.

use std::time::Duration;

use viewshed_core::{Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service, clock};
use viewshed_search::{Frame, cosine};
use viewshed_store::knowledge::spaces;
use viewshed_store::knowledge::vectors::Vectors;

/// Texts that have nothing to do with each other. Changing one has every store embedded afresh.
pub(super) const PROBES: [&str; 6] = [
    "How long should a loaf of rye bread cool before it is cut?",
    "The ferry to the island does not sail when the wind is strong.",
    "Which planet has the most moons?",
    "Invoices are paid thirty days after the goods arrive.",
    "A violin has four strings, tuned a fifth apart.",
    "The goalkeeper hurt her wrist in the second half.",
];
/// The least cosine between one model's vectors of one text, on any processor.
const SAME_MODEL: f32 = 0.995;
const TOUCH_EVERY: Duration = Duration::from_hours(1);
const UNUSED_KEPT_FOR: Duration = Duration::from_hours(7 * 24);

pub(crate) struct Space {
    pub id: Id,
    /// From the stored probes, so that it is the same on every node.
    pub frame: Frame,
    first_probe: Vec<f32>,
}

fn is_same(one: &[f32], other: &[f32]) -> bool {
    cosine(one, other) >= SAME_MODEL
}

/// The kind that a space's jobs are stored under.
pub(super) fn queue_of(space: &Id) -> String {
    format!("embedding/{space}")
}

impl Space {
    /// The space of the model that has this name and gave these vectors for the [`PROBES`].
    pub(super) async fn of(service: &Service, model: &str, own: &[Vec<f32>]) -> Result<Self> {
        loop {
            let known = spaces::of_model(service.db(), model).await?;
            let variant = known.last().map_or(0, |last| last.variant + 1);
            for space in known {
                let mut probes = space.probes(own[0].len());
                if probes.len() == own.len() && probes.iter().zip(own).all(|(a, b)| is_same(a, b)) {
                    let frame = Frame::new(&probes);
                    return Ok(Self { id: space.id, frame, first_probe: probes.swap_remove(0) });
                }
            }
            spaces::add(service.store(), model, spaces::Space::new(variant, own)).await?;
        }
    }

    pub(super) fn begins_with(&self, first_probe: &[f32]) -> bool {
        is_same(&self.first_probe, first_probe)
    }

    pub fn stored<'a>(&'a self, org: &'a Id) -> Vectors<'a> {
        Vectors { org, space: &self.id }
    }

    /// Keeps this space in use, and deletes those that are not. It ends if this one has gone.
    pub(super) async fn keep(&self, service: &Service) {
        loop {
            match self.sweep(service).await {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => tracing::warn!(%error, "unused vectors will be deleted later"),
            }
            clock::sleep(TOUCH_EVERY).await;
        }
    }

    async fn sweep(&self, service: &Service) -> Result<bool> {
        let store = service.store();
        if !spaces::touch(store, &self.id).await? {
            return Ok(false);
        }
        for unused in spaces::retire(store, Timestamp::now() - UNUSED_KEPT_FOR).await? {
            spaces::delete(store, &unused, &queue_of(&unused)).await?;
        }
        Ok(true)
    }
}
