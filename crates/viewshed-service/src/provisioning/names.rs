//! Outside sources know groups and departments by name alone.

use itertools::Itertools;
use viewshed_core::{Id, Listed, NameKey, PrincipalSet};

/// The form in which two spellings are the same name: case and spacing differ, accents do not.
pub(super) fn key(name: &str) -> String {
    name.split_whitespace().join(" ").to_lowercase()
}

/// The members of `set` whose name is `name` apart from case and accents, by binary search.
pub(super) fn alike<'a, T: Listed>(
    set: &PrincipalSet<'a, T>,
    name: &str,
    id_of: impl Fn(&T) -> &Id,
) -> Vec<&'a T> {
    let start = Id::new("-").ok().map(|lowest| NameKey::new(name, &lowest));
    let has_name = |found: &&T| found.name_key() == NameKey::new(name, id_of(found));
    set.sorted(start.as_ref()).take_while(has_name).collect()
}
