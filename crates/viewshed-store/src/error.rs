use sqlx::error::DatabaseError;
use sqlx::migrate::MigrateError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Stopped, out of reach or busy for too long. Trying again may work.
    #[error("the database is not available: {0}")]
    Unavailable(String),
    /// The connection has died, and another may work at once.
    #[error("the database is not available: {0}")]
    Disconnected(String),
    #[error("the database's disk is full")]
    Full,
    #[error(
        "this store was written by a newer release of Viewshed (format {0}); upgrade to open it"
    )]
    Newer(i64),
    #[error("the store holds something unreadable: {0}")]
    Unreadable(String),
    #[error("the store could not be migrated: {0}")]
    Migration(MigrateError),
    #[error("{0}")]
    Sql(sqlx::Error),
}

impl Error {
    pub fn busy() -> Self {
        Self::Unavailable(format!(
            "earlier changes took over {} seconds",
            crate::LOCK_WAIT.as_secs()
        ))
    }

    /// The same failure, for another transaction that shared the commit.
    pub(crate) fn for_another(&self) -> Self {
        match self {
            Self::Full => Self::Full,
            other => Self::Unavailable(other.to_string()),
        }
    }

    pub fn is_unique_violation(&self) -> bool {
        matches!(self, Self::Sql(sqlx::Error::Database(cause)) if cause.is_unique_violation())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::*;
        match &error {
            Io(_) => Self::Disconnected(error.to_string()),
            Tls(_) | PoolTimedOut | PoolClosed | WorkerCrashed => {
                Self::Unavailable(error.to_string())
            }
            ColumnDecode { .. } | Decode(_) => Self::Unreadable(error.to_string()),
            Database(cause) => classify(cause.as_ref()).unwrap_or(Self::Sql(error)),
            _ => Self::Sql(error),
        }
    }
}

fn classify(cause: &dyn DatabaseError) -> Option<Error> {
    let unavailable = || Some(Error::Unavailable(cause.message().to_owned()));
    let code = cause.code()?;
    if cause.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
        // The low byte is the primary result code: BUSY, LOCKED, IOERR, CANTOPEN and FULL.
        return match code.parse::<i32>().ok()? & 0xff {
            5 | 6 | 10 | 14 => unavailable(),
            13 => Some(Error::Full),
            _ => None,
        };
    }
    // Two time-outs and a read-only server; then the classes connection, rollback, resources and
    // operator intervention.
    match code.as_ref() {
        "53100" => Some(Error::Full),
        "57P01" | "57P02" => Some(Error::Disconnected(cause.message().to_owned())),
        "55P03" | "25P03" | "25006" => unavailable(),
        code if ["08", "40", "53", "57"].iter().any(|class| code.starts_with(class)) => {
            unavailable()
        }
        _ => None,
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(format) => Self::Newer(format),
            MigrateError::Execute(cause) => cause.into(),
            other => Self::Migration(other),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::StorageFull => Self::Full,
            _ => Self::Unavailable(error.to_string()),
        }
    }
}
