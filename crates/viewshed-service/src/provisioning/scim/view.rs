//! Users and groups as SCIM reads them: what was sent, under what the directory says now.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use viewshed_core::{Id, Index, Person, Source, Target};
use viewshed_store::Db;
use viewshed_store::provisioning::{self, Sent};

use super::schema::{self, ENTERPRISE, Path};
use super::{Kind, location, patch};
use crate::provisioning::names;
use crate::{Operator, Result};

/// The attributes that a request asks for, or asks to have left out.
#[derive(Debug, Default)]
pub struct Projection {
    pub attributes: Vec<String>,
    pub excluded: Vec<String>,
}

/// A [`Projection`] onto one kind of resource.
pub(super) struct Shape {
    only: Option<Vec<Path>>,
    excluded: Vec<Path>,
}

/// Which of a group's members to list. Listing all takes time in proportion to their number.
#[derive(Clone, Copy)]
pub(super) enum Members<'a> {
    None,
    Only(&'a str),
    All,
}

impl Projection {
    pub(super) fn shape(&self, kind: Kind) -> Shape {
        let paths = |names: &[String]| {
            names.iter().filter_map(|name| schema::resolve(kind, name.trim())).collect()
        };
        let only = (!self.attributes.is_empty()).then(|| paths(&self.attributes));
        Shape { only, excluded: paths(&self.excluded) }
    }
}

impl Shape {
    pub fn members(&self) -> Members<'static> {
        if self.shows(&["members"]) { Members::All } else { Members::None }
    }

    pub fn cut(&self, mut document: Value) -> Value {
        if self.only.is_some() || !self.excluded.is_empty() {
            self.cut_below(&mut document, &[]);
            patch::prune(&mut document);
        }
        if document.get(ENTERPRISE).is_some() {
            document["schemas"] = json!([schema::USER, ENTERPRISE]);
        }
        document
    }

    fn cut_below(&self, value: &mut Value, above: &[&str]) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.cut_below(item, above)),
            Value::Object(fields) => fields.retain(|name, value| {
                let here = [above, &[name]].concat();
                self.cut_below(value, &here);
                self.shows(&here)
            }),
            _ => {}
        }
    }

    fn shows(&self, names: &[&str]) -> bool {
        let agrees = |path: &Path| path.iter().zip(names).all(|(step, name)| step.name == *name);
        let is_asked_for = self.only.as_ref().is_none_or(|only| only.iter().any(agrees));
        let is_excluded = self.excluded.iter().any(|p| p.len() <= names.len() && agrees(p));
        matches!(names, ["id" | "schemas"]) || (is_asked_for && !is_excluded)
    }
}

/// The documents of those `ids` that SCIM sees, in the same order.
pub(super) async fn documents(
    operator: &Operator,
    db: &Db,
    kind: Kind,
    ids: &[Id],
    members: Members<'_>,
) -> Result<Vec<Value>> {
    let org = operator.org();
    let sent = provisioning::sent(db, org, kind, ids).await?;
    let sent: BTreeMap<&Id, &Sent> = sent.iter().map(|sent| (&sent.id, sent)).collect();
    // The groups that follow a userType, or the deleted users: the index cannot tell them apart.
    let left_out = match (kind, members) {
        _ if ids.is_empty() => Default::default(),
        (Kind::User, _) => {
            provisioning::user_types(db, org).await?.into_iter().map(|(_, id)| id).collect()
        }
        (Kind::Group, Members::None) => Default::default(),
        (Kind::Group, _) => provisioning::deleted_users(db, org).await?,
    };
    let (index, service) = (operator.index(), operator.service());
    let schema::ResourceType { name, urn, .. } = schema::resource_type(kind);
    let document = |id: &Id| {
        let sent = sent.get(id).copied();
        let mut document = match kind {
            Kind::User => {
                let person = seen_person(&index, id, sent)?;
                let mut document = user(&index, person, sent);
                let groups = person.groups.iter().filter(|group| !left_out.contains(*group));
                document["groups"] = (groups
                    .filter_map(|id| index.unit(&Target::Group(id.clone()))))
                .filter(|group| group.source == Source::Scim)
                .map(|group| json!({"value": group.id, "display": group.name}))
                .collect();
                document
            }
            Kind::Group => {
                let group = index.unit(&Target::Group(id.clone()))?;
                let mut document = sent?.document.0.clone();
                let listed = member_ids(&index, &group.id, members);
                document["members"] = (listed.into_iter().filter(|id| !left_out.contains(*id)))
                    .map(|id| json!({"value": id, "$ref": location(service, Kind::User, id)}))
                    .collect();
                document
            }
        };
        document["schemas"] = json!([urn]);
        document["id"] = json!(id);
        document["meta"] = json!({"resourceType": name, "location": location(service, kind, id)});
        if let Some(sent) = sent {
            document["meta"]["created"] = json!(sent.created_at);
            document["meta"]["lastModified"] = json!(sent.modified_at);
        }
        Some(document)
    };
    Ok(ids.iter().filter_map(document).collect())
}

/// SCIM sees everyone but those it deleted, and a first admin whom another record stands for.
pub(super) fn seen_person<'a>(
    index: &'a Index,
    id: &Id,
    sent: Option<&Sent>,
) -> Option<&'a Person> {
    index
        .person(id)
        .filter(|person| sent.map_or(!names::is_stood_for(index, person), |s| !s.deleted))
}

/// The attributes of a user that can be written.
pub(super) fn user(index: &Index, person: &Person, sent: Option<&Sent>) -> Value {
    let mut document = sent.map_or_else(|| json!({}), |sent| sent.document.0.clone());
    if document.get("userName").is_none() {
        document["userName"] = json!(person.email);
        document["displayName"] = json!(person.name);
        document["emails"] = json!([{"value": person.email, "type": "work", "primary": true}]);
        document["active"] = json!(true);
    }
    if let Some(active) = document.get_mut("active") {
        *active = json!(!person.disabled);
    }
    let department = person.department.clone().map(Target::Department);
    let department = department.and_then(|department| index.name_of(&department));
    if department.map(names::key) != department_in(&document).map(names::key) {
        document[ENTERPRISE]["department"] = json!(department);
        patch::prune(&mut document);
    }
    document
}

pub(super) fn department_in(document: &Value) -> Option<&str> {
    document[ENTERPRISE]["department"].as_str()
}

fn member_ids<'a>(index: &'a Index, group: &Id, members: Members) -> Vec<&'a Id> {
    match members {
        Members::None => Vec::new(),
        Members::Only(id) => {
            let member = index.person(id).filter(|person| person.groups.contains(group));
            member.map(|person| &person.id).into_iter().collect()
        }
        Members::All => {
            let members = index.members(&Target::Group(group.clone()));
            members.sorted(None).map(|person| &person.id).collect()
        }
    }
}
