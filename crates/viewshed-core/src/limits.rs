//! Limits on the model, and on how much of it is read at once. Lengths count characters.

pub const ID: usize = 128;
pub const NAME: usize = 256;
pub const EMAIL: usize = 320;
pub const DESCRIPTION: usize = 4_000;
/// Allow rules on one resource, and deny rules likewise.
pub const RULES: usize = 2_000;
pub const STANDING_DENIES: usize = 200;
pub const GROUPS_PER_PERSON: usize = 10_000;
/// Roles given to one person or one group.
pub const ROLES: usize = 200;

/// How many rows of these sizes it takes to reach `bytes`: all, if they never do, and at least one.
pub fn rows_within(bytes: usize, sizes: impl IntoIterator<Item = usize>) -> usize {
    let before_each =
        sizes.into_iter().scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size)));
    before_each.take_while(|&before| before < bytes).count().max(1)
}
