//! What one person could see then.

use foldhash::HashSet;
use itertools::Itertools;
use viewshed_core::{Change, Id, Index, Target, Timestamp};
use viewshed_kernel::audit::{Moment, RECORDS_AT_A_TIME};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};

use super::{extend, named_by};
use crate::sharing::{Explained, InventoryFilter, SharingState};

pub struct PastInventory {
    moment: Moment,
    person: Id,
    filter: InventoryFilter,
    /// What the person could see, and those of `loaded` that existed.
    index: Index,
    loaded: HashSet<Target>,
}

impl PastInventory {
    pub async fn at(caller: &Caller, filter: InventoryFilter, at: Timestamp) -> Result<Self> {
        let Some(person) = filter.visible_to.clone() else {
            return Err(Error::invalid("at needs visible_to: name the person to ask about"));
        };
        let moment = Moment::at(caller, at).await?;
        let (index, loaded) = Default::default();
        let mut inventory = Self { moment, person, filter, index, loaded };
        let people = [Some(inventory.person.clone()), inventory.filter.denied_to.clone()];
        inventory.load(people.into_iter().flatten().map(Target::Person).collect()).await?;
        inventory.load_resources().await?;
        let standing = inventory.moment.standing_denies().await?;
        inventory.load(standing.iter().flat_map(|it| it.units().cloned()).collect()).await?;
        inventory.index.apply(standing.into_iter().map(Change::StandingDeny));
        if inventory.filter.ownerless.or(inventory.filter.owner_inactive).is_some() {
            let all = inventory.index.inventory(None);
            let owners = all.unordered().filter_map(|it| it.to_record().owner).map(Target::Person);
            let owners = owners.collect();
            inventory.load(owners).await?;
        }
        Ok(inventory)
    }

    pub fn moment(&self) -> &Moment {
        &self.moment
    }

    /// Each state, and the rules behind it.
    pub async fn page(&mut self, paging: &Paging) -> Result<Page<(SharingState, Explained)>> {
        let page = self.filter.page(&self.index, paging, |resource| resource.to_record())?;
        self.load(page.items.iter().flat_map(named_by).collect()).await?;
        let views = page.items.iter().map(|resource| {
            let why = Explained::new(&self.index, &self.person, resource);
            let state = SharingState::new(&self.index, resource.clone());
            (SharingState { step: Some(why.step), ..state }, why)
        });
        Ok(page.with_items(views.collect()))
    }

    async fn load(&mut self, mut targets: Vec<Target>) -> Result<()> {
        targets.retain(|target| self.loaded.insert(target.clone()));
        let records = self.moment.principals(targets).await?;
        extend(&mut self.index, records).await
    }

    /// What they could see is either granted to them still, or has been edited since.
    async fn load_resources(&mut self) -> Result<()> {
        let Some(person) = self.index.person(&self.person).filter(|it| it.is_active()) else {
            return Ok(());
        };
        let own = Target::Person(person.id.clone());
        let targets = person.units().chain(person.former.clone()).chain([own]).collect_vec();
        // In this order, so that an edit which comes between the two is among the second.
        let mut ids = self.moment.caller().index().granted_to(&targets, self.filter.kind);
        ids.extend(self.moment.resources_edited_since().await?);
        ids.sort_unstable();
        ids.dedup();
        let mut visible = Vec::new();
        for ids in ids.chunks(RECORDS_AT_A_TIME) {
            let mut found = self.moment.resources(ids).await?;
            found.retain(|resource| self.index.explain(&self.person, resource).step.is_visible());
            visible.extend(found.into_iter().map(Change::Resource));
            tokio::task::yield_now().await;
        }
        extend(&mut self.index, visible).await
    }
}
