//! The ledger, added up.

use std::collections::BTreeMap;
use std::ops::{AddAssign, Range};

use viewshed_core::{Id, Timestamp};

use super::ledger::Entry;
use super::periods::{Grain, pieces};
use super::{Money, Month, day_start};
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Result, Transaction, Value, sql};

const FIGURES: [&str; 6] =
    ["input_tokens", "output_tokens", "estimates", "cost_micros", "cost_picos", "messages"];
const KEY: [&str; 5] = ["org", "span", "dimension", "starts_at", "item"];
/// As the index `usage_sums_by_cost` spells it.
const COST: &str = "(cost_micros + cost_picos / 1000000)";

#[derive(Clone, Copy, Debug, Default, sqlx::FromRow)]
pub struct Sums {
    pub messages: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// How many of the steps have no count from their server.
    pub estimates: i64,
    pub cost_micros: i64,
    pub cost_picos: i64,
}

impl Sums {
    pub fn cost(&self) -> Money {
        Money::new(self.cost_micros, self.cost_picos)
    }

    /// In the order of [`FIGURES`].
    pub(super) fn values(self) -> [Value; 6] {
        let Self { messages, input_tokens, output_tokens, estimates, cost_micros, cost_picos } =
            self;
        [input_tokens, output_tokens, estimates, cost_micros, cost_picos, messages].map(Value::from)
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        let cost = self.cost() + other.cost();
        (self.cost_micros, self.cost_picos) = (cost.micros(), cost.picos());
        self.messages += other.messages;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.estimates += other.estimates;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dimension {
    Department,
    Person,
    Model,
    Agent,
    Month,
}

impl Dimension {
    const ALL: [Self; 5] = [Self::Department, Self::Person, Self::Model, Self::Agent, Self::Month];

    /// Its column in the ledger.
    pub fn name(self) -> &'static str {
        match self {
            Self::Department => "department",
            Self::Person => "person",
            Self::Model => "model",
            Self::Agent => "agent",
            Self::Month => "month",
        }
    }

    fn of(self, entry: &Entry) -> String {
        match self {
            Self::Department => entry.department.clone(),
            Self::Person => entry.person.to_string(),
            Self::Model => entry.model.to_string(),
            Self::Agent => entry.agent.clone(),
            Self::Month => Month::of(entry.at).to_string(),
        }
    }
}

pub(super) async fn add(transaction: &Transaction, org: &Id, entries: &[Entry]) -> Result<()> {
    let mut periods: BTreeMap<_, BTreeMap<String, Sums>> = BTreeMap::new();
    for entry in entries {
        for (span, start) in [("day", day_start(entry.at)), ("month", Month::of(entry.at).start())]
        {
            for dimension in Dimension::ALL {
                let items = periods.entry((span, dimension.name(), start)).or_default();
                *items.entry(dimension.of(entry)).or_default() += entry.sums;
            }
        }
    }
    let mut rows = Vec::new();
    for ((span, dimension, start), items) in periods {
        if span == "month" {
            let known = sql("SELECT COUNT(*) FROM usage_sums WHERE org = $1 AND span = $2
                 AND dimension = $3 AND starts_at = $4 AND item = ANY($5)");
            let known = known.bind(org).bind(span).bind(dimension).bind(start);
            let new =
                items.len() - known.bind(Value::list(items.keys())).count(transaction).await?;
            if new > 0 {
                let taken = IfTaken::Add(&["org", "dimension", "starts_at"]);
                put!(transaction, "usage_counts", taken, {
                    org: org, dimension: dimension, starts_at: start, items: new,
                })?;
            }
        }
        for (item, sums) in items {
            let key = [org.into(), span.into(), dimension.into(), start.into(), item.into()];
            rows.push(key.into_iter().chain(sums.values()).collect());
        }
    }
    let columns = [&KEY[..], &FIGURES].concat();
    put_all(transaction, "usage_sums", IfTaken::Add(&KEY), &columns, rows.into_iter()).await
}

#[derive(Default, sqlx::FromRow)]
pub struct Row {
    pub item: String,
    #[sqlx(flatten)]
    pub sums: Sums,
}

/// Rows are listed from the greatest of these down.
pub type Rank = (i64, i64, String);

impl Row {
    pub fn rank(&self) -> Rank {
        (self.sums.cost().micros(), self.sums.messages, self.item.clone())
    }
}

pub struct Question<'a> {
    pub org: &'a Id,
    pub by: Dimension,
    pub span: Range<Timestamp>,
    /// Only this person's.
    pub person: Option<&'a Id>,
}

impl Question<'_> {
    /// In no order.
    pub async fn all(&self, db: &Db) -> Result<Vec<Row>> {
        let (rows, values) = self.rows();
        sql(rows).bind_all(values).all(db).await
    }

