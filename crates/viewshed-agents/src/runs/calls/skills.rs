//! The skills that are bound to an agent. They are read, and nothing in them is ever run.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_catalogue::resources::skill::{self, Outline, SKILL_MD};
use viewshed_catalogue::resources::{self, Content};
use viewshed_core::{Id, Refusal, ResourceType};
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::agents::sources::Source;
use viewshed_store::agents::steps::{Step, StepKind};

use super::knowledge::person;
use super::{AgentCaller, count_call};
use crate::runs::authority::Authority;

const MAX_FILE_BYTES: i64 = 1 << 20;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillRequest {
    pub delivery_id: String,
    /// As in its front matter. Without it, the skills are listed.
    pub name: Option<String>,
    /// One of its text files, in place of its `SKILL.md`.
    pub file: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum AgentSkills {
    Listed { items: Vec<ListedSkill> },
    Loaded(LoadedSkill),
}

#[derive(Serialize, ToSchema)]
pub struct ListedSkill {
    pub name: String,
    pub description: String,
}

#[derive(Serialize, ToSchema)]
pub struct LoadedSkill {
    #[serde(skip)]
    pub(crate) id: Id,
    pub name: String,
    pub text: String,
    /// The paths of its other files.
    pub files: Vec<String>,
}

impl LoadedSkill {
    /// Notes the step, and returns the source that the caller must add.
    pub(crate) fn give(&self, authority: &mut Authority) -> Source {
        authority.add_step(Step::done(StepKind::Skill).of(&self.id, None));
        Source::Resource(self.id.clone())
    }
}

pub async fn skills(agent: &AgentCaller, request: SkillRequest) -> Result<AgentSkills> {
    let SkillRequest { delivery_id, name, file } = request;
    if name.is_none() && file.is_some() {
        return Err(Error::invalid("file needs the name of its skill"));
    }
    let (operator, mut loaded) = (&agent.operator, None);
    let authority = agent.authority(operator.db(), &delivery_id).await?;
    let mut listed = outlines(operator, &authority).await?;
    if let Some(name) = name {
        loaded = Some(load(operator, &authority, &listed, &name, file.as_deref()).await?);
    }

    let (writer, mut authority) = agent.hold(&delivery_id).await?;
    let bound = authority.bound(ResourceType::Skill).cloned().collect_vec();
    listed.retain(|skill| bound.contains(&skill.id));
    let (sources, answer) = match loaded {
        Some(skill) if !bound.contains(&skill.id) => return Err(Error::NotFound),
        Some(skill) => (vec![(skill.give(&mut authority), None)], AgentSkills::Loaded(skill)),
        None => {
            let person = &authority.delivery().person;
            let entry = |Outline { id, name, description, .. }| {
                ((Source::Offered(id, person.clone()), None), ListedSkill { name, description })
            };
            let (sources, items) = listed.into_iter().map(entry).unzip();
            (sources, AgentSkills::Listed { items })
        }
    };
    count_call(&writer, &mut authority).await?;
    authority.add_sources(&writer, sources).await?;
    writer.commit().await.map(|()| answer)
}

pub(crate) async fn outlines(operator: &Operator, authority: &Authority) -> Result<Vec<Outline>> {
    let bound = authority.bound(ResourceType::Skill).collect();
    skill::outlines(&person(operator, authority)?, bound).await
}

pub(crate) async fn load(
    operator: &Operator,
    authority: &Authority,
    outlines: &[Outline],
    name: &str,
    file: Option<&str>,
) -> Result<LoadedSkill> {
    let outline = outlines.iter().find(|skill| skill.name.eq_ignore_ascii_case(name.trim()));
    let Outline { id, name, .. } = outline.ok_or(Error::NotFound)?;
    let proof = person(operator, authority)?.authorize_a::<Read>(ResourceType::Skill, id)?;
    let Some(Content::Skill { mut text, files }) = resources::open(&proof).await?.content else {
        return Err(Error::NotFound);
    };
    let path = file.map(|path| path.trim().trim_start_matches("./"));
    if let Some(path) = path.filter(|path| !path.is_empty() && *path != SKILL_MD) {
        let info = files.iter().find(|file| file.name == path).ok_or(Error::NotFound)?;
        if info.size > MAX_FILE_BYTES {
            return Err(Refusal::too_large("an agent can load a skill's files up to 1 MiB").into());
        }
        text = String::from_utf8(skill::file(&proof, path).await?.bytes)
            .map_err(|_| Refusal::unprocessable("not_text", "that file is not UTF-8 text"))?;
    }
    let files = files.into_iter().map(|file| file.name).collect();
    Ok(LoadedSkill { id: id.clone(), name: name.clone(), text, files })
}
