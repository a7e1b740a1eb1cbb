//! What a template knows of any request, signed in or not.

use std::convert::Infallible;
use std::fmt::Display;

use axum::extract::FromRequestParts;
use axum::http::header::{ACCEPT_LANGUAGE, COOKIE};
use axum::http::request::Parts;
use cookie::Cookie;
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;
use url::form_urlencoded;
use viewshed_identity::directory::me::Preferences;

use super::strings::Message;
use super::{Language, asset};

pub const THEMES: [&str; 3] = ["system", "light", "dark"];

#[derive(Clone)]
pub struct Visit {
    pub language: Language,
    pub theme: &'static str,
    pub(super) zone: TimeZone,
    pub(super) path: String,
    params: Vec<(String, String)>,
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::new(parts))
    }
}

impl Visit {
    pub(super) fn new(parts: &Parts) -> Self {
        let header = |name| parts.headers.get_all(name).iter().flat_map(|value| value.to_str());
        // Scripts set these, so they are neither HttpOnly nor secret.
        let preference = |name: &str| {
            let mut cookies = header(COOKIE).flat_map(Cookie::split_parse).flatten();
            cookies.find(|cookie| cookie.name() == name)?.value_raw()
        };
        let language = preference("viewshed_language").or_else(|| header(ACCEPT_LANGUAGE).next());
        let theme = preference("viewshed_theme");
        let zone = preference("viewshed_zone").and_then(|name| TimeZone::get(name).ok());
        let query = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        Self {
            language: Language::choose(language.unwrap_or_default()),
            theme: THEMES.into_iter().find(|known| Some(*known) == theme).unwrap_or(THEMES[0]),
            zone: zone.unwrap_or(TimeZone::UTC),
            path: parts.uri.path().into(),
            params: (query.into_owned())
                .filter(|(_, value)| !value.is_empty() && !value.contains('\0'))
                .collect(),
        }
    }

    /// What a person or the directory chose beats what the browser asks for.
    pub(super) fn prefer(&mut self, chosen: &Preferences) {
        let language = chosen.locale.as_deref().and_then(Language::find);
        self.language = language.unwrap_or(self.language);
        if let Some(zone) = chosen.timezone.as_deref().and_then(|name| TimeZone::get(name).ok()) {
            self.zone = zone;
        }
    }

    /// Goes on as if the query did not have this parameter.
    pub(super) fn forget(&mut self, name: &str) {
        self.params.retain(|(key, _)| key != name);
    }

    pub fn t(&self, key: impl Display) -> Message {
        self.language.t(key)
    }

    /// The message `FAMILY-MEMBER`, such as `type-agent`.
    pub fn of(&self, family: &str, member: impl Display) -> Message {
        self.t(format_args!("{family}-{member}"))
    }

    pub fn number(&self, number: impl Display) -> String {
        self.language.number(number)
    }

    pub fn asset(&self, path: &str) -> String {
        asset(path)
    }

    pub fn other_language(&self) -> Language {
        Language::ALL.into_iter().find(|other| *other != self.language).unwrap_or_default()
    }

    pub fn is_theme(&self, theme: &str) -> bool {
        self.theme == theme
    }

    /// A query parameter, or "".
    pub fn param(&self, name: &str) -> &str {
        self.params.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn param_is(&self, name: &str, value: impl Display) -> bool {
        let expected = value.to_string();
        self.param(name) == expected
    }

    /// A query parameter as a string, an id or an enum; none if it is absent or is not one.
    pub fn parsed<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let value = Some(self.param(name).trim()).filter(|value| !value.is_empty())?;
        serde_json::from_value(value.into()).ok()
    }

    /// The query without its page number.
    pub fn query(&self) -> String {
        self.query_without("page").finish()
    }

    /// This address with one parameter changed, back on the list's first page.
    pub fn link_with(&self, name: &str, value: impl Display) -> String {
        let query = self.query_without(name).append_pair(name, &value.to_string()).finish();
        format!("{}?{query}", self.path)
    }

    fn query_without(&self, name: &str) -> form_urlencoded::Serializer<'_, String> {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.params.iter().filter(|(key, _)| key != name && key != "page"));
        query
    }
}
