//! Why a model cannot be used.

use viewshed_embed::Kind;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Fault {
    /// Its class, for translations.
    pub code: &'static str,
    cause: String,
    /// Whether a server refused one of the texts.
    pub(super) is_rejection: bool,
}

impl Fault {
    pub(super) fn other(cause: impl ToString) -> Self {
        Self { code: "other", cause: cause.to_string(), is_rejection: false }
    }

    pub(super) fn of_server(cause: impl ToString) -> Self {
        Self { code: "server", ..Self::other(cause) }
    }
}

impl From<viewshed_embed::Error> for Fault {
    fn from(error: viewshed_embed::Error) -> Self {
        let code = match error.kind() {
            Kind::Offline => "offline",
            Kind::Download => "download",
            Kind::Damaged => "damaged",
            Kind::Cache => "cache",
            Kind::Folder => "folder",
            Kind::Unsupported => "unsupported",
            Kind::Server | Kind::Rejected => "server",
        };
        let is_rejection = matches!(error.kind(), Kind::Rejected);
        Self { code, cause: error.to_string(), is_rejection }
    }
}
