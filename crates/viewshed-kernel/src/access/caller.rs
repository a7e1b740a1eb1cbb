use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::MappedRwLockReadGuard;
use viewshed_core::{Capabilities, Capability, Grant, Id, Index, Person, Refusal, Timestamp};
use viewshed_store::{Db, organisations};

use super::{AccessVersion, Once, claims};
use crate::inside::*;
use crate::node::Org;
use crate::{Error, Result, Service};

/// Acts on a whole organisation as no person: a command, a service key or the server itself.
/// It has passed the barrier, so its index is current.
#[derive(Clone)]
pub struct Operator {
    pub(super) service: Service,
    pub(crate) org: Arc<Org>,
    pub(super) credential: Option<Id>,
}

/// An active person whose groups are known, through some credential. It has passed the barrier.
#[derive(Clone)]
pub struct Caller {
    pub(crate) through: Operator,
    pub(super) person: Id,
    pub(super) once: Option<Once>,
    pub(super) closed: Option<Arc<HashSet<Id>>>,
}

impl Operator {
    /// Passes the barrier again, and fails if the credential has ended since.
    pub async fn refresh(&self) -> Result<()> {
        self.service.current(&self.org.id).await?.ok_or(Error::Unauthenticated)?;
        self.check_credential()
    }

    pub fn service(&self) -> &Service {
        &self.service
    }

    pub fn org(&self) -> &Id {
        &self.org.id
    }

    pub fn org_slug(&self) -> &str {
        &self.org.slug
    }

    pub(super) fn check_credential(&self) -> Result<()> {
        let Some(id) = &self.credential else { return Ok(()) };
        let index = self.index();
        let live = index.credential(id).filter(|it| !it.is_expired(Timestamp::now()));
        live.map(drop).ok_or(Error::Unauthenticated)
    }
}

#[easy_ext::ext(OperatorInside)]
pub impl Operator {
    /// For a command: whoever can open the store has every right in it.
    async fn command(service: &Service, slug: &str) -> Result<Operator> {
        let Some(org) = organisations::by_slug(service.db(), slug).await? else {
            let all = organisations::all(service.db()).await?;
            let known: Vec<_> = all.iter().take(10).map(|org| org.slug.as_str()).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            let detail = format!("there is no organisation {slug:?}; this store has: {known}");
            return Err(Refusal::unprocessable("unknown_organisation", detail).into());
        };
        Self::of(service, &org.id).await
    }

    /// For the server's own work.
    async fn of(service: &Service, org: &Id) -> Result<Operator> {
        let org = service.current(org).await?.ok_or(Error::Unauthenticated)?;
        Ok(Self { service: service.clone(), org, credential: None })
    }

    /// Goes on with just one person's access. The audit trail names them and this credential.
    fn acting_as(self, person: &str) -> Result<Caller> {
        let person = self.admits(person).ok_or(Error::Unauthenticated)?;
        Ok(Caller { person, through: self, once: None, closed: None })
    }

    /// The id of `person`, if anything may be done as them now. Every door and delivery asks this.
    fn admits(&self, person: &str) -> Option<Id> {
        let index = self.index();
        // A sign-in link is the way back when single sign-on breaks.
        let is_signing_in = || {
            let credential = self.credential().and_then(|id| index.credential(id));
            credential.is_some_and(|it| matches!(it.grant, Grant::SignInLink { .. }))
        };
        let person = index.person(person).filter(|person| person.is_active())?;
        (!claims::are_stale(person) || is_signing_in()).then(|| person.id.clone())
    }

    fn credential(&self) -> Option<&Id> {
        self.credential.as_ref()
    }

    fn index(&self) -> MappedRwLockReadGuard<'_, Index> {
        self.org.index()
    }

    fn db(&self) -> &Db {
        self.service.db()
    }

    fn access_version(&self) -> AccessVersion {
        AccessVersion::of(self.org.head())
    }
}

impl Caller {
    pub fn person(&self) -> &Id {
        &self.person
    }

    pub fn org(&self) -> &Id {
        self.through.org()
    }

    pub fn org_slug(&self) -> &str {
        self.through.org_slug()
    }

    pub fn service(&self) -> &Service {
        self.through.service()
    }

    pub fn capabilities(&self) -> Capabilities {
        self.index().capabilities(&self.person)
    }

    /// Goes on as if `closed` were hidden too, in every proof and search. It is for reading on
    /// behalf of somewhere that their text may not go.
    #[must_use]
    pub fn without(mut self, closed: Arc<HashSet<Id>>) -> Self {
        if !closed.is_empty() {
            self.closed = Some(match self.closed.take() {
                Some(earlier) => Arc::new(&*earlier | &*closed),
                None => closed,
            });
        }
        self
    }

    /// Refuses `action` with `capability_required` unless the person holds `capability`.
    pub fn require(&self, capability: Capability, action: &str) -> Result<()> {
        Ok(self.capabilities().require(capability, action)?)
    }

    /// Passes the barrier again, and fails if the person or the credential has ended since. For
    /// streams and other work that outlives a request's first moment.
    pub async fn refresh(&self) -> Result<()> {
        self.through.refresh().await?;
        self.check_admitted()
    }

    pub(super) fn check_admitted(&self) -> Result<()> {
        self.through.admits(&self.person).map(drop).ok_or(Error::Unauthenticated)
    }
}

#[easy_ext::ext(CallerInside)]
pub impl Caller {
    fn credential(&self) -> Option<&Id> {
        self.through.credential()
    }

    /// Whether the credential is the person's own token or session.
    fn is_in_person(&self) -> bool {
        let index = self.index();
        let credential = self.credential().and_then(|id| index.credential(id));
        credential
            .is_some_and(|own| matches!(own.grant, Grant::Token { .. } | Grant::Session { .. }))
    }

    /// Whether [`Caller::without`] took `resource` away.
    fn is_without(&self, resource: &str) -> bool {
        self.closed.as_ref().is_some_and(|closed| closed.contains(resource))
    }

    fn record(&self) -> Result<Person> {
        self.index().person(&self.person).cloned().ok_or(Error::Unauthenticated)
    }

    fn index(&self) -> MappedRwLockReadGuard<'_, Index> {
        self.through.index()
    }

    fn db(&self) -> &Db {
        self.through.db()
    }

    fn access_version(&self) -> AccessVersion {
        self.through.access_version()
    }
}
