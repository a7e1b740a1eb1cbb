//! The directory from outside: SCIM and spreadsheets.

/// Runs within every commit that changes indexed records, before they are written.
pub(crate) async fn on_changes(
    _writer: &crate::access::Writer,
    _changes: &[viewshed_core::Change],
) -> crate::Result<()> {
    Ok(())
}
