//! One set of migrations for both databases. Processes that start together take turns.

use std::fs::File;
use std::path::Path;

use sqlx::migrate::Migrator;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};

use crate::{Result, postgres};

pub(crate) static MIGRATIONS: Migrator = sqlx::migrate!();

/// Teaches PostgreSQL the two type names that SQLite understands by itself.
const POSTGRES_TYPES: &str = r#"DO $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('viewshed types'));
    IF to_regtype('id_text') IS NULL THEN
        BEGIN
            CREATE DOMAIN id_text AS text COLLATE "C";
            CREATE DOMAIN blob AS bytea;
        EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
        END;
    END IF;
END $$"#;

/// A draft is not worth a write to the log, which no migration can say to SQLite too.
const UNLOGGED_DRAFTS: &str = "DO $$ BEGIN
    IF (SELECT relpersistence FROM pg_class WHERE oid = 'drafts'::regclass) = 'p' THEN
        ALTER TABLE drafts SET UNLOGGED;
    END IF;
END $$";

pub(crate) async fn sqlite(path: &Path, options: &SqliteConnectOptions) -> Result<()> {
    let turn = File::create(path.with_extension("lock"))?;
    turn.lock()?;
    let mut connection = SqliteConnection::connect_with(options).await?;
    MIGRATIONS.run_direct(None, &mut connection, false).await?;
    Ok(connection.close().await?)
}

pub(crate) async fn postgres(options: &PgConnectOptions) -> Result<()> {
    let mut connection = postgres::connect(options).await?;
    sqlx::query(POSTGRES_TYPES).execute(&mut connection).await?;
    MIGRATIONS.run_direct(None, &mut connection, false).await?;
    sqlx::query(UNLOGGED_DRAFTS).execute(&mut connection).await?;
    Ok(connection.close().await?)
}
