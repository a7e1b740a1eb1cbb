//! Users and groups as SCIM reads them: what was sent, under what the directory says now.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::{Value, json};
use viewshed_core::{Id, Index, Person, Source, Target};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_store::provisioning::{self, Sent};

use super::schema::{self, ENTERPRISE, Path};
use super::{Kind, location, patch};
use crate::provisioning::names;

/// Records read at once. Each can take a megabyte as a tree.
pub(super) const RECORDS_PER_READ: usize = 50;
/// A page ends early with the resource that takes it past this.
const PAGE_BYTES: usize = 8 << 20;

/// The attributes that a request asks for, or asks to have left out.
#[derive(Debug, Default)]
pub struct Projection {
    pub attributes: Vec<String>,
    pub excluded: Vec<String>,
}

/// A [`Projection`] onto one kind of resource.
struct Shape {
    only: Option<Vec<Path>>,
    excluded: Vec<Path>,
}

/// Which of a group's members to list. Listing all takes time in proportion to their number.
#[derive(Clone, Copy)]
pub(super) enum Members<'a> {
    Only(&'a str),
    All,
}

impl Projection {
    fn shape(&self, kind: Kind) -> Shape {
        let paths = |names: &[String]| {
            names.iter().filter_map(|name| schema::resolve(kind, name.trim())).collect()
        };
        let only = (!self.attributes.is_empty()).then(|| paths(&self.attributes));
        Shape { only, excluded: paths(&self.excluded) }
    }
}

impl Shape {
    fn cut(&self, mut document: Value) -> Value {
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

/// Adds the JSON of those `ids` that SCIM sees to `page`, in order, until it is full. Returns
/// whether it is. The others come off `total`.
pub(super) async fn render(
    operator: &Operator,
    kind: Kind,
    ids: &[Id],
    shown: &Projection,
    page: &mut Vec<String>,
    total: &mut usize,
) -> Result<bool> {
    if ids.is_empty() {
        return Ok(false);
    }
    let shape = shown.shape(kind);
    let has_members = kind == Kind::Group && shape.shows(&["members"]);
    let view = View::new(operator, kind, has_members).await?;
    let mut bytes: usize = page.iter().map(String::len).sum();
    for ids in ids.chunks(RECORDS_PER_READ) {
        for (id, document) in view.documents(ids).await? {
            // It was counted, and has gone since.
            let Some(document) = document else {
                *total -= 1;
                continue;
            };
            let document = shape.cut(document);
            let json = if has_members {
                // Written one by one, because a tree of them takes ten times their text.
                let members = view.members(id, Members::All).filter_map(|mut member| {
                    shape.cut_below(&mut member, &["members"]);
                    (member != json!({})).then_some(member)
                });
                with_list(&document, "members", members)
            } else {
                document.to_string()
            };
            bytes += json.len();
            page.push(json);
            if bytes > PAGE_BYTES {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The JSON of an object that has fields, and one more that lists these pieces of JSON.
pub(super) fn with_list(
    object: &Value,
    name: &str,
    items: impl IntoIterator<Item = impl std::fmt::Display>,
) -> String {
    let object = object.to_string();
    format!(r#"{},"{name}":[{}]}}"#, &object[..object.len() - 1], items.into_iter().format(","))
}

pub(super) struct View<'a> {
    operator: &'a Operator,
    kind: Kind,
    /// The groups that follow a userType, or the deleted users: the index cannot tell them apart.
    left_out: BTreeSet<Id>,
}

impl<'a> View<'a> {
    pub async fn new(operator: &'a Operator, kind: Kind, has_members: bool) -> Result<Self> {
        let (db, org) = (operator.db(), operator.org());
        let left_out = match kind {
            Kind::User => {
                provisioning::user_types(db, org).await?.into_iter().map(|(_, id)| id).collect()
            }
            Kind::Group if has_members => provisioning::deleted_users(db, org).await?,
            Kind::Group => BTreeSet::new(),
        };
        Ok(Self { operator, kind, left_out })
    }

    /// The documents of those `ids` that SCIM sees, in the same order. A group's lacks its members.
    pub async fn documents<'i>(
        &self,
        ids: &'i [Id],
    ) -> Result<impl Iterator<Item = (&'i Id, Option<Value>)>> {
        let sent = provisioning::sent(self.operator.db(), self.operator.org(), self.kind, ids);
        let sent: BTreeMap<Id, Sent> =
            sent.await?.into_iter().map(|sent| (sent.id.clone(), sent)).collect();
        Ok(ids.iter().map(move |id| (id, self.document(id, sent.get(id)))))
    }

    fn document(&self, id: &Id, sent: Option<&Sent>) -> Option<Value> {
        let (index, service) = (self.operator.index(), self.operator.service());
        let mut document = match self.kind {
            Kind::User => {
                let person = seen_person(&index, id, sent)?;
                let mut document = user(&index, person, sent);
                let groups = person.groups.iter().filter(|group| !self.left_out.contains(*group));
                document["groups"] = (groups
                    .filter_map(|id| index.unit(&Target::Group(id.clone()))))
                .filter(|group| group.source == Source::Scim)
                .map(|group| json!({"value": group.id, "display": group.name}))
                .collect();
                document
            }
            Kind::Group => {
                index.unit(&Target::Group(id.clone()))?;
                sent?.document.0.clone()
            }
        };
        let schema::ResourceType { name, urn, .. } = schema::resource_type(self.kind);
        document["schemas"] = json!([urn]);
        document["id"] = json!(id);
        document["meta"] =
            json!({"resourceType": name, "location": location(service, self.kind, id)});
        if let Some(sent) = sent {
            document["meta"]["created"] = json!(sent.created_at);
            document["meta"]["lastModified"] = json!(sent.modified_at);
        }
        Some(document)
    }

    pub fn members(&self, group: &Id, members: Members) -> impl Iterator<Item = Value> {
        let ids: Vec<Id> =
            member_ids(&self.operator.index(), group, members).into_iter().cloned().collect();
        let service = self.operator.service();
        (ids.into_iter().filter(|id| !self.left_out.contains(id)))
            .map(move |id| json!({"value": id, "$ref": location(service, Kind::User, &id)}))
    }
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
