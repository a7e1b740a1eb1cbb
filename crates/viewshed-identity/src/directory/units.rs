//! Groups and departments.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, Index, Listed, Refusal, Source, Unit, UnitKind, check_line, limits};
use viewshed_kernel::access::precondition;
use viewshed_kernel::access::precondition::etag;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};

use super::{require_manager, sees_details};

/// A group or department. Anyone gets the id, name and size.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UnitView {
    pub id: Id,
    pub name: String,
    pub size: usize,
    /// Of a group, for holders of `directory.manage`, `visibility.manage` or `audit.read`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roles: Option<Vec<Id>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
}

/// A new one needs `name`. Only a group has `roles`.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UnitFields {
    pub name: Option<String>,
    pub roles: Option<Vec<Id>>,
}

impl UnitView {
    fn new(index: &Index, unit: &Unit, with_details: bool) -> Self {
        let with_details = with_details && unit.kind == UnitKind::Group;
        Self {
            id: unit.id.clone(),
            name: unit.name.clone(),
            size: index.size_of(&unit.target()),
            roles: with_details.then(|| unit.roles.clone()),
            source: with_details.then_some(unit.source),
        }
    }
}

impl UnitFields {
    fn check(&self) -> Result<(), Refusal> {
        self.name.as_deref().map_or(Ok(()), |name| check_line("name", name, limits::NAME))
    }

    /// `old` with these fields set; or, without one, a new unit with the id `id`.
    pub(crate) fn onto(self, kind: UnitKind, id: &Id, old: Option<&Unit>) -> Result<Unit, Refusal> {
        let old = old.cloned().or_else(|| Some(Unit::new(kind, id.clone(), self.name.as_ref()?)));
        let old = old.ok_or_else(|| Refusal::invalid("a new group or department needs a name"))?;
        Ok(Unit {
            name: self.name.unwrap_or(old.name),
            roles: self.roles.unwrap_or(old.roles),
            ..old
        })
    }
}

/// By name. `q` is a part of it, ignoring case and accents.
pub fn list(
    caller: &Caller,
    kind: UnitKind,
    q: Option<&str>,
    paging: &Paging,
) -> Result<Page<UnitView>> {
    let (window, with_details) = (paging.window()?, sees_details(caller));
    let index = caller.index();
    let mut units = index.units(kind);
    if let Some(text) = q {
        units.retain_named(text);
    }
    let sorted = units.sorted(window.after.as_ref());
    Ok(window.cut(
        units.total(),
        sorted,
        |unit| unit.name_key(),
        |unit| UnitView::new(&index, unit, with_details),
    ))
}

pub fn get(caller: &Caller, kind: UnitKind, id: &str) -> Result<UnitView> {
    Ok(UnitView::new(&caller.index(), &find(caller, kind, id)?, sees_details(caller)))
}

pub async fn create(caller: &Caller, kind: UnitKind, fields: UnitFields) -> Result<UnitView> {
    fields.check()?;
    let id = Id::random(if kind == UnitKind::Group { "grp" } else { "dep" });
    let unit = fields.onto(kind, &id, None)?;
    let writer = caller.write().await?;
    require_manager(caller)?;
    writer.edit(|draft| draft.put_unit(unit))?;
    writer.note_made(&id);
    writer.commit().await?;
    get(caller, kind, &id)
}

pub async fn update(
    caller: &Caller,
    kind: UnitKind,
    id: &str,
    fields: UnitFields,
    if_match: Option<&str>,
) -> Result<UnitView> {
    fields.check()?;
    let writer = caller.write().await?;
    let old = find(caller, kind, id)?;
    require_manager(caller)?;
    precondition::check(&etag(&get(caller, kind, id)?), if_match)?;
    writer.edit(|draft| draft.put_unit(fields.onto(kind, &old.id, Some(&old))?))?;
    writer.commit().await?;
    get(caller, kind, id)
}

/// Its allow rules and roles go. Its deny rules keep hiding from whoever is in it now.
pub async fn delete(caller: &Caller, kind: UnitKind, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    let target = find(caller, kind, id)?.target();
    require_manager(caller)?;
    writer.edit(|draft| draft.delete_unit(&target))?;
    writer.commit().await
}

pub(super) fn find(caller: &Caller, kind: UnitKind, id: &str) -> Result<Unit> {
    let target = kind.target(id_or_missing(id)?);
    caller.index().unit(&target).cloned().ok_or(Error::NotFound)
}
