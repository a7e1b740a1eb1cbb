//! Groups from a claim. They are known only as of a person's last sign-in, so they expire.

use std::time::Duration;

use foldhash::HashMap;
use viewshed_core::{Grant, Id, Person, Refusal, Source, Target, Timestamp, Unit, UnitKind};
use viewshed_kernel::Result;
use viewshed_kernel::access::Writer;
use viewshed_kernel::access::claims::{LIFE, expired};
use viewshed_store::sso;

use super::claims::Claims;
use super::settings::Settings;
use super::{Reason, Rejection};

/// How long the admin who makes claims the source has to sign in, or to undo it.
const SAVERS_GRACE: Duration = Duration::from_hours(1);

/// What one token says of someone's groups.
pub(super) struct Membership {
    pub names: Vec<String>,
    expires_at: Timestamp,
}

impl Membership {
    pub fn read(claims: &Claims, claim: &str, now: Timestamp) -> Result<Self, Rejection> {
        let names = claims.groups(claim)?;
        let issued = claims.time("iat").unwrap_or_default().min(now);
        if now.since(issued) >= LIFE {
            return Err(Reason::ClaimsTooOld.because(format!(
                "The token was issued at {issued}, and groups are trusted for 12 hours. Check \
                 this server's clock and the provider's."
            )));
        }
        Ok(Self { names, expires_at: issued + LIFE })
    }

    /// Replaces the person's groups from claims, and leaves those of other sources alone. The
    /// writer is the server's, since a source of the directory needs no capability.
    pub async fn apply(self, writer: &Writer, mut person: Person) -> Result<()> {
        let (db, org) = (writer.db(), writer.org());
        let mut known: HashMap<String, Id> =
            sso::groups_for(db, org, &self.names).await?.into_iter().collect();
        let is_from_claim = |id: &Id| {
            let index = writer.index();
            index.unit(&Target::Group(id.clone())).is_some_and(|unit| unit.source == Source::Claim)
        };
        person.groups.retain(|group| !is_from_claim(group));
        for name in self.names {
            if let Some(group) = known.remove(&name).filter(is_from_claim) {
                person.groups.push(group);
                continue;
            }
            let id = Id::random("grp");
            sso::put_group(db, org, &name, &id).await?;
            person.groups.push(id.clone());
            let group = Unit { source: Source::Claim, ..Unit::new(UnitKind::Group, id, name) };
            writer.edit_as(Source::Claim, |draft| draft.put_unit(group))?;
        }
        person.claims_expire_at = Some(self.expires_at);
        Ok(writer.edit_as(Source::Claim, |draft| draft.put_person(person))?)
    }
}

/// The provider could not say what someone's groups are now, so the old ones stop being trusted.
pub(super) fn distrust(writer: &Writer, person: Person) -> Result<()> {
    let person = Person { claims_expire_at: Some(expired(&person, writer.now())), ..person };
    Ok(writer.edit(|draft| draft.put_person(person))?)
}

/// When a claim becomes the source, everyone must sign in before their sessions and tokens work
/// again. When it stops, its groups keep their members and rules, and are edited here.
pub(super) async fn follow_settings(
    writer: &Writer,
    old: Option<&Settings>,
    new: Option<&Settings>,
) -> Result<()> {
    let source = |settings: Option<&Settings>| {
        let giving = settings.filter(|settings| settings.gives_groups());
        giving.map(|settings| (settings.issuer.clone(), settings.groups_claim.clone()))
    };
    let from_claims = source(new).is_some();
    if source(old) == source(new) {
        return Ok(());
    }
    let (giver, taker) =
        if from_claims { (Source::Local, Source::Claim) } else { (Source::Claim, Source::Local) };
    let groups = sso::groups(writer.db(), writer.org()).await?;
    let (saver, grace) = (writer.caller()?.person(), writer.now() + SAVERS_GRACE);
    Ok(writer.edit_as(giver, |draft| {
        let index = draft.stored();
        let units = groups.into_iter().filter_map(|id| index.unit(&Target::Group(id)));
        for unit in units.filter(|unit| unit.source == giver) {
            draft.put_unit(Unit { source: taker, ..unit.clone() })?;
        }
        for person in index.people().sorted(None) {
            let end = if person.id == *saver { grace } else { expired(person, writer.now()) };
            let claims_expire_at = from_claims.then_some(end);
            draft.put_person(Person { claims_expire_at, ..person.clone() })?;
        }
        // An invitation that is still out would let someone in with their groups unknown.
        let links =
            index.credentials().filter(|held| matches!(held.grant, Grant::SignInLink { .. }));
        links.filter(|_| from_claims).for_each(|link| draft.delete_credential(&link.id));
        Ok::<_, Refusal>(())
    })?)
}
