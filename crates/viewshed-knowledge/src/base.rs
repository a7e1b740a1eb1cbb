//! From the address of a base to the key that its rows are filed under, by way of the access check.

use std::marker::PhantomData;

use viewshed_core::{Id, ResourceType};
use viewshed_kernel::access::{Action, Read, SharedWriter, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::Job;
use viewshed_kernel::{Caller, Error, Operator, Result};

use crate::documents::former::Reviewed;

/// The only address of a person's own memory.
pub const MEMORY: &str = "me";

/// No id holds a slash, so no knowledge base can be taken for someone's memory.
const MEMORY_PREFIX: &str = "memory/";

/// Proof of access `A` to a base.
pub(super) struct Base<A>(String, PhantomData<A>);

/// A base that may be changed for as long as its writer keeps access still.
pub(super) struct LockedBase<'w> {
    pub writer: &'w SharedWriter,
    pub base: Base<Write>,
}

impl<A: Action> Base<A> {
    pub fn check(caller: &Caller, address: &str) -> Result<Self> {
        if address == MEMORY {
            return Ok(Self(memory_key(caller.person()), PhantomData));
        }
        let proof = caller.authorize_a::<A>(ResourceType::KnowledgeBase, address)?;
        Ok(Self(proof.id().to_string(), PhantomData))
    }

    pub fn key(&self) -> &str {
        &self.0
    }
}

impl Base<Write> {
    /// A command has every right, except in anyone's memory.
    pub fn for_command(operator: &Operator, id: &str) -> Result<Self> {
        let kind = operator.index().resource(id).map(|resource| resource.kind());
        let exists = kind == Some(ResourceType::KnowledgeBase) && id != MEMORY;
        exists.then(|| Self(id.into(), PhantomData)).ok_or(Error::NotFound)
    }

    /// For work that the base itself has ordered, such as the sync of its source.
    pub fn for_job(_job: &Job, key: &str) -> Self {
        Self(key.into(), PhantomData)
    }

    /// For a recall, which someone may order who cannot read the base.
    pub fn for_recall(base: &Reviewed) -> Self {
        Self(base.id().to_string(), PhantomData)
    }

    /// What the audit trail files events under. Memory is nobody else's business.
    pub fn resource(&self) -> Option<Id> {
        Id::new(&self.0).ok()
    }
}

impl<'w> LockedBase<'w> {
    pub fn check(writer: &'w SharedWriter, address: &str) -> Result<Self> {
        Ok(Self { writer, base: Base::check(writer.caller()?, address)? })
    }

    /// Audits a change by its subject's id alone: names and text are the base's content.
    pub fn audit(&self, action: &'static str, subject: &Id) {
        if let Some(resource) = self.base.resource() {
            self.writer.audit(
                viewshed_kernel::audit::Event::new(action).resource(&resource).subject(subject),
            );
        }
    }
}

/// Begins a short transaction in which the caller's organisation's knowledge may change.
pub(super) async fn write_as(caller: &Caller) -> Result<SharedWriter> {
    caller.write_shared(&[crate::hold(caller.org())]).await
}

/// Like [`write_as`], for a command or a job.
pub(super) async fn write_for(operator: &Operator) -> Result<SharedWriter> {
    operator.write_shared(&[crate::hold(operator.org())]).await
}

pub(super) fn memory_key(person: &Id) -> String {
    format!("{MEMORY_PREFIX}{person}")
}

pub(super) fn address_of(key: &str) -> &str {
    if key.starts_with(MEMORY_PREFIX) { MEMORY } else { key }
}

pub(super) fn may_read(caller: &Caller, key: &str) -> bool {
    Base::<Read>::check(caller, address_of(key)).is_ok_and(|base| base.key() == key)
}

/// Whether the caller can read a resource, of any type, that a statement was made from.
pub(super) fn may_read_source(caller: &Caller, id: &str) -> bool {
    caller.authorize::<Read>(id).is_ok()
}
