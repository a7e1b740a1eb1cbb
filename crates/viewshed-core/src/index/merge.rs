//! Each type's members, in order, as one list.

use std::cmp::Ordering;

use super::catalogue::Handle;
use super::order::Walk;
use super::{Index, ResourceRef, Sort};
use crate::ResourceType;

/// Fewer members than this are quicker to step over than to leap.
const LEAP_FROM: usize = 2_000;

pub(super) struct Merge<'a, 'set> {
    pub index: &'a Index,
    pub sort: Sort,
    pub walks: Vec<(ResourceType, Walk<'set>)>,
}

impl Merge<'_, '_> {
    /// Passes most of the next `count` members with few comparisons, and returns how many remain.
    ///
    /// Give each walk an equal share of `count`. The share that ends first lies wholly among the
    /// first `count`, because no other walk has more than its own share before that end.
    fn leap(&mut self, mut count: usize) -> usize {
        self.walks.iter_mut().for_each(|(_, walk)| walk.gather());
        let (compare, walks) = (comparer(self.index, self.sort), self.walks.len().max(1));
        loop {
            let ends = self.walks.iter_mut().filter_map(|(kind, walk)| {
                let share = walk.rest().len().min(count / walks);
                let last = *walk.rest()[..share].last()?;
                Some((Handle::new(*kind, last as usize), share, walk))
            });
            let Some((_, share, walk)) = ends.min_by(|a, b| compare(a.0, b.0)) else {
                return count;
            };
            walk.pass(share);
            count -= share;
        }
    }
}

impl<'a> Iterator for Merge<'a, '_> {
    type Item = ResourceRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let compare = comparer(self.index, self.sort);
        let heads = (self.walks.iter_mut())
            .filter_map(|(kind, walk)| Some((Handle::new(*kind, walk.peek()?), walk)));
        let (first, walk) = heads.min_by(|a, b| compare(a.0, b.0))?;
        walk.pass(1);
        Some(self.index.resource_at(first))
    }

    fn nth(&mut self, count: usize) -> Option<Self::Item> {
        let steps = if count < LEAP_FROM { count } else { self.leap(count) };
        for _ in 0..steps {
            self.next()?;
        }
        self.next()
    }
}

fn comparer(index: &Index, sort: Sort) -> impl Fn(Handle, Handle) -> Ordering {
    let catalogue = |handle: Handle| &index.catalogues[handle.kind() as usize];
    move |a, b| catalogue(a).compare(sort, a.slot(), catalogue(b), b.slot())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Change, Id, Resource, Timestamp};

    #[test]
    fn skipping_far_lands_where_stepping_does() {
        // Types of very unequal size, one of them empty, with many ties in age and name.
        let resource = |number: usize| {
            let kind = ResourceType::ALL[(number.trailing_zeros() as usize / 2).min(4)];
            let (id, name) = (Id::new(&format!("r{number}")).unwrap(), (number % 97).to_string());
            let created_at = Timestamp::from_micros((number * 7919 % 1000) as i64);
            Change::Resource(Resource::new(id, kind, name, None, created_at))
        };
        let mut index = Index::default();
        index.apply((0..LEAP_FROM * 3).map(resource));
        let mut set = index.inventory(None);
        set.retain(|resource| !resource.name().ends_with('3'));

        for sort in [Sort::Newest, Sort::Name] {
            let stepped: Vec<_> = set.sorted(sort, None).map(ResourceRef::id).collect();
            let end = stepped.len();
            for skipped in (LEAP_FROM..end).step_by(211).chain([end - 1, end, usize::MAX]) {
                let page = set.sorted(sort, None).skip(skipped).take(20).map(ResourceRef::id);
                assert!(page.eq(stepped.iter().copied().skip(skipped).take(20)), "from {skipped}");
            }
        }
    }
}
