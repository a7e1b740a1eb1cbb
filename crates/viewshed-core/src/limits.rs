//! Limits on the model. Lengths count characters.

pub const ID: usize = 128;
pub const NAME: usize = 256;
pub const EMAIL: usize = 320;
pub const DESCRIPTION: usize = 4_000;
/// Allow rules on one resource, and deny rules likewise.
pub const RULES: usize = 2_000;
pub const GROUPS_PER_PERSON: usize = 10_000;
/// Roles given to one person or one group.
pub const ROLES: usize = 200;
