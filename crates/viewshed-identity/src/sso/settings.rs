//! An organisation's identity provider. Whoever sets it decides who signs in as whom.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capability, Refusal, check_line, check_text, limits};
use viewshed_kernel::access::{claims, precondition};
use viewshed_kernel::audit::{Event, Flag};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result, Service};
use viewshed_store::sealed::Place;
use viewshed_store::sso;

use super::issuer::Issuer;
use super::provider::Provider;
use super::{access_tokens, flow, groups};

const LONGEST_ADDRESS: usize = 500;
const LONGEST_SECRET: usize = 4_000;

/// What a first sign-in is matched on. Later ones go by issuer and subject.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MatchBy {
    /// The claim `id_claim`, against the SCIM `externalId`.
    #[default]
    ExternalId,
    /// An email that the provider has verified.
    Email,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = SignInSettings)]
pub struct Settings {
    /// While off, only a test sign-in works.
    pub enabled: bool,
    #[schema(required)]
    pub issuer: String,
    #[schema(required)]
    pub client_id: String,
    /// Sealed, and never shown. Left out, the stored one stays unless the issuer or the client ID
    /// changes. Null removes it.
    #[serde(skip_serializing, deserialize_with = "viewshed_kernel::given")]
    #[schema(write_only)]
    pub client_secret: Option<Option<String>>,
    /// Asked for besides `openid`, with spaces between.
    pub scopes: String,
    pub match_by: MatchBy,
    pub id_claim: String,
    /// Makes this claim a source of groups.
    pub groups_claim: Option<String>,
    /// An audience that access tokens may have instead of the MCP endpoint's address.
    pub mcp_audience: Option<String>,
    /// The scopes that MCP clients are told to ask for.
    pub mcp_scopes: Option<String>,
    /// The access token's claim that holds the SCIM `externalId`, where its subject is not the ID
    /// token's.
    pub mcp_id_claim: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            issuer: String::new(),
            client_id: String::new(),
            client_secret: None,
            scopes: "profile email".into(),
            match_by: MatchBy::default(),
            id_claim: "sub".into(),
            groups_claim: None,
            mcp_audience: None,
            mcp_scopes: None,
            mcp_id_claim: None,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = SignInState)]
pub struct SettingsView {
    pub settings: Settings,
    pub has_secret: bool,
    /// To register at the provider.
    pub redirect_uri: String,
    /// Active people whose sessions and tokens wait for a sign-in, since their groups are too old.
    pub awaiting_sign_in: usize,
}

impl Settings {
    pub fn gives_groups(&self) -> bool {
        self.enabled && self.groups_claim.is_some()
    }

    /// Forgives what pasting adds, and refuses the faults that show in the settings alone.
    fn tidy(&mut self, service: &Service) -> Result<()> {
        self.issuer = self.issuer.trim().replace("/.well-known/openid-configuration", "");
        check_line("issuer", &self.issuer, LONGEST_ADDRESS)?;
        let reachable = service.config().egress.check(&self.issuer);
        reachable.map_err(|error| Error::invalid(format!("issuer: {error}")))?;
        let texts = [
            ("client_id", Some(&mut self.client_id), LONGEST_ADDRESS),
            ("client_secret", self.client_secret.as_mut().and_then(Option::as_mut), LONGEST_SECRET),
            ("id_claim", Some(&mut self.id_claim), limits::NAME),
            ("groups_claim", self.groups_claim.as_mut(), limits::NAME),
            ("mcp_audience", self.mcp_audience.as_mut(), LONGEST_ADDRESS),
            ("mcp_scopes", self.mcp_scopes.as_mut(), LONGEST_ADDRESS),
            ("mcp_id_claim", self.mcp_id_claim.as_mut(), limits::NAME),
        ];
        for (field, text, most) in texts {
            let Some(text) = text else { continue };
            *text = text.trim().into();
            check_line(field, text, most)?;
        }
        check_text("scopes", &self.scopes, LONGEST_ADDRESS)?;
        if self.mcp_audience.as_ref() == Some(&self.client_id) {
            return Err(Error::invalid(
                "mcp_audience must not be the client ID, or an ID token would open MCP",
            ));
        }
        // An address that nobody verified must not be able to name an account.
        if self.mcp_id_claim.as_deref() == Some("email")
            || (self.match_by == MatchBy::ExternalId && self.id_claim == "email")
        {
            return Err(Error::invalid("to match on the email claim, set match_by to email"));
        }
        Ok(())
    }

