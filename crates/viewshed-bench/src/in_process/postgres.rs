//! The same lists in PostgreSQL, with every advantage that a schema can give: integer keys in
//! creation order, covering indexes, each person's principals in one array, and prepared plans.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use viewshed_core::{Id, Resource, ResourceType, Target};

use crate::database::Scratch;
use crate::report::preparing;
use crate::workload::{Page, Workload};

const TABLES: &str = "
    CREATE TABLE people (id text COLLATE \"C\", active boolean, principals integer[]);
    CREATE TABLE resources (resource integer, type integer, org_wide boolean);
    -- Owners and allow rules, of resources that are not org-wide.
    CREATE TABLE grants (principal integer, type integer, resource integer);
    CREATE TABLE denies (principal integer, type integer, resource integer, org_wide boolean);
";

const INDEXES: &str = "
    SET maintenance_work_mem = '512MB';
    CREATE UNIQUE INDEX ON people (id);
    CREATE INDEX ON resources (type, resource) WHERE org_wide;
    CREATE INDEX ON grants (principal, type, resource);
    CREATE INDEX ON denies (principal, type, resource) INCLUDE (org_wide);
    CREATE TABLE org_wide_counts AS SELECT type, count(*) FROM resources WHERE org_wide GROUP BY 1;
    SET jit = off;
    SET work_mem = '64MB';
    SET random_page_cost = 1.1;
    SET plan_cache_mode = force_generic_plan;
";

/// Works out the whole visible set, then counts and pages it.
pub const ANTI_JOIN: &str = "
    WITH me AS (SELECT principals FROM people WHERE id = $1 AND active),
    visible AS (
        SELECT resource FROM (
            SELECT resource FROM resources WHERE org_wide AND type = $2 AND EXISTS (TABLE me)
            UNION ALL
            SELECT DISTINCT resource FROM grants
            WHERE principal = ANY ((TABLE me)::integer[]) AND type = $2
        ) candidates
        WHERE resource NOT IN (
            SELECT resource FROM denies WHERE principal = ANY ((TABLE me)::integer[]) AND type = $2)
    )
    SELECT (SELECT count(*) FROM visible),
        ARRAY(SELECT resource FROM visible ORDER BY 1 DESC LIMIT 50)
";

/// Reads only a page of the org-wide resources, and takes their number from a maintained count.
pub const BEST: &str = "
    WITH me AS (SELECT principals FROM people WHERE id = $1 AND active),
    denied AS (
        SELECT resource, org_wide FROM denies
        WHERE principal = ANY ((TABLE me)::integer[]) AND type = $2),
    granted AS (
        SELECT DISTINCT resource FROM grants
        WHERE principal = ANY ((TABLE me)::integer[]) AND type = $2
            AND resource NOT IN (SELECT resource FROM denied WHERE NOT org_wide))
    SELECT (SELECT count FROM org_wide_counts WHERE type = $2)
            - (SELECT count(DISTINCT resource) FROM denied WHERE org_wide)
            + (SELECT count(*) FROM granted),
        ARRAY(
            (SELECT resource FROM resources
                WHERE org_wide AND type = $2
                    AND resource NOT IN (SELECT resource FROM denied WHERE org_wide)
                ORDER BY 1 DESC LIMIT 50)
            UNION ALL (SELECT resource FROM granted ORDER BY 1 DESC LIMIT 50)
            ORDER BY 1 DESC LIMIT 50)
    FROM me
";

pub struct Postgres<'a> {
    database: Scratch<'a>,
    resources: &'a [Resource],
}

impl<'a> Postgres<'a> {
    pub fn load(mut database: Scratch<'a>, workload: &'a Workload) -> Result<Self> {
        let _spinner = preparing("Loading PostgreSQL");
        let units = workload.departments.iter().chain(&workload.groups).map(|unit| unit.target());
        let people = workload.people.iter().map(|person| Target::Person(person.id.clone()));
        let numbers: &HashMap<Target, usize> = &units.chain(people).zip(0..).collect();
        let resources = || workload.resources.iter().enumerate();

        let people = workload.people.iter().map(|person| {
            let principals = person.units().chain([Target::Person(person.id.clone())]);
            let principals = principals.map(|target| numbers[&target]).join(",");
            format!("{}\t{}\t{{{principals}}}", person.id, person.is_active())
        });
        let rows = resources()
            .map(|(number, it)| format!("{number}\t{}\t{}", it.kind as u8, it.sharing.org_wide));
        let grants = resources().filter(|(_, it)| !it.sharing.org_wide).flat_map(|(number, it)| {
            let allowed = it.sharing.allow.iter().map(|rule| rule.target.clone());
            let targets = allowed.chain(it.owner.clone().map(Target::Person));
            targets.map(move |target| format!("{}\t{}\t{number}", numbers[&target], it.kind as u8))
        });
        let denies = resources().flat_map(|(number, it)| {
            let (kind, org_wide) = (it.kind as u8, it.sharing.org_wide);
            (it.sharing.deny.iter())
                .map(move |rule| format!("{}\t{kind}\t{number}\t{org_wide}", numbers[&rule.target]))
        });

        database.execute(TABLES)?;
        database.copy("people", people)?;
        database.copy("resources", rows)?;
        database.copy("grants", grants)?;
        database.copy("denies", denies)?;
        database.execute(INDEXES)?;
        database.execute("VACUUM ANALYZE")?;
        Ok(Self { database, resources: &workload.resources })
    }

    /// The numbers become ids on this side, which spares PostgreSQL a join.
    pub fn page(&mut self, query: &'static str, person: &Id, kind: ResourceType) -> Result<Page> {
        let Scratch { connection, runtime, .. } = &mut self.database;
        let query = sqlx::query_as(query).bind(person.as_str()).bind(kind as i32);
        let (total, numbers): (i64, Vec<i32>) = runtime.block_on(query.fetch_one(connection))?;
        let ids = numbers.into_iter().map(|number| &self.resources[number as usize].id);
        Ok(Page::new(total as usize, ids))
    }
}
