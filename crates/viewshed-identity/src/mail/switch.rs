//! Whether an organisation's links may be mailed. Beside single sign-on they would get round the
//! provider's checks, so there an admin must ask for them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::Capability;
use viewshed_kernel::audit::Flag;
use viewshed_kernel::inside::*;
use viewshed_kernel::settings::{self, Setting};
use viewshed_kernel::{Caller, Operator, Result, Service};
use viewshed_store::{Db, invitations};

use super::Mail;
use crate::sso;

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct BesideSingleSignOn(bool);

impl Setting for BesideSingleSignOn {
    const NAME: &str = "mailed_links";
    const FLAG: Option<Flag> = Some(Flag::SignInControl);
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MailSwitch {
    /// Mail links although single sign-on is on.
    pub beside_single_sign_on: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct MailState {
    /// Whether the server was given a mail server.
    pub configured: bool,
    pub single_sign_on: bool,
    pub beside_single_sign_on: bool,
    /// Whether links are mailed, all told.
    pub on: bool,
}

impl MailState {
    /// Whether a link that was mailed earlier still works.
    pub(super) fn is_allowed(&self) -> bool {
        self.beside_single_sign_on || !self.single_sign_on
    }
}

pub async fn get(caller: &Caller) -> Result<MailState> {
    caller.require(Capability::SettingsManage, "managing sign-in")?;
    let configured = Mail::of(caller.service()).is_some();
    let single_sign_on = sso::is_on(caller.db(), caller.org()).await?;
    let BesideSingleSignOn(beside_single_sign_on) = settings::of(caller).await?;
    let state = MailState { configured, single_sign_on, beside_single_sign_on, on: false };
    Ok(MailState { on: configured && state.is_allowed(), ..state })
}

pub async fn set(caller: &Caller, switch: MailSwitch) -> Result<MailState> {
    let writer = caller.write().await?;
    caller.require(Capability::SettingsManage, "managing sign-in")?;
    settings::set(&writer, &BesideSingleSignOn(switch.beside_single_sign_on)).await?;
    writer.commit().await?;
    get(caller).await
}

pub(super) async fn allows(operator: &Operator, db: &Db) -> Result<bool> {
    let BesideSingleSignOn(beside) = settings::within(operator, db).await?;
    Ok(beside || !sso::is_on(db, operator.org()).await?)
}

/// Whether the sign-in page has its form.
pub async fn is_offered(service: &Service) -> Result<bool> {
    Ok(Mail::of(service).is_some()
        && invitations::is_mailed_anywhere(service.db(), BesideSingleSignOn::NAME).await?)
}
