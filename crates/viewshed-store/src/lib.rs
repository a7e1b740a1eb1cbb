//! Viewshed's SQL, migrations and change log, on SQLite and PostgreSQL.
