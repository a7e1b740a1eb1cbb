//! The stores and backups that each release wrote, by scripts/make-fixture. Every later release must
//! open them whole: if this fails, add a migration, and leave the fixtures and old migrations alone.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use serde_json::{Map, Value, json};
use viewshed_store::backup::{latest_format, tables};
use viewshed_store::sql;

use super::project_path;
use crate::agents::rig::text;
use crate::support::{Client, Server, Store};

const FIXTURES: &str = "crates/viewshed/tests/fixtures";

/// The tables that may have no row in any of a release's fixtures, and why.
const MAY_BE_EMPTY: [(&str, &str); 5] = [
    ("sso_pins", "a sign-in needs a provider that signs tokens"),
    ("sso_groups", "a sign-in needs a provider that signs tokens"),
    ("drafts", "a node on SQLite keeps them in memory"),
    ("document_file_parts", "only a file larger than a whole fixture has parts"),
    ("former_passages", "only a later reader makes them, as it does when a fixture is opened"),
];

type Row = Map<String, Value>;

/// A backup's header, and its tables in order: each one's name, description and rows.
struct Backup {
    header: Value,
    tables: Vec<(String, Value, Vec<Row>)>,
}

impl Backup {
    fn parse(backup: &str) -> Self {
        let mut lines = backup.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let mut parsed = Self { header: lines.next().unwrap(), tables: Vec::new() };
        for line in lines {
            if let Value::Array(cells) = line {
                let (_, columns, rows) = parsed.tables.last_mut().unwrap();
                let names = columns.as_array().unwrap().iter().map(|column| text(&column["name"]));
                rows.push(names.zip(cells).collect());
            } else if let Some(table) = line.get("table") {
                parsed.tables.push((text(&table["name"]), table["columns"].clone(), Vec::new()));
            }
        }
        parsed
    }
}

pub struct Fixture(String);

impl Fixture {
    pub fn named(name: &str) -> Self {
        Self(project_path(&format!("{FIXTURES}/{name}")))
    }

    fn all() -> Vec<Self> {
        let folders = fs::read_dir(project_path(FIXTURES)).unwrap();
        folders.map(|it| Self::named(it.unwrap().file_name().to_str().unwrap())).collect()
    }

    fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.0)
    }

    fn backup(&self) -> Backup {
        Backup::parse(&fs::read_to_string(self.path("backup.jsonl")).unwrap())
    }

    pub fn person(&self, server: &Server, id: &str) -> Client {
        let key = fs::read_to_string(self.path("service.key")).unwrap();
        server.bearer(key.trim()).with_header("viewshed-act-as", id)
    }

    /// As its release left it, on this run's database.
    pub async fn store(&self) -> Store {
        let store = Store::new().await;
        store.copy_in(&self.0, "master.key");
        match store.database_url {
            None => store.copy_in(&self.0, "viewshed.db"),
            Some(_) => fill_postgres(&store, &self.backup()).await,
        }
        store
    }

    pub async fn restored(&self) -> Store {
        let store = Store::new().await;
        store.copy_in(&self.0, "master.key");
        let restored = store.run(&["restore", "--move", &self.path("backup.jsonl")]).await;
        assert_eq!(restored["unopened_secrets"], json!([]), "{}", self.0);
        store
    }

    async fn check(&self, store: &Store) {
        let checkpoint = self.path("checkpoint.json");
        let verdict =
            store.run(&["audit", "verify", "--org=acme", "--checkpoint", &checkpoint]).await;
        assert_eq!(verdict["status"], "intact", "{}", self.0);
        self.check_rows(store).await;
        self.check_answers(store).await;
    }

    /// Every row is still there, with the same value in each column that has not been dropped.
    async fn check_rows(&self, store: &Store) {
        let today = Backup::parse(&store.text(&["backup", "-"]).await);
        for (table, _, rows) in self.backup().tables {
            let (.., kept) = today.tables.iter().find(|it| it.0 == table).unwrap();
            for mut row in rows {
                // A restore is audited too.
                row.remove("audit_count");
                let is_it = |kept: &Row| {
                    row.iter().all(|(column, value)| kept.get(column).is_none_or(|it| it == value))
                };
                assert!(kept.iter().any(is_it), "{}: {table} has lost {row:?}: {kept:?}", self.0);
            }
        }
    }

    /// Each person gets what the release gave them, and is refused what it refused them.
    async fn check_answers(&self, store: &Store) {
        let Ok(answers) = fs::read_to_string(self.path("answers.jsonl")) else { return };
        // So that today's date does not matter.
        store.move_clock(Duration::from_hours(10 * 365 * 24));
        // With no --allow-egress, so that waiting work connects to nothing.
        let server = store.serve(&[]).await;
        for line in answers.lines() {
            let mut then: Value = serde_json::from_str(line).unwrap();
            let path = text(&then["path"]);
            if path.starts_with("/v1/passages/") {
                // A citation opens the passage that took its place, if the file has been read again.
                then["body"].as_object_mut().unwrap().remove("id");
            }
            let reply = self.person(&server, &text(&then["person"])).get(&path).await;
            let body = serde_json::from_slice(&reply.bytes).unwrap_or(reply.text().into());
            let is_alike = then["status"] == reply.status && includes(&body, &then["body"]);
            assert!(is_alike, "{}:\n{then}\nis now {} {body}", self.0, reply.status);
        }
    }
}

