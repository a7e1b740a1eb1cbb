//! People arriving from a spreadsheet, and from a SCIM provider.

use std::io::Write;

use anyhow::{Result, ensure};
use itertools::Itertools;
use reqwest::Method;
use serde_json::json;

use super::{Place, Times};
use crate::race::{timed, timed_async};
use crate::served::ORG;
use crate::served::node::{Caller, succeed};

const MEMBERS_A_REQUEST: usize = 10;

pub(super) fn spreadsheet(place: &Place, people: usize) -> Result<Times> {
    let store = place.store()?;
    store.create_org(ORG)?;
    let row = |number| {
        let (department, team) = (number / 500, number / 20);
        format!("Person {number},p{number}@example.com,Department {department},Team {team}\n")
    };
    let mut file = tempfile::NamedTempFile::with_suffix(".csv")?;
    write!(file, "Name,Email,Department,Groups\n{}", (0..people).map(row).join(""))?;
    let import = || store.import(ORG, file.path());
    Ok(vec![("a spreadsheet", timed(import)?.1), ("the same one again", timed(import)?.1)])
}

/// One request at a time, as providers send them.
pub(super) fn scim(place: &Place, people: usize) -> Result<Times> {
    let store = place.store()?;
    store.create_org(ORG)?;
    let key = store.create_key(ORG, "scim")?;
    let provider = Caller { secret: &key, acting_as: None };
    place.bench.runtime.block_on(async {
        let server = store.serve().await?;
        let schema = |name| [format!("urn:ietf:params:scim:{name}")];
        let sync = async {
            let mut members = Vec::new();
            for number in 0..people {
                let name = format!("p{number}@example.com");
                let search = format!("/scim/v2/Users?filter=userName eq \"{name}\"");
                ensure!(server.get(provider, &search).await?["totalResults"] == 0, "{name} exists");
                let user = json!({
                    "schemas": schema("schemas:core:2.0:User"), "userName": name,
                    "externalId": number.to_string(), "displayName": format!("Person {number}"),
                    "emails": [{"value": name, "primary": true}],
                });
                members.push(
                    json!({"value": server.create(provider, "/scim/v2/Users", &user).await?}),
                );
            }
            let all = json!({"schemas": schema("schemas:core:2.0:Group"), "displayName": "All"});
            let all = server.create(provider, "/scim/v2/Groups", &all).await?;
            for members in members.chunks(MEMBERS_A_REQUEST) {
                let patch = json!({
                    "schemas": schema("api:messages:2.0:PatchOp"),
                    "Operations": [{"op": "add", "path": "members", "value": members}],
                });
                let path = format!("/scim/v2/Groups/{all}");
                succeed(server.request(provider, Method::PATCH, &path).json(&patch)).await?;
            }
            Ok(())
        };
        Ok(vec![("a first SCIM sync", timed_async(sync).await?.1)])
    })
}
