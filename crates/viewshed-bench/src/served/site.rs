//! A workload, imported and served.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::prelude::*;
use reqwest::{Method, StatusCode};
use tempfile::NamedTempFile;
use viewshed_core::{Person, ResourceType};

use super::node::{Admin, Caller, Database, Server, Store};
use super::wrk::Load;
use crate::Bench;
use crate::report::preparing;
use crate::served::ORG;
use crate::workload::{Asker, Page, Shape, Workload};

const REQUESTS: usize = 100_000;
const CHECKED_OPENS: usize = 1_000;
const CHECKED_LISTS: usize = 20;
pub const LIST: &str = "/v1/resources?type=agent&limit=50";

pub struct Organisation {
    pub workload: Workload,
    pub import_file: NamedTempFile,
}

impl Organisation {
    pub fn generate(shape: Shape, seed: u64) -> Result<Self> {
        let _spinner = preparing("Generating the workload");
        Self::of(Workload::generate(shape, seed)?)
    }

    pub fn of(workload: Workload) -> Result<Self> {
        let import_file = NamedTempFile::new()?;
        workload.write_import(BufWriter::new(File::create(&import_file)?))?;
        Ok(Self { workload, import_file })
    }
}

pub struct Site<'a> {
    pub workload: &'a Workload,
    pub server: Server,
    pub admin: Admin,
    /// Of the first server, which sealed the import's audit entries.
    pub sealing_peak_mib: f64,
    key: String,
    store: Store<'a>,
}

impl<'a> Site<'a> {
    pub fn open(
        bench: &'a Bench,
        binary: &'a Path,
        database: Database,
        Organisation { workload, import_file }: &'a Organisation,
    ) -> Result<Self> {
        let _spinner = preparing("Importing and starting");
        let mut store = Store::create(bench, binary, database)?;
        let (admin, key) = (store.create_org(ORG)?, store.create_key(ORG, "act_as")?);
        store.import(ORG, import_file.path())?;
        let first = bench.runtime.block_on(store.serve())?;
        bench.runtime.block_on(first.seal(&admin))?;
        let sealing_peak_mib = first.peak_mib()?;
        drop(first);
        store.settle()?;
        let server = bench.runtime.block_on(store.serve())?;
        Ok(Self { workload, server, admin, sealing_peak_mib, key, store })
    }

    /// The time from launching the server to its first answer about the organisation.
    pub async fn restart(&mut self) -> Result<Duration> {
        self.server.stop()?;
        let start = Instant::now();
        self.server = self.store.serve().await?;
        self.server.get(self.admin.caller(), "/v1/me").await?;
        Ok(start.elapsed())
    }

    pub fn acting_as(&'a self, person: &'a Person) -> Caller<'a> {
        Caller { secret: &self.key, acting_as: Some(&person.id) }
    }

    pub fn opens(&self, rng: &mut StdRng) -> Result<Load> {
        let opens = self.workload.opens(REQUESTS, rng);
        let hidden = opens.iter().filter(|(person, it)| !Asker::new(person).sees(it)).count();
        let requests = (opens.iter())
            .map(|(person, it)| (self.acting_as(person), format!("/v1/resources/{}", it.id)));
        Load::new(requests, hidden as f64 / REQUESTS as f64)
    }

    /// One path, as random people.
    pub fn lists(&self, path: &str, rng: &mut StdRng) -> Result<Load> {
        let request = |_| (self.acting_as(self.workload.active_person(rng)), path.into());
        Load::new((0..REQUESTS).map(request), 0.0)
    }

    /// Compares a sample of the answers with brute force.
    pub async fn check_answers(&self, rng: &mut StdRng) -> Result<()> {
        for (person, resource) in self.workload.opens(CHECKED_OPENS, rng) {
            let path = format!("/v1/resources/{}", resource.id);
            let answer = self.server.request(self.acting_as(person), Method::GET, &path);
            let status = answer.send().await?.status();
            let visible = Asker::new(person).sees(resource);
            let expected = if visible { StatusCode::OK } else { StatusCode::NOT_FOUND };
            ensure!(status == expected, "{path} as {} is {status}, not {expected}", person.id);
        }
        for _ in 0..CHECKED_LISTS {
            let person = self.workload.active_person(rng);
            let list = self.server.get(self.acting_as(person), LIST).await?;
            let ids = list["items"].as_array().into_iter().flatten().map(|item| &item["id"]);
            let agents = self.workload.of_type(Some(ResourceType::Agent));
            let expected = Page::of(agents.filter(|it| Asker::new(person).sees(it)), 0);
            let agrees = list["total"] == expected.total
                && ids.eq(expected.ids.iter().map(|id| id.as_str()));
            ensure!(agrees, "the list of {} differs from brute force", person.id);
        }
        Ok(())
    }
}
