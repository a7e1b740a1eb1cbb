//! Requests that are carried out at most once, however often they are sent.
//!
//! A receipt is written in the change's own transaction, and looked for under the same lock. It
//! holds no answer: one given again could show a secret twice, or what has been hidden since.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use viewshed_core::{Id, Refusal, Timestamp, check_line};
use viewshed_store::Hold;
use viewshed_store::receipts::{self, Receipt};

use super::{Caller, Operator, SharedWriter};
use crate::Result;

const MAX_KEY: usize = 200;
const RECEIPT_LIFE: Duration = Duration::from_hours(7 * 24);

/// One request, and the key that its sender also gives each repeat of it.
#[derive(Clone)]
pub struct Once(Arc<Request>);

#[derive(Default)]
struct Request {
    key: String,
    made: OnceLock<Id>,
    made_earlier: OnceLock<Id>,
    /// A request's later transactions are no repeats of its first.
    is_committed: AtomicBool,
}

impl Once {
    pub fn new(key: String) -> Self {
        Self(Arc::new(Request { key, ..Request::default() }))
    }

    /// If the request was refused as a repeat, what the first one created.
    pub fn made_earlier(&self) -> Option<&Id> {
        self.0.made_earlier.get()
    }
}

impl Caller {
    /// Has this caller's change refused if one with the same key was committed before.
    pub fn at_most(self, once: Once) -> Result<Self> {
        check_line("Viewshed-Once", &once.0.key, MAX_KEY)?;
        Ok(Self { once: Some(once), ..self })
    }

    /// Keeps a request and its repeats from running side by side.
    pub(super) fn repeats_hold(&self) -> Option<Hold> {
        let Once(request) = self.once.as_ref()?;
        Some(Hold::named(self.org(), &["once", self.person(), &request.key]))
    }
}

pub(crate) async fn forget_old_receipts(operator: &Operator) -> Result<()> {
    let moment = Timestamp::now() - RECEIPT_LIFE;
    Ok(receipts::delete_before(&operator.service.store, operator.org(), moment).await?)
}

impl SharedWriter {
    /// Names what this transaction creates, so that a repeat can be told where to find it.
    pub fn note_made(&self, id: &Id) {
        if let Some((_, request)) = self.keyed_request() {
            request.made.get_or_init(|| id.clone());
        }
    }

    pub(super) async fn refuse_repeat(&self) -> Result<()> {
        let Some((person, request)) = self.keyed_request() else { return Ok(()) };
        let Some(receipt) = receipts::get(self.db(), self.org(), person, &request.key).await?
        else {
            return Ok(());
        };
        if let Some(made) = receipt.made {
            request.made_earlier.get_or_init(|| made);
        }
        let detail = "a request with this Viewshed-Once key was carried out before";
        Err(Refusal::conflict("already_done", detail).into())
    }

    pub(super) async fn keep_receipt(&self) -> Result<()> {
        let Some((person, request)) = self.keyed_request() else { return Ok(()) };
        let receipt = Receipt { made: request.made.get().cloned(), created_at: self.now() };
        receipts::insert(self.db(), self.org(), person, &request.key, &receipt).await?;
        let request = request.clone();
        self.after_commit(move || request.is_committed.store(true, Ordering::Release));
        Ok(())
    }

    fn keyed_request(&self) -> Option<(&Id, &Arc<Request>)> {
        let caller = self.caller().ok()?;
        let Once(request) = caller.once.as_ref()?;
        (!request.is_committed.load(Ordering::Acquire)).then_some((caller.person(), request))
    }
}