    pub async fn count(&self, db: &Db) -> Result<usize> {
        if self.is_one_month() {
            let query = sql("SELECT items FROM usage_counts
                 WHERE org = $1 AND dimension = $2 AND starts_at = $3");
            let query = query.bind(self.org).bind(self.by.name()).bind(self.span.start);
            return Ok(query.sizes(db).await?.pop().unwrap_or(0));
        }
        let (rows, values) = self.rows();
        sql(format!("SELECT COUNT(*) FROM ({rows}) AS summed")).bind_all(values).count(db).await
    }

    pub async fn page(
        &self,
        db: &Db,
        after: Option<Rank>,
        (skip, limit): (usize, usize),
    ) -> Result<Vec<Row>> {
        let (rows, values) = self.rows();
        let [a, b, c, d, e] = [1, 2, 3, 4, 5].map(|next| values.len() + next);
        let query = sql(format!(
            "SELECT * FROM ({rows}) AS summed WHERE ({COST}, messages, item) < (${a}, ${b}, ${c})
             ORDER BY {COST} DESC, messages DESC, item DESC LIMIT ${d} OFFSET ${e}"
        ));
        let (cost, messages, item) = after.unwrap_or((i64::MAX, i64::MAX, String::new()));
        let query = query.bind_all(values).bind(cost).bind(messages).bind(item);
        query.bind(limit).bind(skip).all(db).await
    }

    /// Its rows are then stored as they are wanted, in order and counted.
    fn is_one_month(&self) -> bool {
        let month = Month::of(self.span.start);
        self.person.is_none() && self.span == (month.start()..month.end())
    }

    fn rows(&self) -> (String, Vec<Value>) {
        let (by, figures) = (self.by.name(), FIGURES.join(", "));
        let of_sums = |span| {
            format!(
                "SELECT item, {figures} FROM usage_sums
                 WHERE org = $1 AND span = '{span}' AND dimension = '{by}' AND"
            )
        };
        let mut values = vec![self.org.into()];
        if self.is_one_month() {
            values.push(self.span.start.into());
            return (format!("{} starts_at = $2", of_sums("month")), values);
        }
        let mut of_steps = format!("SELECT {by} AS item, {figures} FROM ledger WHERE org = $1 AND");
        let mut pieces = pieces(&self.span);
        if let Some(person) = self.person {
            values.push(person.into());
            of_steps += " person = $2 AND";
            pieces = vec![(Grain::Steps, self.span.clone())];
        }
        let select = |(grain, span): (Grain, Range<Timestamp>)| {
            let (rows, time) = match grain {
                Grain::Steps => (of_steps.clone(), "at"),
                Grain::Days => (of_sums("day"), "starts_at"),
                Grain::Months => (of_sums("month"), "starts_at"),
            };
            values.extend([span.start.into(), span.end.into()]);
            format!("{rows} {time} >= ${} AND {time} < ${}", values.len() - 1, values.len())
        };
        let selects = pieces.into_iter().map(select).collect::<Vec<_>>().join(" UNION ALL ");
        let summed =
            FIGURES.map(|name| format!("CAST(SUM({name}) AS BIGINT) AS {name}")).join(", ");
        (format!("SELECT item, {summed} FROM ({selects}) AS pieces GROUP BY item"), values)
    }
}
