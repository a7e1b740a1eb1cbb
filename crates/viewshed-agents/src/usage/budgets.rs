//! What a department, and each person in it, may spend in a UTC month.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use viewshed_core::{
    Capability, Change, Id, Index, RefusalKind, Target, Timestamp, UnitKind, fold,
};
use viewshed_kernel::access::{SharedWriter, Writer};
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::Db;
use viewshed_store::agents::usage::budgets::{self, Budget, Outlay};
use viewshed_store::agents::usage::sums::{Dimension, Question};

use super::{Money, Month, ledger};
use crate::Agents;

pub const WARNING_PERCENT: u32 = 80;

/// By department.
pub(crate) type Budgets = BTreeMap<Id, Budget>;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BudgetInput {
    /// For the whole department.
    #[schema(value_type = super::Amount)]
    pub monthly: Money,
    #[schema(value_type = Option<super::Amount>)]
    pub each_person: Option<Money>,
}

#[derive(Serialize, ToSchema)]
pub struct DepartmentBudget {
    pub department: Named,
    #[schema(value_type = String)]
    pub monthly: Money,
    #[schema(value_type = Option<String>)]
    pub each_person: Option<Money>,
    /// This month. Null without `usage.read`.
    #[schema(value_type = Option<String>)]
    pub spent: Option<Money>,
}

/// How one budget stands for someone whom it binds.
#[derive(Serialize, ToSchema)]
pub struct BudgetStanding {
    /// Null for the person's own limit.
    pub department: Option<Named>,
    /// Of the limit, this month.
    pub percent: u32,
    /// From 80%.
    pub warning: bool,
    pub exhausted: bool,
    pub resets_at: Timestamp,
}

/// Whether a step may begin.
pub(crate) enum Room {
    Left,
    /// What is left is reserved for steps that are running, and may not all be used.
    Reserved,
    Spent,
}

/// The budget that binds one person.
struct Binding<'a> {
    org: &'a Id,
    person: &'a Id,
    department: Named,
    budget: Budget,
}

impl<'a> Binding<'a> {
    fn find(budgets: &Budgets, index: &Index, org: &'a Id, person: &'a Id) -> Option<Self> {
        let department = index.person(person)?.department.as_ref()?;
        let budget = *budgets.get(department)?;
        Some(Self { org, person, budget, department: named(index, department)? })
    }

    /// Costs no query while access stands still.
    async fn within(writer: &'a SharedWriter, person: &'a Id) -> Result<Option<Self>> {
        let (kept, db, org) =
            (&writer.service().subject::<Agents>().budgets, writer.db(), writer.org());
        let all = kept.at(writer.access_version(), (db, org), budgets::all(db, org)).await?;
        Ok(Self::find(&all, &writer.index(), org, person))
    }

    /// The department's limit and then the person's own, each with what counts against it.
    async fn limits(&self, db: &Db, month: Month) -> Result<Vec<(Option<Named>, Money, Outlay)>> {
        let whose = (&self.department.id, self.person);
        let [of_all, own] = budgets::outlays(db, self.org, whose, month).await?;
        let of_all = (Some(self.department.clone()), self.budget.monthly, of_all);
        Ok([of_all]
            .into_iter()
            .chain(self.budget.each_person.map(|most| (None, most, own)))
            .collect())
    }
}

fn named(index: &Index, department: &Id) -> Option<Named> {
    let unit = index.unit(&Target::Department(department.clone()))?;
    Some(Named::new(&unit.id, &unit.name))
}

async fn all(caller: &Caller) -> Result<Arc<Budgets>> {
    let (kept, db, org) =
        (&caller.service().subject::<Agents>().budgets, caller.db(), caller.org());
    kept.at(caller.access_version(), (db, org), budgets::all(db, org)).await
}

/// Refuses a message from someone who has a budget that is spent.
pub(super) async fn admit(writer: &SharedWriter, person: &Id) -> Result<()> {
    let Some(binding) = Binding::within(writer, person).await? else { return Ok(()) };
    let month = Month::of(writer.now());
    let limits = binding.limits(writer.db(), month).await?;
    let spent = limits.into_iter().find(|(_, most, outlay)| outlay.spent >= *most);
    let Some((department, ..)) = spent else { return Ok(()) };
    let day = month.plus(1).first_day();
    let detail = match department {
        Some(Named { name, .. }) => {
            format!(
                "the budget of {name} for this month is used up; it resets on {day} at 00:00 UTC"
            )
        }
        None => {
            format!("your own budget for this month is used up; it resets on {day} at 00:00 UTC")
        }
    };
    let retry_after = month.end().since(writer.now()).as_secs() + 1;
    Err(Error::refused(RefusalKind::TooMany { retry_after }, "budget_exhausted", detail))
}

