//! What a template knows of a signed-in person's request.

use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use itertools::Itertools;
use jiff::tz::TimeZone;
use viewshed_catalogue::sharing::RuleView;
use viewshed_core::{Capability, Refusal, Target, Timestamp};
use viewshed_door::session::Session;
use viewshed_door::{Caller, Named, Paging, Service, session};
use viewshed_identity::directory::me;
use viewshed_identity::directory::me::Me;

use super::guard::SignedIn;
use super::strings::Message;
use super::{ApiError, Language, Result, Visit};

/// Fills rows of two, three and four cards alike.
pub const PAGE_SIZE: usize = 48;
pub const NAMES_SHOWN: usize = 3;

/// Extracting it needs a session, its CSRF token if the method is unsafe, and a capability that
/// opens the path's section.
#[derive(Clone)]
pub struct Page {
    pub caller: Caller,
    pub person: Me,
    pub csrf: String,
    pub(super) visit: Visit,
    /// How many pages the longest list drawn so far has. Copies share it.
    pub(super) pages: Arc<AtomicUsize>,
}

impl FromRequestParts<Service> for Page {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let Session { caller, secret } = session::authenticate(service, parts).await?;
        let person = me::get(&caller)?;
        let mut visit = Visit::new(parts);
        visit.prefer(&person.chosen);
        let page = Self {
            caller,
            person,
            csrf: session::csrf_token(&secret),
            visit,
            pages: Arc::default(),
        };
        if let Some(SignedIn(slot)) = parts.extensions.get() {
            slot.get_or_init(|| page.clone());
        }
        if !page.section().is_open_to(page.person.capabilities) {
            return Err(Refusal::forbidden("your roles do not open this part of the portal").into());
        }
        Ok(page)
    }
}

impl Deref for Page {
    type Target = Visit;

    fn deref(&self) -> &Visit {
        &self.visit
    }
}

impl Page {
    pub fn holds(&self, capability: Capability) -> bool {
        self.person.capabilities.has(capability)
    }

    /// Whether the person has the Access review.
    pub fn reviews(&self) -> bool {
        self.holds(Capability::VisibilityManage) || self.holds(Capability::AuditRead)
    }

    pub fn owns(&self, owner: &Option<Named>) -> bool {
        owner.as_ref().is_some_and(|owner| owner.id == self.person.id)
    }

    /// The page of a list that the query asks for. The `pager` macro links to the others.
    pub fn paging(&self) -> Paging {
        Paging { page: Some(self.page_number() as u32), ..Paging::first(PAGE_SIZE as u32) }
    }

    pub(super) fn page_number(&self) -> usize {
        self.param("page").parse::<u32>().map_or(1, |number| number.max(1) as usize)
    }

    /// In the person's own time zone.
    pub fn date(&self, at: &Timestamp) -> String {
        let format = if self.language == Language::English { "%-d %b %Y" } else { "%d/%m/%Y" };
        self.visit.zone.to_datetime(at.to_jiff()).strftime(format).to_string()
    }

    pub fn date_time(&self, at: &Timestamp) -> String {
        format!("{}, {}", self.date(at), self.time(at))
    }

    /// The time of day and its zone, such as `09:30 UTC+7`.
    pub fn time(&self, at: &Timestamp) -> String {
        let zone = &self.visit.zone;
        let local = zone.to_datetime(at.to_jiff());
        let ahead = zone.to_offset(at.to_jiff()).seconds() / 60;
        let sign = if ahead < 0 { '-' } else { '+' };
        let offset = match (ahead.abs() / 60, ahead.abs() % 60) {
            (0, 0) => String::new(),
            (hours, 0) => format!("{sign}{hours}"),
            (hours, minutes) => format!("{sign}{hours}:{minutes:02}"),
        };
        format!("{} UTC{offset}", local.strftime("%H:%M"))
    }

    pub fn zone(&self) -> TimeZone {
        self.visit.zone.clone()
    }

    pub fn zone_name(&self) -> String {
        self.zone().iana_name().unwrap_or("UTC").into()
    }

    /// Says, beside a field for a time or a day, which zone it is read in.
    pub fn zone_hint(&self) -> Message {
        self.t("zone-hint").with("zone", self.zone_name().replace('_', " "))
    }

    pub fn last_used(&self, at: &Option<Timestamp>) -> Message {
        at.map_or(self.t("never-used"), |at| self.t("last-used").with("date", self.date(&at)))
    }

    pub fn size(&self, bytes: &i64) -> String {
        match *bytes {
            ..1_000 => format!("{bytes} B"),
            1_000..1_000_000 => format!("{} KB", (bytes + 500) / 1_000),
            _ => {
                let size = format!("{:.1} MB", *bytes as f64 / 1e6);
                if self.language == Language::English { size } else { size.replace('.', ",") }
            }
        }
    }

    /// A deleted target is marked, since a namesake is somebody else.
    pub fn target_name(&self, target: &Target, name: &str, is_deleted: bool) -> String {
        if is_deleted {
            self.of("deleted", target.noun()).with("name", name).to_string()
        } else {
            name.into()
        }
    }

    pub fn rule_name(&self, rule: &RuleView) -> String {
        self.target_name(&rule.target, &rule.name, rule.deleted)
    }

    /// The first few of `total` names, and how many more there are.
    pub fn names(&self, names: impl Iterator<Item: Display>, total: usize) -> Message {
        let shown = names.take(NAMES_SHOWN).join(", ");
        self.t("names-and-more").with("names", shown).count(total.saturating_sub(NAMES_SHOWN))
    }
}
