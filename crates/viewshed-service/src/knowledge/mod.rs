//! Knowledge bases, personal memory and search.

/// The operator's settings.
#[derive(Clone, Default)]
pub struct Settings {}

pub(crate) struct State {}

impl State {
    pub fn new(_config: &crate::Config) -> Self {
        Self {}
    }
}

/// Starts the background work.
pub(crate) async fn start(_service: &crate::Service) -> crate::Result<()> {
    Ok(())
}

/// Runs within every commit that changes indexed records, before they are written.
pub(crate) async fn on_changes(
    _writer: &crate::access::Writer,
    _changes: &[viewshed_core::Change],
) -> crate::Result<()> {
    Ok(())
}
