//! Larkfield, which sells delivery planning software: its people, resources and rules.

use std::time::Duration;

use anyhow::{Context, Result};
use rust_embed::Embed;
use serde_json::json;
use viewshed_catalogue::resources::{ContentInput, ResourceEdit, artifact};
use viewshed_catalogue::{resources, sharing};
use viewshed_core::Timestamp;
use viewshed_identity::transfer::ImportOptions;
use viewshed_identity::{organisations, transfer};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Operator, Service};
use viewshed_portal::Cast;

const SLUG: &str = "larkfield";
const SECONDS_A_DAY: i64 = 86_400;
const RECORDS: &str = include_str!("company.jsonl");

pub const CAST: Cast = Cast(&[
    ("maya", "Maya Okafor"),
    ("linh", "Trần Mỹ Linh"),
    ("tom", "Tom Becker"),
    ("jonas", "Jonas Lindqvist"),
    ("priya", "Priya Raman"),
    ("alex", "Alex Moreau"),
]);

/// A file is the content of the resource whose id is its stem.
#[derive(Embed)]
#[folder = "src/cli/demo/content"]
struct Content;

pub async fn found(service: &Service) -> Result<Operator> {
    let founded =
        organisations::create(service, SLUG, "admin@larkfield.example", Duration::ZERO).await?;
    let operator = Operator::command(service, SLUG).await?;
    import(&operator, RECORDS).await?;
    for path in Content::iter() {
        fill(&operator, &path).await.with_context(|| format!("cannot load {path}"))?;
    }
    // Only now that they have written their resources: Sam leaves, another leaver is removed, and
    // compliance pulls a file. Alex takes over from the first admin.
    let today = Timestamp::now().to_jiff().as_second() / SECONDS_A_DAY;
    let after_days = |days: i64| Timestamp::from_micros((today + days) * SECONDS_A_DAY * 1_000_000);
    let budget = json!([{"department": "finance"}, {"group": "managers"},
        {"person": "yusuf", "until": after_days(21)}]);
    let later = [
        json!({"kind": "person", "id": "sam", "suspended": true}),
        json!({"kind": "person", "id": "leaver", "deleted": true}),
        json!({"kind": "resource", "id": "prospect-list", "deny": [{"department": "sales"}]}),
        json!({"kind": "standing_deny", "id": "finance-only", "owners": {"department": "finance"},
            "deny": {"group": "contractors"}}),
        json!({"kind": "resource", "id": "budget", "allow": budget}),
        json!({"kind": "person", "id": "ravi", "ends_at": after_days(60)}),
        json!({"kind": "person", "id": founded.admin, "deleted": true}),
    ];
    import(&operator, &later.map(|line| line.to_string()).join("\n")).await?;
    Ok(operator)
}

async fn import(operator: &Operator, lines: &str) -> Result<()> {
    transfer::import(
        operator,
        &mut lines.as_bytes(),
        lines.len(),
        ImportOptions::default(),
        &|_, _, _| {},
    )
    .await?;
    Ok(())
}

async fn fill(operator: &Operator, path: &str) -> Result<()> {
    let bytes = Content::get(path).context("it is not embedded")?.data.into_owned();
    let (folder, name) = path.split_once('/').context("it is in no folder")?;
    let id = name.split('.').next().unwrap_or(name);
    let owner = owner_of(operator, id)?;
    if folder == "artifacts" {
        artifact::upload(&owner, id, name, bytes, None).await?;
    } else {
        let content = Some(ContentInput::text(String::from_utf8(bytes)?.trim_end()));
        resources::edit(&owner, id, ResourceEdit { content, ..Default::default() }, None).await?;
    }
    Ok(())
}

pub fn owner_of(operator: &Operator, id: &str) -> Result<Caller> {
    let reviewer = operator.clone().acting_as("priya")?;
    let owner = sharing::states(&reviewer, &[id])?.pop().and_then(|state| state.owner);
    Ok(operator.clone().acting_as(&owner.with_context(|| format!("{id} has no owner"))?.id)?)
}