    fn is_same_client(&self, other: &Self) -> bool {
        self.issuer == other.issuer && self.client_id == other.client_id
    }
}

pub(super) fn require_manager(caller: &Caller) -> Result<()> {
    caller.require(Capability::SettingsManage, "managing sign-in")
}

pub async fn get(caller: &Caller) -> Result<Option<SettingsView>> {
    require_manager(caller)?;
    Ok(Provider::load(caller.db(), caller.org()).await?.map(|provider| view(caller, provider)))
}

/// Replaces the settings. A provider that is on, or new, must answer first.
pub async fn save(
    caller: &Caller,
    mut settings: Settings,
    if_match: Option<&str>,
) -> Result<SettingsView> {
    let (service, org) = (caller.service(), caller.org());
    settings.tidy(service)?;
    require_manager(caller)?;
    if access_tokens::addresses(service, caller.org_slug()).contains(&settings.client_id) {
        return Err(Error::invalid("client_id must not be the MCP endpoint's address"));
    }
    let known = Provider::load(caller.db(), org).await?;
    if settings.enabled || known.is_none_or(|known| known.settings.issuer != settings.issuer) {
        let issuer = Issuer { service, org, url: &settings.issuer };
        let answer = issuer.metadata_within(Duration::ZERO).await;
        answer.map_err(|failure| Refusal::unprocessable("provider_unusable", failure.detail))?;
    }
    let (vault, place) = (service.vault().await?, Place::sign_in_secret(org));

    let writer = caller.write().await?;
    require_manager(caller)?;
    let old = Provider::load(writer.db(), org).await?;
    let old_secret = old.as_ref().and_then(|old| old.sealed_secret.clone());
    let old = old.map(|old| old.settings);
    precondition::check(&precondition::etag(&old), if_match)?;
    let sealed_secret = match settings.client_secret.take() {
        Some(new) => new.map(|new| vault.seal(&place, new.as_bytes())).transpose()?,
        // Otherwise the stored secret could be sent to an issuer of the saver's choosing.
        None if old_secret.is_some()
            && old.as_ref().is_some_and(|old| !old.is_same_client(&settings)) =>
        {
            let detail = "the issuer or the client ID changed, so give the client secret again";
            return Err(Refusal::unprocessable("secret_required", detail).into());
        }
        None => old_secret.clone(),
    };
    let switch = (settings.issuer.as_str(), settings.enabled);
    sso::put_provider(writer.db(), org, switch, &settings, sealed_secret.clone()).await?;
    groups::follow_settings(&writer, old.as_ref(), Some(&settings)).await?;
    let mut after = serde_json::json!(settings);
    after["secret_changed"] = (sealed_secret != old_secret).into();
    writer.audit(Event::new("sign_in.changed").flag(Flag::SignInControl).before(old).after(after));
    writer.commit().await?;
    Ok(view(caller, Provider { org: org.clone(), settings, sealed_secret }))
}

/// Forgets the provider. Sessions go on, and pins wait in case it returns.
pub async fn delete(caller: &Caller) -> Result<()> {
    let writer = caller.write().await?;
    require_manager(caller)?;
    let old = Provider::load(writer.db(), caller.org()).await?.ok_or(Error::NotFound)?.settings;
    sso::delete_provider(writer.db(), caller.org()).await?;
    groups::follow_settings(&writer, Some(&old), None).await?;
    writer.audit(Event::new("sign_in.deleted").flag(Flag::SignInControl).before(old));
    writer.commit().await
}

fn view(caller: &Caller, Provider { settings, sealed_secret, .. }: Provider) -> SettingsView {
    let index = caller.index();
    let mut awaiting = index.people();
    awaiting.retain(|person| person.is_active() && claims::are_stale(person));
    SettingsView {
        settings,
        has_secret: sealed_secret.is_some(),
        redirect_uri: caller.service().link(flow::CALLBACK),
        awaiting_sign_in: awaiting.total(),
    }
}
