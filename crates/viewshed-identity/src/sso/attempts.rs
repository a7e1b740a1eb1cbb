//! The latest refusals and test sign-ins. They hold no token.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, Timestamp, limits};
use viewshed_kernel::input::one_line;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Page, Paging, Result, Service};
use viewshed_store::sso;

use super::Rejection;
use super::claims::Claims;

/// Counted for each cause, so that a flood of one kind does not push out the others.
const MAX_OF_A_KIND: usize = 20;
const MAX_NAMES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SignInAttemptKind)]
pub enum Kind {
    SignIn,
    Test,
    AccessToken,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = SignInAttempt)]
pub struct Attempt {
    pub id: Id,
    pub at: Timestamp,
    pub kind: Kind,
    /// Null for a test that passed.
    pub refusal: Option<Rejection>,
    /// How the provider names the account, once its token is verified.
    pub account: Option<String>,
    /// The names of the token's claims, without their values.
    pub claims: Vec<String>,
    /// Whom the account matched.
    pub person: Option<Id>,
    /// The first of the groups that a test found.
    pub groups: Vec<String>,
}

impl Attempt {
    pub(super) fn new(kind: Kind) -> Self {
        Self {
            id: Id::random("att"),
            at: Timestamp::now(),
            kind,
            refusal: None,
            account: None,
            claims: Vec::new(),
            person: None,
            groups: Vec::new(),
        }
    }

    pub(super) fn note_claims(&mut self, claims: &Claims) {
        let names = ["email", "preferred_username", "sub"];
        self.account = names.iter().find_map(|name| claims.text(name));
        self.claims =
            claims.names().take(MAX_NAMES).map(|name| one_line(name, limits::NAME)).collect();
    }

    pub(super) fn note_groups(&mut self, groups: &[String]) {
        self.groups = groups.iter().take(MAX_NAMES).cloned().collect();
    }

    /// Anyone can cause a refusal, so all of an organisation's are saved at one person's rate.
    pub(super) async fn save(&self, service: &Service, org: &Id) -> Result<()> {
        let outcome = match &self.refusal {
            Some(refusal) if self.kind != Kind::Test => {
                if service.admit_person(org, org).is_err() {
                    return Ok(());
                }
                tracing::info!(%org, attempt = %self.id, reason = ?refusal.code, "single sign-on refused");
                format!("{:?}", refusal.code)
            }
            _ => "Test".into(),
        };
        let key = (&self.id, self.at);
        Ok(sso::add_attempt(service.store(), org, key, &outcome, self, MAX_OF_A_KIND).await?)
    }
}

/// Newest first.
pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<Attempt>> {
    let window = paging.window()?;
    let key = |attempt: &Attempt| std::cmp::Reverse((attempt.at, attempt.id.clone()));
    Ok(window.of_all(all(caller).await?, key, |attempt| attempt))
}

pub async fn last_test(caller: &Caller) -> Result<Option<Attempt>> {
    Ok(all(caller).await?.into_iter().find(|attempt| attempt.kind == Kind::Test))
}

async fn all(caller: &Caller) -> Result<Vec<Attempt>> {
    caller.require(Capability::SettingsManage, "reading refused sign-ins")?;
    Ok(sso::attempts(caller.db(), caller.org()).await?)
}