/// Whether `now` is `then`, but for new fields.
fn includes(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(name, then)| now.get(name).is_some_and(|now| includes(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| includes(now, then))
        }
        _ => now == then,
    }
}

/// Gives an empty store the tables and rows that the backup's release had, with no later migration.
async fn fill_postgres(store: &Store, backup: &Backup) {
    let format = backup.header["viewshed_backup"].as_i64().unwrap();
    let mut script = format!("DELETE FROM _sqlx_migrations WHERE version > {format};");
    for table in tables(latest_format()).await.unwrap() {
        script += &format!("DROP TABLE {} CASCADE;", table.name);
    }
    let files = fs::read_dir(project_path("crates/viewshed-store/migrations")).unwrap();
    let mut migrations: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    migrations.sort();
    for migration in &migrations[..format as usize] {
        script += &(fs::read_to_string(migration).unwrap() + "\n");
    }
    for (table, columns, rows) in &backup.tables {
        for row in rows {
            let literal = |column: &Value| match &row[&text(&column["name"])] {
                Value::String(it) if column["type"] == "bytes" => {
                    format!("decode('{it}', 'base64')")
                }
                Value::String(it) => format!("'{}'", it.replace('\'', "''")),
                other => other.to_string(),
            };
            let cells: Vec<_> = columns.as_array().unwrap().iter().map(literal).collect();
            script += &format!("INSERT INTO {table} VALUES ({});", cells.join(","));
        }
    }
    let database = store.open().await;
    let block = format!("DO $block$ BEGIN EXECUTE $script${script}$script$; END $block$");
    sql(block).commit(&database).await.unwrap();
    database.close().await;
}

#[tokio::test]
async fn every_releases_store_opens_whole() {
    for fixture in Fixture::all() {
        fixture.check(&fixture.store().await).await;
    }
}

#[tokio::test]
async fn every_releases_backup_restores_whole() {
    for fixture in Fixture::all() {
        fixture.check(&fixture.restored().await).await;
    }
}

#[test]
fn every_release_has_rows_in_each_of_its_tables() {
    let mut counts: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
    for Backup { header, tables } in Fixture::all().iter().map(Fixture::backup) {
        let release = counts.entry(text(&header["release"])).or_default();
        for (table, _, rows) in tables {
            *release.entry(table).or_default() += rows.len();
        }
    }
    assert!(counts.contains_key(env!("CARGO_PKG_VERSION")), "run scripts/make-fixture");
    for (release, tables) in counts {
        let is_excused = |table: &String| MAY_BE_EMPTY.iter().any(|(name, _)| name == table);
        let empty = tables.into_iter().filter(|(table, rows)| *rows == 0 && !is_excused(table));
        assert_eq!(empty.collect::<Vec<_>>(), [], "{release}: add to scripts/fixture/story.py");
    }
}
