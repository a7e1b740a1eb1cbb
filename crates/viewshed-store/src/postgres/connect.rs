//! Connecting to PostgreSQL: whom to trust, and which server will do.

use std::io;

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{Connection, Executor, PgConnection};
use url::Url;

use crate::Result;

/// Reads a URL as libpq does, where the driver would check the server's certificate less.
pub(crate) fn options(url: &str) -> Result<PgConnectOptions> {
    let options: PgConnectOptions = url.parse()?;
    let url = Url::parse(url).map_err(|error| sqlx::Error::Configuration(error.into()))?;
    let setting = |names: &[&str], variable| {
        let given = url.query_pairs().filter(|(name, _)| names.contains(&&**name)).last();
        given.map(|(_, value)| value.into_owned()).or_else(|| std::env::var(variable).ok())
    };
    let usual_file = std::env::home_dir().map(|home| home.join(".postgresql/root.crt"));
    let root = setting(&["sslrootcert", "ssl-root-cert", "ssl-ca"], "PGSSLROOTCERT");
    let root = root.filter(|root| !root.is_empty());
    let options = match (root.as_deref(), usual_file.filter(|file| file.exists())) {
        (Some("system"), _) => {
            let is_weaker = !matches!(options.get_ssl_mode(), PgSslMode::VerifyFull);
            if is_weaker && setting(&["sslmode", "ssl-mode"], "PGSSLMODE").is_some() {
                let cause = "sslrootcert=system needs sslmode=verify-full";
                return Err(sqlx::Error::Configuration(cause.into()).into());
            }
            // The driver always trusts the system's authorities, so there is no file to add.
            return Ok(options.ssl_root_cert_from_pem(Vec::new()).ssl_mode(PgSslMode::VerifyFull));
        }
        (Some(_), _) => options,
        (None, Some(file)) => options.ssl_root_cert(file),
        (None, None) => return Ok(options),
    };
    let only_encrypts = matches!(options.get_ssl_mode(), PgSslMode::Require);
    Ok(if only_encrypts { options.ssl_mode(PgSslMode::VerifyCa) } else { options })
}

pub(crate) async fn connect(options: &PgConnectOptions) -> Result<PgConnection> {
    let mut connection = PgConnection::connect_with(options).await?;
    prepare(&mut connection).await?;
    Ok(connection)
}

pub(super) async fn prepare(connection: &mut PgConnection) -> sqlx::Result<()> {
    refuse_standby(connection).await?;
    connection.execute("SET client_min_messages = warning").await.map(drop)
}

/// A standby may lack a deny that the primary has acknowledged. Asking once is enough, since a
/// server becomes one only by restarting.
async fn refuse_standby(connection: &mut PgConnection) -> sqlx::Result<()> {
    if sqlx::query_scalar("SELECT pg_is_in_recovery()").fetch_one(connection).await? {
        return Err(io::Error::other("the address leads to a standby, not the primary").into());
    }
    Ok(())
}
