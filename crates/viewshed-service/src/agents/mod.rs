//! Agents, their conversations, and the apps and models that they use.

pub mod app_content;

#[derive(Default)]
pub(crate) struct State {}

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

/// Everything bound to an agent, whoever can see it.
pub(crate) async fn bindings_of(
    _agent: &crate::Authorized<crate::access::Read>,
) -> crate::Result<Vec<viewshed_core::Id>> {
    Ok(Vec::new())
}
