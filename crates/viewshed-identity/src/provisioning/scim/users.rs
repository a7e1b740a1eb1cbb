//! Writing users: the document is kept, and the person follows it in the same transaction.

use itertools::Itertools;
use serde_json::{Value, json};
use viewshed_core::{Draft, Id, Person, Refusal, Source, Unit, UnitKind, check_line, limits};
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::provisioning::{self, Sent};

use super::operation::Operation;
use super::schema::ENTERPRISE;
use super::values::value_fault;
use super::view::{self, department_in};
use super::{Base, Kind, patch, records, taken};
use crate::provisioning::{names, user_types};

/// A user that the provider deleted comes back as the same person, with the denies that name them.
pub(super) async fn create(operator: &Operator, operations: Vec<Operation>) -> Result<Id> {
    let new = patch::apply(json!({"active": true}), operations)?;
    let by_name = ("userName", user_name(&new)?);
    let identity = new["externalId"].as_str().map_or(by_name, |id| ("externalId", id));
    let writer = operator.write().await?;
    let mut earlier = records::having(writer.db(), writer.org(), Kind::User, identity).await?;
    earlier.retain(|sent| sent.deleted && sent.document.0["externalId"] == new["externalId"]);
    let earlier = earlier.into_iter().max_by_key(|sent| sent.modified_at);
    let id = earlier.as_ref().map_or_else(|| Id::random("per"), |sent| sent.id.clone());
    let old = earlier.as_ref().map(|sent| sent.document.0.clone()).unwrap_or_default();
    check_unique(&writer, &id, &Value::Null, &new).await?;
    save(writer, &id, earlier, &old, new).await?;
    Ok(id)
}

pub(super) async fn update(
    operator: &Operator,
    id: Id,
    base: Base,
    operations: Vec<Operation>,
) -> Result<()> {
    let writer = operator.write().await?;
    let (sent, mut old) = current(&writer, &id).await?;
    let start = match base {
        Base::Current => old.clone(),
        Base::Blank => json!({"active": old["active"]}),
    };
    let mut new = patch::apply(start, operations)?;
    user_name(&new)?;
    // A department that was set here stays, and stays ours, until the provider speaks of it.
    let is_ours = sent.as_ref().is_none_or(|sent| department_in(&sent.document.0).is_none());
    let untouched = if base == Base::Current { department_in(&old) } else { None };
    if is_ours && department_in(&new) == untouched {
        for document in [&mut old, &mut new] {
            document[ENTERPRISE]["department"] = Value::Null;
            patch::prune(document);
        }
    }
    check_unique(&writer, &id, &old, &new).await?;
    save(writer, &id, sent, &old, new).await
}

pub(super) async fn delete(operator: &Operator, id: Id) -> Result<()> {
    let writer = operator.write().await?;
    let (sent, document) = current(&writer, &id).await?;
    let document = sent.as_ref().map_or(document, |sent| sent.document.0.clone());
    records::save(&writer, (Kind::User, &id), sent.as_ref(), document, true).await?;
    let person = writer.index().person(&id).cloned().ok_or(Error::NotFound)?;
    writer.edit(|draft| draft.put_person(Person { disabled: true, ..person }))?;
    writer.commit().await
}

async fn current(writer: &Writer, id: &Id) -> Result<(Option<Sent>, Value)> {
    let sent = records::one(writer.db(), writer.org(), Kind::User, id).await?;
    let index = writer.index();
    let person = view::seen_person(&index, id, sent.as_ref()).ok_or(Error::NotFound)?;
    let document = view::user(&index, person, sent.as_ref());
    Ok((sent, document))
}

async fn check_unique(writer: &Writer, id: &Id, old: &Value, new: &Value) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    for name in ["userName", "externalId"] {
        let Some(value) = new[name].as_str().filter(|_| new[name] != old[name]) else { continue };
        let holders = records::having(db, org, Kind::User, (name, value)).await?;
        if let Some(other) = holders.iter().find(|sent| sent.id != *id && !sent.deleted) {
            return Err(taken(name, value, &other.id));
        }
    }
    // Until SCIM writes someone, their userName is their email.
    let value = user_name(new)?;
    let holder = writer.index().person_by_email(value.trim()).map(|person| person.id.clone());
    if let Some(other) = holder.filter(|other| other != id && new["userName"] != old["userName"])
        && records::one(db, org, Kind::User, &other).await?.is_none()
    {
        return Err(taken("userName", value, &other));
    }
    Ok(())
}

