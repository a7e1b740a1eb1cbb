//! What a sync needs of a place that holds files.

use std::collections::HashMap;

use viewshed_core::Refusal;
use viewshed_kernel::Error;
use viewshed_store::knowledge::source_items::Item;

/// The code of a sync's failure that should soon pass. No route answers with it.
pub(super) const BUSY: &str = "source_busy";

/// One source, signed in to. Its items form a tree, and are known by their ids.
pub(crate) trait Connector: Send {
    type Readers: Readers;

    /// Why a file is left out: some of its folder's readers may not read it, or nobody can tell.
    const NARROWER: &'static str;
    const UNREADABLE: &'static str;

    /// Goes on with `listing` to its end, and returns where later changes will be found. After a
    /// failure, `listing` is as of the last page that arrived.
    fn list(&mut self, listing: &mut Listing)
    -> impl Future<Output = Result<String, Fault>> + Send;

    fn readers(&mut self, item: &str) -> impl Future<Output = Result<Self::Readers, Fault>> + Send;

    fn download(&mut self, item: &str) -> impl Future<Output = Result<Vec<u8>, Fault>> + Send;

    /// For when the attached folder has gone.
    fn missing_folder() -> Fault;

    /// For when its readers cannot all be seen.
    fn hidden_permissions() -> Fault;
}

/// Who may read an item.
pub(crate) trait Readers: Send + Sync {
    /// Whether these are all of them, and not only those that Viewshed may know of.
    fn is_whole(&self) -> bool;

    fn include(&self, others: &Self) -> bool;

    /// Changes when they do.
    fn digest(&self) -> String;
}

pub(crate) struct Listing {
    /// By item id; `None` for one that was deleted.
    pub changes: HashMap<String, Option<Item>>,
    /// Whether this is the whole tree, so that whatever it lacks is gone.
    pub is_whole: bool,
    /// Where it goes on. None at the very beginning.
    pub next: Option<String>,
}

impl Listing {
    /// Of the changes after an earlier listing, or else of everything.
    pub fn since(link: Option<String>) -> Self {
        Self { changes: HashMap::new(), is_whole: link.is_none(), next: link }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FaultKind {
    SignIn,
    Throttled,
    Outage,
    /// The answer was not understood.
    Garbled,
    /// The item is missing, or may not be read.
    Item,
}

pub(crate) struct Fault {
    pub kind: FaultKind,
    /// For the base's editors.
    pub detail: String,
}

impl Fault {
    pub fn meets_every_item(&self) -> bool {
        matches!(self.kind, FaultKind::SignIn | FaultKind::Throttled)
    }

    /// Whether it says nothing of the item that was asked for.
    pub fn is_passing(&self) -> bool {
        self.meets_every_item() || self.kind == FaultKind::Outage
    }
}

impl From<Fault> for Error {
    fn from(Fault { kind, detail }: Fault) -> Self {
        let is_busy = matches!(kind, FaultKind::Throttled | FaultKind::Outage);
        Refusal::unprocessable(if is_busy { BUSY } else { "source_unreachable" }, detail).into()
    }
}
