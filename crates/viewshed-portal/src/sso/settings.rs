//! The System tab where an admin sets up single sign-on, tests it, and sees who was refused.

use askama::Template;
use viewshed_core::{Capabilities, Role, Target};
use viewshed_door::access::precondition::etag;
use viewshed_door::{Named, Page as Listed};
use viewshed_identity::directory;
use viewshed_identity::directory::people;
use viewshed_identity::sso::attempts::Attempt;
use viewshed_identity::sso::settings::{MatchBy, Settings, SettingsView};
use viewshed_identity::sso::{attempts, flow, settings};

use crate::{Page, Rendered, Result, render};

/// What suits one vendor. The admin still brings the issuer and the client.
struct Preset {
    key: &'static str,
    name: &'static str,
    issuer: &'static str,
    match_by: MatchBy,
    id_claim: &'static str,
    mcp_id_claim: Option<&'static str>,
}

static PRESETS: [Preset; 3] = [
    Preset {
        key: "entra",
        name: "Microsoft Entra ID",
        issuer: "https://login.microsoftonline.com/TENANT-ID/v2.0",
        match_by: MatchBy::ExternalId,
        id_claim: "oid",
        mcp_id_claim: Some("oid"),
    },
    Preset {
        key: "okta",
        name: "Okta",
        issuer: "https://COMPANY.okta.com/oauth2/default",
        match_by: MatchBy::ExternalId,
        id_claim: "sub",
        mcp_id_claim: Some("uid"),
    },
    Preset {
        key: "keycloak",
        name: "Keycloak",
        issuer: "https://HOST/realms/REALM",
        match_by: MatchBy::Email,
        id_claim: "sub",
        mcp_id_claim: None,
    },
];

#[derive(Template)]
#[template(path = "sso/settings.html")]
struct SignInPage {
    page: Page,
    saved: Option<SettingsView>,
    form: Settings,
    preset: Option<&'static Preset>,
    redirect_uri: String,
    test: Option<Attempt>,
    attempts: Listed<Attempt>,
}

pub async fn is_set_up(page: &Page) -> Result<bool> {
    Ok(settings::get(&page.caller).await?.is_some_and(|saved| saved.settings.enabled))
}

pub async fn show(page: Page) -> Rendered {
    let saved = settings::get(&page.caller).await?;
    // A new provider starts off, so that it is tested before anyone depends on it.
    let untried = || Settings { enabled: false, ..Settings::default() };
    let mut form = saved.as_ref().map_or_else(untried, |saved| saved.settings.clone());
    let preset = PRESETS.iter().find(|preset| preset.key == page.param("preset"));
    if let Some(preset) = preset {
        form.match_by = preset.match_by;
        form.id_claim = preset.id_claim.into();
        form.mcp_id_claim = preset.mcp_id_claim.map(String::from);
    }
    render(&SignInPage {
        redirect_uri: page.caller.service().link(flow::CALLBACK),
        test: attempts::last_test(&page.caller).await?,
        attempts: attempts::list(&page.caller, &page.paging()).await?,
        page,
        saved,
        form,
        preset,
    })
}

impl SignInPage {
    fn etag(&self) -> String {
        etag(&self.saved.as_ref().map(|saved| &saved.settings))
    }

    fn issuer_example(&self) -> &str {
        self.preset.map_or("https://id.example.com", |preset| preset.issuer)
    }

    fn secret_hint(&self) -> &str {
        let is_stored = self.saved.as_ref().is_some_and(|saved| saved.has_secret);
        if is_stored { "sso-secret-stored" } else { "sso-secret-new" }
    }

    fn person(&self, attempt: &Attempt) -> Option<Named> {
        directory::named(&self.page.caller, &Target::Person(attempt.person.clone()?))
    }

    /// Whether the test shows that this admin would sign in as a record that is not an admin.
    fn needs_link(&self, person: &Named) -> bool {
        let details = people::get(&self.page.caller, &person.id).ok().and_then(|view| view.details);
        self.page.person.capabilities == Capabilities::all()
            && details.is_some_and(|details| !details.roles.contains(&Role::ADMIN))
    }
}
