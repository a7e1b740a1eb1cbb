//! People, groups, departments and roles. Anyone may search names; changing them needs
//! `directory.manage`, and the draft sees to it that nobody hands out what they lack.

pub mod me;
pub mod people;
pub mod roles;
pub mod units;

use viewshed_core::{Capability, Target};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Named, Result};

fn require_manager(caller: &Caller) -> Result<()> {
    caller.require(Capability::DirectoryManage, "changing the directory")
}

/// Whether the caller gets more than names: whoever keeps the directory or reviews access does.
pub fn sees_details(caller: &Caller) -> bool {
    let holds = caller.capabilities();
    [Capability::DirectoryManage, Capability::VisibilityManage, Capability::AuditRead]
        .into_iter()
        .any(|capability| holds.has(capability))
}

/// The name of a person, group or department, also after its deletion. Names are no secret.
pub fn named(caller: &Caller, target: &Target) -> Option<Named> {
    caller.index().name_of(target).map(|name| Named::new(target.id(), name))
}
