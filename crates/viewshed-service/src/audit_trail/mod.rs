//! Reading, sealing and verifying the audit trail.

pub mod cells;

/// Starts the background work.
pub(crate) async fn start(_service: &crate::Service) -> crate::Result<()> {
    Ok(())
}
