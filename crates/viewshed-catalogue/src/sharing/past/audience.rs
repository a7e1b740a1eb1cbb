//! A past audience: those whom the trail describes, and everyone else as they are today.

use foldhash::HashSet;
use itertools::Itertools;
use viewshed_core::{Id, Index, Listed, NameKey, Person, Resource, Target, Timestamp};
use viewshed_kernel::audit::{Changed, Moment, ReadTo};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};

use super::{extend, index_of, named_by, resource_at};
use crate::sharing::{AudienceMember, Explained};

/// Up to this many members of the allowed units are each read from the trail. For more, it is
/// less work to find those who have changed.
const READ_EACH: usize = 2_000;
/// A try fails only if access changes during its own short read.
const TRIES: usize = 100;

pub struct PastAudience {
    moment: Moment,
    resource: Resource,
    /// The people for whom today's index does not answer.
    undone: HashSet<Id>,
    /// Those of them who existed then, as they were.
    earlier: Index,
    read_to: ReadTo,
}

/// With what a reviewer's page or spreadsheet shows.
pub struct PastMember {
    pub id: Id,
    pub name: String,
    pub email: String,
    pub why: Explained,
}

impl PastAudience {
    pub async fn at(caller: &Caller, id: &str, at: Timestamp) -> Result<Self> {
        let (moment, resource) = resource_at(caller, id, at).await?;
        let (people, mut units): (Vec<_>, Vec<_>) =
            named_by(&resource).partition(|target| matches!(target, Target::Person(_)));
        let reach = within_reach(&caller.index(), &resource);
        if reach.is_some() {
            // Whoever a deny could matter to is read anyway, however large its group is.
            let allowed: HashSet<&Target> =
                resource.sharing.allow.iter().map(|it| &it.target).collect();
            units.retain(|unit| allowed.contains(unit));
        }
        let Changed { people: changed, read_to } =
            moment.people_changed(&units, reach.is_none()).await?;
        let named = people.iter().map(|person| person.id().clone());
        let doubted = named.chain(changed).chain(reach.unwrap_or_default()).collect();
        let (undone, earlier) = Default::default();
        let mut audience = Self { moment, resource, undone, earlier, read_to };
        audience.undo(doubted).await?;
        Ok(audience)
    }

    pub fn moment(&self) -> &Moment {
        &self.moment
    }

    /// The resource's name then.
    pub fn name(&self) -> &str {
        &self.resource.name
    }

    /// By name. `q` narrows them by name or email.
    pub async fn page(&mut self, q: Option<&str>, paging: &Paging) -> Result<Page<AudienceMember>> {
        let caller = self.moment.caller().clone();
        for _ in 0..TRIES {
            let version = caller.access_version();
            let Changed { people, read_to } =
                self.moment.people_changed_after(self.read_to).await?;
            self.undo(people).await?;
            self.read_to = read_to;
            let today = caller.index();
            // Otherwise it may hold a change that has not been undone.
            if caller.access_version() == version {
                return self.merge(&today, q, paging);
            }
        }
        Err(Error::Unavailable("access is changing too fast to read its past; try again".into()))
    }

    /// The same page, with the rules behind each member.
    pub async fn explained(
        &mut self,
        q: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<PastMember>> {
        let page = self.page(q, paging).await?;
        let people = page.items.iter().map(|member| member.id.clone()).collect();
        let index = index_of(&self.moment, &self.resource, people).await?;
        let explain = |AudienceMember { id, name, .. }: &AudienceMember| PastMember {
            id: id.clone(),
            name: name.clone(),
            email: index.person(id).map(|person| person.email.clone()).unwrap_or_default(),
            why: Explained::new(&index, id, &self.resource),
        };
        Ok(page.with_items(page.items.iter().map(explain).collect()))
    }

    async fn undo(&mut self, mut people: Vec<Id>) -> Result<()> {
        people.retain(|person| self.undone.insert(person.clone()));
        if people.is_empty() {
            return Ok(());
        }
        let records = self.moment.principals(people.into_iter().map(Target::Person).collect());
        extend(&mut self.earlier, records.await?).await
    }

    fn merge(
        &self,
        today: &Index,
        q: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<AudienceMember>> {
        let window = paging.window::<NameKey>()?;
        let [mut unchanged, mut changed] =
            [today, &self.earlier].map(|index| index.audience(&self.resource));
        self.undone.iter().for_each(|person| unchanged.remove(&Target::Person(person.clone())));
        if let Some(text) = q {
            unchanged.retain_named(text);
            changed.retain_named(text);
        }
        let after = window.after.as_ref();
        let keyed =
            |person: &'_ Person| (person.name_key(), person.id.clone(), person.name.clone());
        let sorted = unchanged.sorted(after).map(keyed).merge(changed.sorted(after).map(keyed));
        let member = |(_, id, name): (NameKey, Id, String)| {
            let index = if self.undone.contains(&id) { &self.earlier } else { today };
            AudienceMember { step: index.explain(&id, &self.resource).step, id, name }
        };
        Ok(window.cut(unchanged.total() + changed.total(), sorted, |row| row.0.clone(), member))
    }
}

/// Today's members of the units that `resource` allows, active or not, if they are few.
fn within_reach(today: &Index, resource: &Resource) -> Option<Vec<Id>> {
    let allowed = || resource.sharing.allow.iter().map(|rule| &rule.target);
    let size: usize = allowed().map(|target| today.size_of(target)).sum();
    (!resource.sharing.org_wide && size <= READ_EACH).then(|| {
        let members = allowed().flat_map(|target| today.members(target).sorted(None).collect_vec());
        members.map(|person| person.id.clone()).collect()
    })
}
