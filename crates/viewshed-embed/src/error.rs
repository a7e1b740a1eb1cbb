/// Why there is no vector, in a sentence that holds no key and nothing of the text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    kind: Kind,
    cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The model is not in the cache, and `HF_HUB_OFFLINE` forbids fetching it.
    Offline,
    /// The hub could not be reached, or did not send a file.
    Download,
    /// A file is not what it should be.
    Damaged,
    /// The cache could not be written.
    Cache,
    /// A model's folder, or one of its files, could not be read.
    Folder,
    /// The folder holds a model of another design.
    Unsupported,
    /// The embedding server failed, or its answer cannot be used.
    Server,
    /// The embedding server refused these very texts. Others may pass.
    Rejected,
}

impl Kind {
    pub(crate) fn because(self, cause: impl Into<String>) -> Error {
        Error { kind: self, cause: cause.into() }
    }
}

impl Error {
    pub fn kind(&self) -> Kind {
        self.kind
    }
}
