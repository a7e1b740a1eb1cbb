//! Keeps what a provider sent, and the terms by which it is found again.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};
use viewshed_core::Id;
use viewshed_kernel::Result;
use viewshed_kernel::access::Writer;
use viewshed_kernel::audit::{Event, Flag};
use viewshed_store::provisioning::{self, Sent};
use viewshed_store::{Db, Json};

use super::schema::{self, Attribute};
use super::{Kind, filter};

const INDEXED: [&str; 5] = ["userName", "externalId", "emails.value", "displayName", "userType"];
/// Keeps a term within PostgreSQL's limit on an index entry. What a term finds is checked again.
const TERM_CHARACTERS: usize = 400;

/// The term for a value of an attribute, if that attribute is indexed.
pub(super) fn term(path: &[&Attribute], value: &str) -> Option<String> {
    let name = path.iter().map(|step| step.name).join(".");
    let term = format!("{name}:{}", path.last()?.comparable(value));
    INDEXED.contains(&name.as_str()).then(|| term.chars().take(TERM_CHARACTERS).collect())
}

pub(super) async fn one(db: &Db, org: &Id, kind: Kind, id: &Id) -> Result<Option<Sent>> {
    Ok(provisioning::sent(db, org, kind, std::slice::from_ref(id)).await?.pop())
}

/// The records, deleted ones too, whose simple attribute `name` has this value.
pub(super) async fn having(
    db: &Db,
    org: &Id,
    kind: Kind,
    (name, value): (&str, &str),
) -> Result<Vec<Sent>> {
    let path = schema::resolve(kind, name).unwrap_or_default();
    let Some(term) = term(&path, value) else { return Ok(Vec::new()) };
    let ids = provisioning::with_term(db, org, kind, &term).await?;
    let mut found = provisioning::sent(db, org, kind, &ids).await?;
    let comparable = |text: &str| path[0].comparable(text);
    found.retain(|sent| sent.document.0[name].as_str().map(comparable) == Some(comparable(value)));
    Ok(found)
}

pub(super) async fn save(
    writer: &Writer,
    (kind, id): (Kind, &Id),
    old: Option<&Sent>,
    document: Value,
    deleted: bool,
) -> Result<()> {
    let (db, org, now) = (writer.db(), writer.org(), writer.now());
    let old_terms = old.map(|old| terms(kind, &old.document.0)).unwrap_or_default();
    provisioning::change_terms(db, org, (kind, id), &old_terms, &terms(kind, &document)).await?;
    let created_at = old.map_or(now, |old| old.created_at);
    let document = Json(document);
    let new = Sent { id: id.clone(), document, deleted, created_at, modified_at: now };
    if kind == Kind::User {
        audit_identity(writer, old, &new);
    }
    Ok(provisioning::put(db, org, kind, new).await?)
}

pub(super) async fn delete(writer: &Writer, kind: Kind, old: &Sent) -> Result<()> {
    let (db, org, old_terms) = (writer.db(), writer.org(), terms(kind, &old.document.0));
    provisioning::change_terms(db, org, (kind, &old.id), &old_terms, &BTreeSet::new()).await?;
    Ok(provisioning::delete(db, org, kind, &old.id).await?)
}

fn terms(kind: Kind, document: &Value) -> BTreeSet<String> {
    let terms_of = |path: schema::Path| {
        let values = filter::values(document, &path).into_iter();
        values.filter_map(move |value| term(&path, value.as_str()?))
    };
    INDEXED.iter().filter_map(|name| schema::resolve(kind, name)).flat_map(terms_of).collect()
}

/// The person's own record is audited like any other. This adds what only SCIM knows of them.
fn audit_identity(writer: &Writer, old: Option<&Sent>, new: &Sent) {
    let state = |Sent { document: Json(sent), deleted, .. }: &Sent| {
        json!({
            "user_name": sent["userName"], "external_id": sent["externalId"],
            "user_type": sent["userType"], "deleted": deleted,
        })
    };
    let (before, after) = (old.map(state), state(new));
    if before.as_ref() == Some(&after) {
        return;
    }
    // Sign-in matches by externalId, so changing one decides who signs in as this person.
    let is_relinked = before.as_ref().map_or(&Value::Null, |before| &before["external_id"])
        != &after["external_id"];
    let flag =
        (is_relinked && writer.index().person(&new.id).is_some()).then_some(Flag::SignInControl);
    let event = Event::new("scim_user.changed").subject(&new.id).flag(flag);
    writer.audit(event.before(before).after(after));
}
