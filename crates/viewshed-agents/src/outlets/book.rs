//! An organisation's outlets, as everything that sends text out consults them.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use viewshed_core::{Flow, Id, Index, Origin, Outlet, flow};
use viewshed_kernel::access::{AccessVersion, Kept};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Operator, Result, Service};
use viewshed_store::Db;
use viewshed_store::agents::outlets::{self, Outlets, Target};
use viewshed_store::knowledge::former;

use crate::Agents;
use crate::runs::authority::{owner, sees};

pub(crate) type Books = Kept<Book>;

pub(crate) struct Book {
    bases: BTreeMap<Id, Outlets>,
    /// Documents and statements that go nowhere, though a search may have found them a moment ago.
    pub recalled: HashSet<Id>,
}

impl Book {
    /// Costs no query while access stands still. `db` must not have changed any outlet itself.
    pub async fn of(operator: &Operator, db: &Db) -> Result<Arc<Self>> {
        Self::at(operator.access_version(), operator.service(), db, operator.org()).await
    }

    pub async fn for_caller(caller: &Caller) -> Result<Arc<Self>> {
        Self::at(caller.access_version(), caller.service(), caller.db(), caller.org()).await
    }

    async fn at(now: AccessVersion, service: &Service, db: &Db, org: &Id) -> Result<Arc<Self>> {
        let read = async {
            let recalled = former::recalled(db, org).await?.into_iter().collect();
            outlets::all(db, org).await.map(|bases| Self { bases, recalled })
        };
        service.subject::<Agents>().outlets.at(now, (db, org), read).await
    }

    /// How `base` stands to `to`. An entry for a resource counts while the base's owner sees it.
    pub fn origin(&self, index: &Index, base: &Id, to: &Target) -> Origin {
        let outlets = self.bases.get(base);
        let counts = || match to {
            Target::Model(_) => true,
            Target::Resource(id) => owner(index, base).is_some_and(|it| sees(index, &it.id, id)),
        };
        Origin::Base {
            names_outlet: outlets.is_some_and(|outlets| outlets.to.contains(to)) && counts(),
            only: outlets.is_some_and(|outlets| outlets.only),
        }
    }

    /// The bases whose text may not go to that server or, with `None`, to a person's client.
    pub fn closed_to(&self, index: &Index, to: Option<&Target>) -> Arc<HashSet<Id>> {
        let answer = |base, only| match to {
            Some(server) => flow([self.origin(index, base, server)], Outlet::Server),
            None => flow([Origin::Base { names_outlet: false, only }], Outlet::Client),
        };
        let closed = self.bases.iter().filter(|(base, it)| answer(*base, it.only) == Flow::Refused);
        Arc::new(closed.map(|(base, _)| base.clone()).collect())
    }
}
