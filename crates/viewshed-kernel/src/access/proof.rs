use std::marker::PhantomData;
use std::ops::Deref;

use viewshed_core::{Access, Id, Refusal, Resource, ResourceType};

use super::{Caller, Writer};
use crate::inside::*;
use crate::{Error, Result};

/// Open it and load its content.
pub enum Read {}
/// Edit and delete it.
pub enum Write {}
/// Read and change its sharing.
pub enum Share {}
/// Ask who can see it, and why: share access, or `audit.read`.
pub enum Review {}

mod sealed {
    pub trait Sealed {}
}

/// A kind of access that a use case can demand.
pub trait Action: sealed::Sealed + Send + Sync + 'static {
    #[doc(hidden)]
    const VERB: &str;

    #[doc(hidden)]
    fn is_granted(access: Access) -> bool;
}

macro_rules! action {
    ($action:ident, $field:ident, $verb:literal) => {
        impl sealed::Sealed for $action {}

        impl Action for $action {
            const VERB: &str = $verb;

            fn is_granted(access: Access) -> bool {
                access.$field
            }
        }
    };
}

action!(Read, read, "open");
action!(Write, write, "edit");
action!(Share, share, "manage the sharing of");
action!(Review, review, "review the sharing of");

/// Proof that a caller has access `A` to one resource.
pub struct Authorized<A> {
    caller: Caller,
    id: Id,
    kind: ResourceType,
    access: Access,
    action: PhantomData<A>,
}

/// A proof made under the organisation's lock. It cannot outlive the transaction.
pub struct Locked<'w, A> {
    pub writer: &'w Writer,
    proof: Authorized<A>,
}

impl Caller {
    /// The one guard. What the caller cannot see is not found; only what they can see is forbidden.
    pub fn authorize<A: Action>(&self, id: &str) -> Result<Authorized<A>> {
        self.authorize_if(id, |_| true)
    }

    /// Like [`Caller::authorize`], where a resource of another type is not found.
    pub fn authorize_a<A: Action>(&self, kind: ResourceType, id: &str) -> Result<Authorized<A>> {
        self.authorize_if(id, |found| found == kind)
    }

    fn authorize_if<A: Action>(
        &self,
        id: &str,
        fits: impl Fn(ResourceType) -> bool,
    ) -> Result<Authorized<A>> {
        let index = self.index();
        let resource = index.resource(id).filter(|it| fits(it.kind()) && !self.is_without(id));
        let resource = resource.ok_or(Error::NotFound)?;
        let access = index.access_for(self.person())(resource);
        if A::is_granted(access) {
            let (id, kind) = (resource.id().clone(), resource.kind());
            Ok(Authorized { caller: self.clone(), id, kind, access, action: PhantomData })
        } else if access.read {
            Err(Refusal::forbidden(format!("you may not {} this resource", A::VERB)).into())
        } else {
            Err(Error::NotFound)
        }
    }
}

impl Writer {
    pub fn authorize<A: Action>(&self, id: &str) -> Result<Locked<'_, A>> {
        Ok(Locked { writer: self, proof: self.caller()?.authorize(id)? })
    }

    pub fn authorize_a<A: Action>(&self, kind: ResourceType, id: &str) -> Result<Locked<'_, A>> {
        Ok(Locked { writer: self, proof: self.caller()?.authorize_a(kind, id)? })
    }

    /// Drafts a new resource for the caller, who as its owner may write to it.
    pub fn create(&self, resource: Resource) -> Result<Locked<'_, Write>> {
        let (caller, id, kind) = (self.caller()?.clone(), resource.id.clone(), resource.kind);
        caller.require(viewshed_core::Capability::Create(kind), "creating this")?;
        let owned = Resource { owner: Some(caller.person().clone()), ..resource };
        self.edit(|draft| draft.put_resource(owned))?;
        let access = Access { read: true, write: true, share: true, review: true };
        Ok(Locked {
            writer: self,
            proof: Authorized { caller, id, kind, access, action: PhantomData },
        })
    }
}

impl<A> Authorized<A> {
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn org(&self) -> &Id {
        self.caller.org()
    }

    pub fn id(&self) -> &Id {
        &self.id
    }

    pub fn kind(&self) -> ResourceType {
        self.kind
    }

    /// All that the caller could do with it when the proof was made.
    pub fn access(&self) -> Access {
        self.access
    }

    fn implied<B>(&self) -> Authorized<B> {
        let Self { caller, id, kind, access, .. } = self;
        Authorized {
            caller: caller.clone(),
            id: id.clone(),
            kind: *kind,
            access: *access,
            action: PhantomData,
        }
    }
}

#[easy_ext::ext(AuthorizedInside)]
pub impl<A> Authorized<A> {
    /// The stored record, rules and description included: the use case decides what to show.
    fn record(&self) -> Result<Resource> {
        self.caller
            .index()
            .resource(&self.id)
            .map(|resource| resource.to_record())
            .ok_or(Error::NotFound)
    }
}

impl Authorized<Write> {
    pub fn to_read(&self) -> Authorized<Read> {
        self.implied()
    }
}

impl<A> Deref for Locked<'_, A> {
    type Target = Authorized<A>;

    fn deref(&self) -> &Authorized<A> {
        &self.proof
    }
}
