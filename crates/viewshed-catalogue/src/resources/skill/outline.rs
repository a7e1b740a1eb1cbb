//! What an agent is told of skills before it loads one.

use viewshed_core::{Id, ResourceType};
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};
use viewshed_store::contents;

use super::front_matter::{FrontMatter, MAX_BYTES};

pub struct Outline {
    pub id: Id,
    /// From its front matter. No two in one list share one.
    pub name: String,
    /// As an MCP client gets it.
    pub strict_name: String,
    pub description: String,
}

/// Those of `skills` that the caller can see and that have content.
pub async fn outlines(caller: &Caller, mut skills: Vec<&Id>) -> Result<Vec<Outline>> {
    skills.retain(|id| caller.authorize_a::<Read>(ResourceType::Skill, id).is_ok());
    let mut outlines: Vec<Outline> = Vec::new();
    if skills.is_empty() {
        return Ok(outlines);
    }
    for (id, head) in contents::heads(caller.db(), caller.org(), &skills, 2 * MAX_BYTES).await? {
        let title = caller.index().resource(&id).map(|skill| skill.name().to_owned());
        let head = FrontMatter::parse(&head)?;
        let title = title.unwrap_or_default();
        let wanted = head.name_or(&title);
        let (mut name, mut namesakes) = (wanted.clone(), 1);
        while outlines.iter().any(|taken| taken.name.eq_ignore_ascii_case(&name)) {
            namesakes += 1;
            name = format!("{wanted}-{namesakes}");
        }
        let (strict_name, description) = (head.strict_name(&title), head.description());
        outlines.push(Outline { id, name, strict_name, description });
    }
    Ok(outlines)
}
