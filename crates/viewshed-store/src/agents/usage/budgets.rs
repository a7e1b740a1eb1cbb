//! Departments' budgets, and what counts against them.

use std::collections::BTreeMap;

use viewshed_core::Id;

use super::{Money, Month};
use crate::rows::{IfTaken, put};
use crate::{Db, Result, Transaction, Value, sql};

#[derive(Clone, Copy, PartialEq)]
pub struct Budget {
    pub monthly: Money,
    pub each_person: Option<Money>,
}

/// By department.
pub async fn all(db: &Db, org: &Id) -> Result<BTreeMap<Id, Budget>> {
    let query = sql("SELECT department, monthly, each_person FROM budgets WHERE org = $1");
    let budget = |(department, monthly, each): (Id, i64, Option<i64>)| {
        let (monthly, each_person) = (Money::from_micros(monthly), each.map(Money::from_micros));
        (department, Budget { monthly, each_person })
    };
    Ok(query.bind(org).all(db).await?.into_iter().map(budget).collect())
}

pub async fn put(tx: &Transaction, org: &Id, department: &Id, budget: Budget) -> Result<()> {
    put!(tx, "budgets", IfTaken::Replace(&["org", "department"]), {
        org: org,
        department: department,
        monthly: budget.monthly.micros(),
        each_person: budget.each_person.map(Money::micros),
    })
}

pub async fn delete(transaction: &Transaction, org: &Id, departments: &[&Id]) -> Result<()> {
    let delete = sql("DELETE FROM budgets WHERE org = $1 AND department = ANY($2)");
    delete.bind(org).bind(Value::list(departments)).execute(transaction).await.map(drop)
}

/// Waits for the department's other steps that are reserving, and keeps later ones waiting.
pub async fn take_turn(transaction: &Transaction, org: &Id, department: &Id) -> Result<()> {
    let lock = sql("SELECT 1 FROM budgets WHERE org = $1 AND department = $2 FOR NO KEY UPDATE");
    lock.bind(org).bind(department).execute(transaction).await.map(drop)
}

#[derive(Clone, Copy, Default)]
pub struct Outlay {
    pub spent: Money,
    /// For the steps that are running.
    pub reserved: Money,
}

/// The department's and the person's. One statement, so that a charge that moves counts once.
pub async fn outlays(
    db: &Db,
    org: &Id,
    (department, person): (&Id, &Id),
    month: Month,
) -> Result<[Outlay; 2]> {
    let query = sql("SELECT department = $2, person = $3, is_open,
             CAST(SUM(cost_micros + reserved_micros) AS BIGINT), CAST(SUM(cost_picos) AS BIGINT)
         FROM charges WHERE org = $1 AND month = $4 AND (department = $2 OR person = $3)
         GROUP BY 1, 2, 3
         UNION ALL SELECT TRUE, FALSE, FALSE, cost_micros, cost_picos FROM usage_sums WHERE org = $1
             AND span = 'month' AND dimension = 'department' AND starts_at = $5 AND item = $2
         UNION ALL SELECT FALSE, TRUE, FALSE, cost_micros, cost_picos FROM usage_sums WHERE org = $1
             AND span = 'month' AND dimension = 'person' AND starts_at = $5 AND item = $3");
    let query = query.bind(org).bind(department).bind(person).bind(month.to_string());
    let mut outlays = [Outlay::default(); 2];
    let add = |(of_department, of_person, is_open, micros, picos): (bool, bool, bool, i64, i64)| {
        let counted = outlays.iter_mut().zip([of_department, of_person]).filter(|(_, is)| *is);
        for (outlay, _) in counted {
            let sum = if is_open { &mut outlay.reserved } else { &mut outlay.spent };
            *sum = *sum + Money::new(micros, picos);
        }
    };
    query.bind(month.start()).each(db, add).await?;
    Ok(outlays)
}