/// Until `writer` ends, no other step of the department's gets an answer, so each sees what those
/// before it reserved.
pub(crate) async fn room(writer: &SharedWriter, person: &Id) -> Result<Room> {
    let Some(binding) = Binding::within(writer, person).await? else { return Ok(Room::Left) };
    budgets::take_turn(writer.db(), writer.org(), &binding.department.id).await?;
    let limits = binding.limits(writer.db(), Month::of(writer.now())).await?;
    Ok(if limits.iter().any(|(_, most, it)| it.spent >= *most) {
        Room::Spent
    } else if limits.iter().any(|(_, most, it)| it.spent + it.reserved >= *most) {
        Room::Reserved
    } else {
        Room::Left
    })
}

/// The budgets that bind the caller. They learn no amount that others have spent.
pub async fn own(caller: &Caller) -> Result<Vec<BudgetStanding>> {
    let (all, month) = (all(caller).await?, Month::of(Timestamp::now()));
    let binding = Binding::find(&all, &caller.index(), caller.org(), caller.person());
    let Some(binding) = binding else { return Ok(Vec::new()) };
    let standing = |(department, most, outlay): (_, Money, Outlay)| {
        let percent = outlay.spent.percent_of(most).min(100);
        let (warning, exhausted) = (percent >= WARNING_PERCENT, percent == 100);
        BudgetStanding { department, percent, warning, exhausted, resets_at: month.end() }
    };
    Ok(binding.limits(caller.db(), month).await?.into_iter().map(standing).collect())
}

/// In no order.
pub async fn every(caller: &Caller) -> Result<Vec<DepartmentBudget>> {
    let mut spent = None;
    if caller.capabilities().has(Capability::UsageRead) {
        let (db, org, month) = (caller.db(), caller.org(), Month::of(Timestamp::now()));
        ledger::catch_up(caller, db, org).await?;
        let span = month.start()..month.end();
        let rows = Question { org, by: Dimension::Department, span, person: None }.all(db).await?;
        spent = Some(BTreeMap::from_iter(rows.into_iter().map(|row| (row.item, row.sums.cost()))));
    } else {
        require_settings(caller)?;
    }
    let all = all(caller).await?;
    let view = |(id, &Budget { monthly, each_person }): (&Id, _)| {
        let spent = spent.as_ref().map(|all| all.get(id.as_str()).copied().unwrap_or_default());
        Some(DepartmentBudget {
            department: named(&caller.index(), id)?,
            monthly,
            each_person,
            spent,
        })
    };
    Ok(all.iter().filter_map(view).collect())
}

/// By the department's name.
pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<DepartmentBudget>> {
    let window = paging.window::<(String, Id)>()?;
    let key = |it: &DepartmentBudget| (fold(&it.department.name), it.department.id.clone());
    Ok(window.of_all(every(caller).await?, key, |budget| budget))
}

pub async fn get(caller: &Caller, department: &str) -> Result<DepartmentBudget> {
    let mut all = every(caller).await?.into_iter();
    all.find(|budget| budget.department.id.as_str() == department).ok_or(Error::NotFound)
}

pub async fn set(caller: &Caller, department: &str, new: BudgetInput) -> Result<DepartmentBudget> {
    let budget = Budget { monthly: new.monthly, each_person: new.each_person };
    change(caller, department, Some(budget)).await?;
    get(caller, department).await
}

pub async fn delete(caller: &Caller, department: &str) -> Result<()> {
    change(caller, department, None).await
}

async fn change(caller: &Caller, department: &str, new: Option<Budget>) -> Result<()> {
    let writer = caller.write().await?;
    require_settings(caller)?;
    let (db, org, id) = (writer.db(), writer.org(), id_or_missing(department)?);
    named(&writer.index(), &id).ok_or(Error::NotFound)?;
    let old = budgets::all(db, org).await?.remove(&id);
    match new {
        _ if new == old => return Ok(()),
        Some(budget) => budgets::put(db, org, &id, budget).await?,
        None => budgets::delete(db, org, &[&id]).await?,
    }
    writer
        .audit(Event::new("budget.changed").subject(&id).before(audited(old)).after(audited(new)));
    writer.commit().await
}

fn audited(budget: Option<Budget>) -> Value {
    json!({"monthly": budget.map(|it| it.monthly), "each_person": budget.and_then(|it| it.each_person)})
}

fn require_settings(caller: &Caller) -> Result<()> {
    caller.require(Capability::SettingsManage, "managing budgets")
}

/// A budget goes with its department.
pub(crate) async fn on_changes(writer: &Writer, changes: &[Change]) -> Result<()> {
    let mut deleted = Vec::new();
    for change in changes {
        if let Change::Unit(unit) = change {
            deleted.extend((unit.deleted && unit.kind == UnitKind::Department).then_some(&unit.id));
        }
    }
    if !deleted.is_empty() {
        budgets::delete(writer.db(), writer.org(), &deleted).await?;
    }
    Ok(())
}
