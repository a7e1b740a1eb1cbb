//! Outside sources know people by email, and groups and departments by name.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;
use viewshed_core::{Id, Index, Listed, NameKey, Person, PrincipalSet};

/// The form in which two spellings are one name: case and spacing may differ, but not accents.
pub(super) fn key(name: &str) -> String {
    name.split_whitespace().join(" ").to_lowercase().nfc().collect()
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

/// Whether this is a first admin whose email the directory's own record of them has too.
pub(super) fn is_stood_for(index: &Index, person: &Person) -> bool {
    person.first_admin && index.person_by_email(&person.email).is_some_and(|p| p.id != person.id)
}
