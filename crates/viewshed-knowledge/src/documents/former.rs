//! Documents as reviewers know them, past ones and those of a deleted base included.

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, Refusal, ResourceType, Timestamp};
use viewshed_kernel::access::{Read, Review};
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};
use viewshed_store::Db;
use viewshed_store::knowledge::documents::Document as Row;
pub use viewshed_store::knowledge::former::Fate;
use viewshed_store::knowledge::former::{self as stored, Among, Trace, Traces};

use crate::base::LockedBase;

#[derive(Debug, Serialize, ToSchema)]
pub struct TracedDocument {
    pub id: Id,
    /// Null unless the caller can read the base.
    pub name: Option<String>,
    /// `current`, `replaced`, `deleted` or `recalled`. A replacement has the same id.
    #[schema(value_type = String)]
    pub state: Fate,
    pub changed_at: Timestamp,
    /// It is current, and has taken another file's place. Only [`find`] tells.
    #[serde(skip)]
    pub is_replacement: bool,
}

/// Proof that a caller may review a base, which they need not be able to read.
pub struct Reviewed {
    org: Id,
    id: Id,
    can_read: bool,
    /// They review every base, and so also one that has been deleted.
    reviews_all: bool,
    pub(super) exists: bool,
}

impl Reviewed {
    fn check(caller: &Caller, base: &str) -> Result<Self> {
        let holds = caller.capabilities();
        let reviews_all =
            holds.has(Capability::AuditRead) || holds.has(Capability::VisibilityManage);
        let proof = match caller.authorize_a::<Review>(ResourceType::KnowledgeBase, base) {
            Err(Error::NotFound) if reviews_all => None,
            proof => Some(proof?),
        };
        Ok(Self {
            org: caller.org().clone(),
            id: id_or_missing(base)?,
            can_read: proof.as_ref().is_some_and(|proof| proof.access().read),
            reviews_all,
            exists: proof.is_some(),
        })
    }

    /// For a holder of `capability` alone.
    pub fn with(caller: &Caller, base: &str, capability: Capability) -> Result<Self> {
        let kind = ResourceType::KnowledgeBase;
        if !caller.capabilities().has(capability) {
            if caller.authorize_a::<Review>(kind, base).is_err() {
                caller.authorize_a::<Read>(kind, base)?;
            }
            return Err(Refusal::needs(capability, "tracing or recalling a document").into());
        }
        Self::check(caller, base)
    }

    pub fn org(&self) -> &Id {
        &self.org
    }

    pub fn id(&self) -> &Id {
        &self.id
    }

    pub(super) fn traces(&self, among: Among) -> Traces<'_> {
        Traces { org: &self.org, base: &self.id, among }
    }

    fn view(&self, trace: Trace) -> TracedDocument {
        TracedDocument {
            id: trace.id,
            name: trace.name.filter(|_| self.can_read),
            state: trace.fate.0,
            changed_at: trace.changed_at,
            is_replacement: false,
        }
    }
}

/// A base's former documents or else its current ones, the latest change first.
pub async fn list(
    caller: &Caller,
    base: &str,
    are_former: bool,
    paging: &Paging,
) -> Result<Page<TracedDocument>> {
    let window = paging.window::<(Timestamp, Id)>()?;
    let base = Reviewed::check(caller, base)?;
    let traces = base.traces(match (are_former, base.exists) {
        (false, _) => Among::Current,
        (true, true) => Among::Former,
        (true, false) => Among::Audited,
    });
    let db = &caller.service().store().snapshot().await?;
    let total = traces.count(db).await?;
    if total == 0 && !base.exists {
        return Err(Error::NotFound);
    }
    let rows = traces.page(db, window.newest()).await?;
    Ok(window.page(total, rows, |row| (row.changed_at, row.id.clone()), |row| base.view(row)))
}

/// As it is now, or else as it last was.
pub async fn find(db: &Db, base: &Reviewed, id: &str) -> Result<TracedDocument> {
    let id = id_or_missing(id)?;
    let current = base.traces(Among::Current).get(db, &id).await?;
    let former = base.traces(Among::Former).get(db, &id).await?;
    let is_replacement = current.is_some() && former.is_some();
    let found = match current.or(former) {
        // Also if an import has used a deleted base's id again.
        None if base.reviews_all => base.traces(Among::Audited).get(db, &id).await?,
        found => found,
    };
    Ok(TracedDocument { is_replacement, ..base.view(found.ok_or(Error::NotFound)?) })
}

pub async fn open(caller: &Caller, base: &str, id: &str) -> Result<TracedDocument> {
    find(caller.db(), &Reviewed::check(caller, base)?, id).await
}

/// Keeps what a recall would need of documents that are ending. Memory has no recall.
pub(super) async fn note(locked: &LockedBase<'_>, rows: &[Row], fate: Fate) -> Result<()> {
    let writer = locked.writer;
    if locked.base.resource().is_some() {
        stored::note(writer.db(), writer.org(), rows, fate, writer.now()).await?;
    }
    Ok(())
}
