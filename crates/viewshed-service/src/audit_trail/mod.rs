//! Reading, sealing and verifying the audit trail.
//!
//! Writers append plain entries, and a sealer chains them moments later. docs/audit.md says what
//! the chain proves.

pub mod cells;
mod chain;
mod entries;
mod export;
mod history;
mod sealer;
mod verify;
mod witness;

pub use chain::Checkpoint;
pub use entries::{AuditEntry, AuditFilter, list};
pub use export::{ExportFormat, export};
pub use history::{PastRule, PastSharing, SharingChange, history};
pub use sealer::{checkpoint, checkpoint_by_command};
pub(crate) use sealer::{seal_before_closing, start};
pub use verify::{Fault, FaultKind, Verdict, verify};

use crate::{Caller, Result};

fn require_auditor(caller: &Caller) -> Result<()> {
    caller.require(viewshed_core::Capability::AuditRead, "reading the audit trail")
}
