//! A PostgreSQL database that lasts as long as one measurement.

use anyhow::{Context, Result};
use itertools::Itertools;
use reqwest::Url;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::runtime::Runtime;

use crate::Bench;
use crate::usage::Process;

pub struct Scratch<'a> {
    pub url: Url,
    pub connection: PgConnection,
    pub runtime: &'a Runtime,
    name: String,
    maker: PgConnection,
}

impl<'a> Scratch<'a> {
    /// None if the run has no PostgreSQL.
    pub fn create(bench: &'a Bench) -> Result<Option<Self>> {
        let Some(server) = &bench.database_url else { return Ok(None) };
        let name = format!("viewshed_bench_{:08x}", rand::random::<u32>());
        let mut url = Url::parse(server).context("reading --database-url")?;
        url.set_path(&name);
        bench.runtime.block_on(async {
            let mut maker = PgConnection::connect(server).await.context("reaching PostgreSQL")?;
            let create = AssertSqlSafe(format!("CREATE DATABASE {name}"));
            sqlx::raw_sql(create).execute(&mut maker).await?;
            let connection = PgConnection::connect(url.as_str()).await?;
            Ok(Some(Self { url, connection, runtime: &bench.runtime, name, maker }))
        })
    }

    pub fn execute(&mut self, statements: &'static str) -> Result<()> {
        self.runtime.block_on(sqlx::raw_sql(statements).execute(&mut self.connection))?;
        Ok(())
    }

    /// All that the cluster has written to its log.
    pub fn wal_bytes(&mut self) -> Result<u64> {
        self.number("SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint")
    }

    /// The cluster's first process, or None if that is not on this machine.
    pub fn postmaster(&mut self) -> Result<Option<Process>> {
        let backend = Process(self.number("SELECT pg_backend_pid()::bigint")?.try_into()?);
        self.is_backend(backend).then(|| backend.parent()).transpose()
    }

    /// Those that serve this database, if they are on this machine.
    pub fn backends(&mut self) -> Result<Vec<Process>> {
        let query = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()";
        let query = sqlx::query_scalar::<_, i32>(query).fetch_all(&mut self.connection);
        let all = self.runtime.block_on(query)?.into_iter().map(|pid| Process(pid.unsigned_abs()));
        Ok(all.filter(|process| self.is_backend(*process)).collect())
    }

    /// A backend's title names its database.
    fn is_backend(&self, process: Process) -> bool {
        process.title().is_ok_and(|title| title.contains(&self.name))
    }

    fn number(&mut self, query: &'static str) -> Result<u64> {
        let query = sqlx::query_scalar::<_, i64>(query).fetch_one(&mut self.connection);
        Ok(self.runtime.block_on(query)?.try_into()?)
    }

    /// Fills `table` from rows of tab-separated values.
    pub fn copy(&mut self, table: &str, rows: impl Iterator<Item = String>) -> Result<()> {
        self.runtime.block_on(async {
            let mut copy = self.connection.copy_in_raw(&format!("COPY {table} FROM STDIN")).await?;
            for mut rows in &rows.chunks(10_000) {
                copy.send((rows.join("\n") + "\n").into_bytes()).await?;
            }
            copy.finish().await?;
            Ok(())
        })
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let drop = AssertSqlSafe(format!("DROP DATABASE {} WITH (FORCE)", self.name));
        if let Err(error) = self.runtime.block_on(sqlx::raw_sql(drop).execute(&mut self.maker)) {
            eprintln!("the database {} is left behind: {error}", self.name);
        }
    }
}
