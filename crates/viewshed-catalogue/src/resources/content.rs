//! What each type of resource holds.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{ResourceType, check_text};
use viewshed_kernel::access::{Locked, Read, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Error, Result, Service};
use viewshed_store::contents;

use super::app::{self, AppContent, AppInput};
use super::{artifact, prompt, skill};
use crate::Catalogue;

/// Characters in a prompt or a `SKILL.md`.
pub(super) const MAX_TEXT: usize = 500_000;

/// `text` for a prompt or a skill; `url` and the rest for a connected app. At the same URL, what is
/// left out stays.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ContentInput {
    pub text: Option<String>,
    pub url: Option<String>,
    /// Left out, the stored one stays unless the URL changes. Null removes it.
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub secret: Option<Option<String>>,
    /// Left out, `shared` if a secret is given, and otherwise `oauth` if the server asks for it.
    #[schema(value_type = Option<app::AuthSchema>)]
    pub auth: Option<app::AppAuth>,
    /// The header that carries a secret; `Authorization` by default.
    pub header: Option<String>,
    /// The word before the secret; `Bearer` by default, and empty for none.
    pub scheme: Option<String>,
    /// An OAuth client that was registered by hand. Null removes it.
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub client_id: Option<Option<String>>,
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub client_secret: Option<Option<String>>,
    /// Ends everyone's connection, and forgets the authorization server.
    pub start_afresh: Option<bool>,
}

impl std::fmt::Debug for ContentInput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ContentInput").finish_non_exhaustive()
    }
}

/// Null for an agent, a knowledge base, and anything that has none yet.
#[derive(Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Content {
    Prompt {
        text: String,
        arguments: Vec<String>,
    },
    Skill {
        text: String,
        files: Vec<FileInfo>,
    },
    Artifact {
        file: FileInfo,
    },
    /// A saved answer that was made from something that the caller cannot read. Always true.
    Withheld {
        withheld: bool,
    },
    ConnectedApp(AppContent),
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FileInfo {
    /// Within a skill, the path from its folder.
    pub name: String,
    pub media_type: String,
    pub size: i64,
}

impl FileInfo {
    pub(crate) fn new(name: String, size: i64) -> Self {
        Self {
            media_type: mime_guess::from_path(&name).first_or_octet_stream().to_string(),
            name,
            size,
        }
    }
}

/// Content that suits its resource's type.
pub(super) enum Checked {
    Text(String),
    App(AppInput),
}

impl ContentInput {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    /// The faults that show without knowing the type.
    pub(super) fn check_size(&self) -> Result<()> {
        Ok(check_text("content.text", self.text.as_deref().unwrap_or_default(), MAX_TEXT)?)
    }

    fn names_an_account(&self) -> bool {
        [&self.secret, &self.client_id, &self.client_secret].into_iter().any(Option::is_some)
            || [&self.header, &self.scheme].into_iter().any(Option::is_some)
            || self.auth.is_some()
            || self.start_afresh.is_some()
    }

    pub(super) fn check(mut self, service: &Service, kind: ResourceType) -> Result<Checked> {
        use ResourceType::*;
        self.check_size()?;
        match (kind, self.text.take(), self.url.take(), self.names_an_account()) {
            (Prompt, Some(text), None, false) => prompt::check(&text).map(|()| Checked::Text(text)),
            (Skill, Some(text), None, false) => {
                skill::FrontMatter::parse(&text).map(|_| Checked::Text(text))
            }
            (ConnectedApp, None, Some(url), _) => app::check(service, &url, self).map(Checked::App),
            (Prompt | Skill, ..) => {
                Err(Error::invalid(format!("a {kind}'s content is {{\"text\": …}}")))
            }
            (ConnectedApp, ..) => {
                Err(Error::invalid("a connected app's content is {\"url\": …, \"secret\": …}"))
            }
            (Artifact, ..) => {
                Err(Error::invalid("an artifact's content is a file: PUT /v1/resources/{id}/file"))
            }
            (Agent | KnowledgeBase, ..) => {
                Err(Error::invalid(format!("the content of type {kind} is always null")))
            }
        }
    }
}

impl Checked {
    pub async fn save(self, proof: &Locked<'_, Write>) -> Result<()> {
        match self {
            Self::Text(text) => {
                super::versions::save(proof, &text, None, super::Unchanged::Skip).await.map(drop)
            }
            Self::App(input) => {
                proof.writer.service().subject::<Catalogue>().apps.save(proof, input).await
            }
        }
    }
}

pub(super) async fn load(proof: &Authorized<Read>) -> Result<Option<Content>> {
    let (db, org, id) = (proof.caller().db(), proof.org(), proof.id());
    let files = async || -> Result<Vec<FileInfo>> {
        let sizes = contents::file_sizes(db, org, id).await?;
        Ok(sizes.into_iter().map(|(name, size)| FileInfo::new(name, size)).collect())
    };
    Ok(match proof.kind() {
        ResourceType::Agent | ResourceType::KnowledgeBase => None,
        ResourceType::Prompt => {
            let text = contents::text(db, org, id).await?;
            text.map(|text| Content::Prompt { arguments: prompt::arguments(&text), text })
        }
        ResourceType::Skill => match contents::text(db, org, id).await? {
            Some(text) => Some(Content::Skill { text, files: files().await? }),
            None => None,
        },
        ResourceType::Artifact if artifact::is_withheld(proof).await? => {
            Some(Content::Withheld { withheld: true })
        }
        ResourceType::Artifact => files().await?.pop().map(|file| Content::Artifact { file }),
        ResourceType::ConnectedApp => {
            let apps = &proof.caller().service().subject::<Catalogue>().apps;
            apps.load(proof).await?.map(Content::ConnectedApp)
        }
    })
}