async fn save(writer: Writer, id: &Id, sent: Option<Sent>, old: &Value, new: Value) -> Result<()> {
    let stored = writer.index().person(id).cloned();
    let mut person = stored.clone().unwrap_or_else(|| {
        Person::new(id.clone(), new["userName"].as_str().unwrap_or_default(), no_email(id))
    });
    describe(&mut person, old, &new);
    if stored.is_none_or(|stored| stored.email != person.email) {
        free_email(&writer, id, &person.email).await?;
    }
    let mapped = provisioning::user_types(writer.db(), writer.org()).await?;
    let group_of = |document: &Value| user_types::group_of(&mapped, document["userType"].as_str()?);
    let former_group = group_of(old);
    person.groups.retain(|group| Some(group) != former_group);
    person.groups.extend(group_of(&new).cloned());
    writer.edit_as(Source::Scim, |draft| {
        person.department = match (department_in(old), department_in(&new)) {
            (_, Some(name)) => Some(department(draft, name, person.department.as_ref())?),
            (Some(_), None) => None,
            (None, None) => person.department.take(),
        };
        draft.put_person(person)
    })?;
    if sent.as_ref().is_none_or(|sent| sent.deleted || sent.document.0 != new) {
        records::save(&writer, (Kind::User, id), sent.as_ref(), new, false).await?;
    }
    writer.commit().await
}

/// Sets what the document says of a person, and leaves the rest.
fn describe(person: &mut Person, old: &Value, new: &Value) {
    let parts = ["givenName", "familyName"].iter().filter_map(|part| new["name"][part].as_str());
    let spelt_out = Some(parts.format(" ").to_string()).filter(|name| !name.is_empty());
    let name = new["displayName"].as_str().or(new["name"]["formatted"].as_str());
    if let Some(name) = name.or(spelt_out.as_deref()) {
        person.name = name.split_whitespace().join(" ");
    }
    let emails = new["emails"].as_array().into_iter().flatten();
    let best = (emails.filter(|email| email["value"].is_string()))
        .min_by_key(|email| (email["primary"] != true, email["type"] != "work"));
    let user_name = new["userName"].as_str().filter(|name| Person::check_email(name).is_ok());
    if let Some(email) = best.and_then(|email| email["value"].as_str()).or(user_name) {
        person.email = email.trim().into();
    }
    person.disabled = new["active"].as_bool().map_or(person.disabled, |active| !active);

    // People choose these themselves too, so only a change at the provider overrides them.
    let changed = |name: &str| new[name].as_str().filter(|_| new[name] != old[name]);
    let tags = ["preferredLanguage", "locale"].into_iter().filter_map(changed);
    let mut tags = tags.map(|tag| tag.replace('_', "-"));
    if let Some(locale) = tags.find(|tag| Person::check_locale(tag).is_ok()) {
        person.locale = locale;
    }
    if let Some(zone) = changed("timezone").filter(|zone| Person::check_timezone(zone).is_ok()) {
        person.timezone = zone.into();
    }
}

/// The department of that name, made if there is none.
fn department(draft: &mut Draft, name: &str, current: Option<&Id>) -> Result<Id, Refusal> {
    let (name, key) = (name.split_whitespace().join(" "), names::key(name));
    let all = draft.stored().units(UnitKind::Department);
    let named: Vec<_> = all.sorted(None).filter(|unit| names::key(&unit.name) == key).collect();
    match (named.iter().find(|unit| Some(&unit.id) == current), &named[..]) {
        (Some(unit), _) | (None, [unit]) => Ok(unit.id.clone()),
        (None, []) => {
            let id = Id::random("dep");
            let made = draft.put_unit(Unit::new(UnitKind::Department, id.clone(), name));
            made.map(|()| id).map_err(|why| why.at("department"))
        }
        // A deny may name only one of them.
        _ => Err(value_fault(format!("several departments are called {name:?}; rename one"))),
    }
}

/// A deleted user gives up their address to a newcomer, who gets nothing else of theirs.
async fn free_email(writer: &Writer, id: &Id, email: &str) -> Result<()> {
    let holder = writer.index().person_by_email(email).filter(|other| other.id != *id).cloned();
    let Some(holder) = holder else { return Ok(()) };
    let sent = records::one(writer.db(), writer.org(), Kind::User, &holder.id).await?;
    if holder.disabled && sent.is_some_and(|sent| sent.deleted) {
        writer.edit(|draft| draft.put_person(Person { email: no_email(&holder.id), ..holder }))?;
    }
    Ok(())
}

/// SCIM does not require an email, and the directory does.
fn no_email(id: &Id) -> String {
    format!("{id}@no-email.invalid")
}

fn user_name(document: &Value) -> Result<&str, Refusal> {
    let name = document["userName"].as_str().ok_or_else(|| value_fault("userName is required"))?;
    check_line("userName", name, limits::NAME).map(|()| name)
}
