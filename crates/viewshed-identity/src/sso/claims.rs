//! Reading what a token says of an account.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value};
use viewshed_core::{Timestamp, check_line, limits};

use super::settings::{MatchBy, Settings};
use super::{Reason, Rejection};

#[derive(Deserialize)]
pub(super) struct Claims(Map<String, Value>);

impl Claims {
    /// A JWT's payload. It proves nothing until the token is verified.
    pub fn unverified(jwt: &str) -> Option<Self> {
        let payload = jwt.split('.').nth(1)?.trim_end_matches('=');
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()
    }

    /// A claim by its name or, as in `realm_access.roles`, by its path.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let nested = || {
            let mut steps = name.split('.');
            let first = self.0.get(steps.next()?);
            steps.fold(first, |found, step| found?.get(step))
        };
        self.0.get(name).or_else(nested).filter(|value| !value.is_null())
    }

    /// A claim that is one line of text, or a number.
    pub fn text(&self, name: &str) -> Option<String> {
        line(self.get(name)?, limits::EMAIL)
    }

    pub fn time(&self, name: &str) -> Option<Timestamp> {
        let seconds = Duration::try_from_secs_f64(self.get(name)?.as_f64()?).ok()?;
        Some(Timestamp::default() + seconds)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn subject(&self) -> Result<String, Rejection> {
        self.required("sub")
    }

    pub fn required(&self, name: &str) -> Result<String, Rejection> {
        self.text(name).ok_or_else(|| {
            Reason::ClaimMissing.because(format!(
                "The token has no {name:?} claim with one line of text. Ask for the scope that \
                 carries it, or match on another claim."
            ))
        })
    }

    pub fn verified_email(&self) -> Result<String, Rejection> {
        let email = self.required("email")?;
        if self.is_true("email_verified") {
            return Ok(email);
        }
        Err(Reason::EmailUnverified.because(format!(
            "The provider does not say that {email} is verified (email_verified). Verify it \
             there, or match on the SCIM externalId."
        )))
    }

    /// The groups that a claim lists. Unknown membership is never read as none.
    pub fn groups(&self, claim: &str) -> Result<Vec<String>, Rejection> {
        let is_elsewhere = self.get("_claim_names").is_some_and(|names| names.get(claim).is_some());
        if is_elsewhere || (claim != "roles" && self.is_true("hasgroups")) {
            return Err(Reason::GroupsOverage.because(
                "The account is in too many groups for the token to list, so a deny rule could \
                 miss it. Send only the groups assigned to this application, or take groups from \
                 SCIM.",
            ));
        }
        let values = match self.get(claim) {
            Some(Value::Array(values)) => values.as_slice(),
            Some(single) => std::slice::from_ref(single),
            None => {
                return Err(Reason::GroupsMissing.because(format!(
                    "The token has no {claim:?} claim, so a deny rule could miss this account. \
                     Add the claim at the provider. If it leaves out an empty list, put everyone \
                     in one group."
                )));
            }
        };
        let groups: Option<Vec<_>> = values.iter().map(|value| line(value, limits::NAME)).collect();
        let groups = groups.filter(|groups| groups.len() <= limits::GROUPS_PER_PERSON);
        groups.map(|groups| groups.into_iter().unique().collect()).ok_or_else(|| {
            Reason::GroupsMissing.because(format!(
                "The {claim:?} claim must list at most {} names, each of 1 to {} characters.",
                limits::GROUPS_PER_PERSON,
                limits::NAME
            ))
        })
    }

    /// Whether something that the settings need is absent. Many providers keep ID tokens small.
    pub fn are_incomplete(&self, settings: &Settings) -> bool {
        let matched = match settings.match_by {
            MatchBy::ExternalId => vec![settings.id_claim.as_str()],
            MatchBy::Email => vec!["email", "email_verified"],
        };
        let mut needed = matched.into_iter().chain(settings.groups_claim.as_deref());
        needed.any(|name| self.get(name).is_none())
    }

    /// Fills the gaps from the UserInfo endpoint's answer, if that is about the same account.
    pub fn complete_with(&mut self, Self(mut more): Self) {
        if more.get("sub") != self.0.get("sub") {
            return;
        }
        // `email_verified` speaks only of the address that it came with.
        if self.get("email").is_none() {
            self.0.retain(|name, _| !matches!(name.as_str(), "email" | "email_verified"));
        } else if self.get("email") != more.get("email") {
            more.remove("email_verified");
        }
        more.append(&mut self.0);
        self.0 = more;
    }

    fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| *value == true || *value == "true")
    }
}

fn line(value: &Value, most: usize) -> Option<String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    check_line("claim", &text, most).is_ok().then_some(text)
}
