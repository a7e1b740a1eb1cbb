//! The audit trail: writing, sealing, reading and verifying it.
//!
//! Writers append plain entries, and a sealer chains them moments later. docs/admin/audit.md says
//! what the chain proves.

mod chain;
mod derive;
mod entries;
mod event;
mod export;
mod find;
mod history;
mod leads;
mod moment;
mod names;
mod sealer;
mod verify;
mod witness;

pub use chain::Checkpoint;
pub use derive::Deriver;
pub use entries::{AuditEntry, AuditFilter, list};
pub use event::{Author, Event, Flag};
pub use export::{ExportFormat, export};
pub use find::{Found, find, find_person, find_resources};
pub use history::{PastRule, PastSharing, SharingChange, history};
pub(crate) use leads::keep_leads;
pub use moment::{Changed, Moment, RECORDS_AT_A_TIME, ReadTo};
pub use names::TOO_MANY_NAMES;
pub use sealer::{checkpoint, checkpoint_by_command};
pub(crate) use sealer::{keep_sealing, seal_before_closing};
pub use verify::{Fault, FaultKind, Verdict, verify};

use crate::{Caller, Result};

fn require_auditor(caller: &Caller) -> Result<()> {
    caller.require(viewshed_core::Capability::AuditRead, "reading the audit trail")
}
