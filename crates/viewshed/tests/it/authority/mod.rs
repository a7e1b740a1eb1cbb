//! When something changes hands, comes back or goes stale, its old authority does not survive.

mod admins;
mod ends;
mod owners;
mod restores;
mod returns;
mod sequences;
mod sign_in;
mod standing;
mod standing_sequences;

use std::time::Duration;

use viewshed_core::Timestamp;

use crate::operations::tamper;
use crate::support::App;

/// Makes `person`'s sign-in claims this many hours old, and has every node load that.
async fn age_claims(app: &App, person: &str, hours: u64) {
    let expiry = Timestamp::now() + Duration::from_hours(12) - Duration::from_hours(hours);
    let age =
        format!("UPDATE people SET claims_expire_at = {} WHERE id = '{person}'", expiry.micros());
    tamper(&app.store, &[&age, "UPDATE organisations SET stamp = stamp / 2 + 1"]).await;
}
