//! A workload in the import format.

use std::io::Write;

use anyhow::Result;
use serde_json::json;
use viewshed_core::{Rule, Wanted};

use super::Workload;

/// Rules as an import or a sharing save gives them.
pub fn wanted(rules: &[Rule]) -> Vec<Wanted> {
    let wanted = |rule: &Rule| Wanted {
        target: rule.target.clone(),
        pushed: rule.pushed.then_some(true),
        until: rule.until.map(Some),
    };
    rules.iter().map(wanted).collect()
}

impl Workload {
    pub fn write_import(&self, mut out: impl Write) -> Result<()> {
        let units = (self.departments.iter().chain(&self.groups))
            .map(|unit| json!({"kind": unit.kind, "id": unit.id, "name": unit.name}));
        let people = self.people.iter().map(|person| {
            json!({
                "kind": "person", "id": person.id, "name": person.name, "email": person.email,
                "department": person.department, "groups": person.groups,
                "suspended": person.suspended,
            })
        });
        let resources = self.resources.iter().map(|resource| {
            json!({
                "kind": "resource", "id": resource.id, "type": resource.kind,
                "name": resource.name, "description": resource.description,
                "owner": resource.owner, "created_at": resource.created_at,
                "org_wide": resource.sharing.org_wide,
                "allow": wanted(&resource.sharing.allow), "deny": wanted(&resource.sharing.deny),
            })
        });
        for record in units.chain(people).chain(resources) {
            serde_json::to_writer(&mut out, &record)?;
            writeln!(out)?;
        }
        Ok(out.flush()?)
    }
}
