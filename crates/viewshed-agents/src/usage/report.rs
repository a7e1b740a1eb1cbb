//! The ledger added up for whoever asks: everyone's with `usage.read`, and anyone's own.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{Capability, Id, Target, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::page::foreign_cursor;
use viewshed_kernel::{Caller, Error, Page, Paging, Result, csv_export};
use viewshed_store::agents::models;
use viewshed_store::agents::usage::sums::{Dimension, Question, Rank, Row, Sums};

use super::budgets::{self, BudgetStanding};
use super::{Money, Month, currency, ledger};
use crate::runs::authority::sees;

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = UsageBy)]
pub enum By {
    Department,
    Person,
    Model,
    Agent,
    Month,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = UsageFormat)]
pub enum Format {
    Csv,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct UsageFilter {
    /// `department` by default, or `month` for one's own.
    #[param(inline)]
    pub by: Option<By>,
    /// An instant, or a day such as `2027-01-01` for its start in UTC.
    pub since: Option<String>,
    /// Likewise. What began at it is left out.
    pub until: Option<String>,
    /// All rows, as a file.
    #[param(inline)]
    pub format: Option<Format>,
}

#[derive(Clone, Default, Serialize, ToSchema)]
pub struct UsageItem {
    /// With `name`, null for the people who had no department, and for all the agents that the
    /// reader cannot see.
    pub id: Option<Id>,
    pub name: Option<String>,
    pub messages: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// Exact, as decimal text.
    #[schema(value_type = String)]
    pub cost: Money,
    /// Whether a server gave no count for some of it.
    pub estimated: bool,
}

/// The most costly come first, or the latest months.
#[derive(Serialize, ToSchema)]
pub struct Usage {
    pub items: Vec<UsageItem>,
    pub total: usize,
    pub next_cursor: Option<String>,
    pub currency: String,
    /// In one's own usage: the budgets that bind one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budgets: Option<Vec<BudgetStanding>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Whose {
    Everyones,
    Own,
}

impl UsageFilter {
    pub fn months(by: By, first: Month, last: Month) -> Self {
        let (since, until) = (Some(first.start().to_string()), Some(last.end().to_string()));
        Self { by: Some(by), since, until, format: None }
    }

    fn span(&self) -> Result<Range<Timestamp>> {
        let instant = |field, text: &Option<String>| {
            let parse = |text: &String| {
                let parsed = format!("{text}T00:00:00Z").parse().or_else(|_| text.parse());
                parsed.map_err(|refusal: viewshed_core::Refusal| refusal.at(field))
            };
            text.as_ref().map(parse).transpose()
        };
        let since: Timestamp = instant("since", &self.since)?.unwrap_or_default();
        let (until, now) = (instant("until", &self.until)?, Timestamp::now());
        if until.is_some_and(|until| until < since) {
            return Err(Error::invalid("since is later than until"));
        }
        // Nothing is later than now, and a whole month's sums are ready.
        let until = until.filter(|until| *until <= now).unwrap_or(Month::of(now).end());
        Ok(since.min(until)..until)
    }
}

async fn ask<'a>(caller: &'a Caller, whose: Whose, filter: &UsageFilter) -> Result<Question<'a>> {
    let (span, is_own) = (filter.span()?, whose == Whose::Own);
    if !is_own {
        caller.require(Capability::UsageRead, "reading usage")?;
    }
    let by = match filter.by.unwrap_or(if is_own { By::Month } else { By::Department }) {
        By::Department => Dimension::Department,
        By::Person => Dimension::Person,
        By::Model => Dimension::Model,
        By::Agent => Dimension::Agent,
        By::Month => Dimension::Month,
    };
    ledger::catch_up(caller, caller.db(), caller.org()).await?;
    Ok(Question { org: caller.org(), by, span, person: is_own.then(|| caller.person()) })
}

fn rank(by: Dimension, row: &Row) -> Reverse<Rank> {
    Reverse(if by == Dimension::Month { (0, 0, row.item.clone()) } else { row.rank() })
}

/// Hidden and deleted agents become one row before anything is counted or ordered.
async fn rows(caller: &Caller, question: &Question<'_>) -> Result<Vec<Row>> {
    let all = question.all(caller.db()).await?;
    if question.by != Dimension::Agent {
        return Ok(all);
    }
    let (index, mut merged) = (caller.index(), BTreeMap::<String, Sums>::new());
    for row in all {
        let agent = ledger::agent(&index, &row.item).map(|agent| agent.id());
        let seen = agent.filter(|agent| sees(&index, caller.person(), agent));
        *merged.entry(seen.map(Id::to_string).unwrap_or_default()).or_default() += row.sums;
    }
    Ok(merged.into_iter().map(|(item, sums)| Row { item, sums }).collect())
}

async fn named(caller: &Caller, by: Dimension, rows: Vec<Row>) -> Result<Vec<UsageItem>> {
    let mut model_names = BTreeMap::new();
    if by == Dimension::Model {
        model_names.extend(models::names(caller.db(), caller.org()).await?);
    }
    let index = caller.index();
    let name = |id: &Id| match by {
        Dimension::Department => index.name_of(&Target::Department(id.clone())).map(String::from),
        Dimension::Person => index.name_of(&Target::Person(id.clone())).map(String::from),
        Dimension::Model => model_names.get(id).cloned(),
        Dimension::Agent => index.resource(id).map(|agent| agent.name().into()),
        Dimension::Month => Some(id.to_string()),
    };
    let item = |Row { item, sums }| {
        let (id, Sums { messages, input_tokens, output_tokens, .. }) = (Id::new(&item).ok(), sums);
        let (name, cost, estimated) = (id.as_ref().and_then(name), sums.cost(), sums.estimates > 0);
        UsageItem { id, name, messages, input_tokens, output_tokens, cost, estimated }
    };
    Ok(rows.into_iter().map(item).collect())
}

pub async fn list(
    caller: &Caller,
    whose: Whose,
    filter: &UsageFilter,
    paging: &Paging,
) -> Result<Usage> {
    let window = paging.window::<Reverse<Rank>>()?;
    let after = window.after.clone().map(|after| after.0);
    if after.as_ref().is_some_and(|(.., item)| item.contains('\0')) {
        return Err(foreign_cursor());
    }
    let question = ask(caller, whose, filter).await?;
    let (by, db) = (question.by, caller.db());
    let Page { items, total, next_cursor } = if matches!(by, Dimension::Agent | Dimension::Month) {
        window.of_all(rows(caller, &question).await?, |row| rank(by, row), |row| row)
    } else {
        let rows = question.page(db, after, (window.skip, window.limit + 1)).await?;
        window.page(question.count(db).await?, rows, |row| rank(by, row), |row| row)
    };
    let (items, currency) =
        (named(caller, by, items).await?, currency::get(caller).await?.currency);
    let budgets = if whose == Whose::Own { Some(budgets::own(caller).await?) } else { None };
    Ok(Usage { items, total, next_cursor, currency, budgets })
}

pub async fn csv(caller: &Caller, whose: Whose, filter: &UsageFilter) -> Result<String> {
    let question = ask(caller, whose, filter).await?;
    let (mut rows, currency) =
        (rows(caller, &question).await?, currency::get(caller).await?.currency);
    rows.sort_by_cached_key(|row| rank(question.by, row));
    let header = "id name messages input_tokens output_tokens cost currency estimated";
    let mut file = [csv_export::BOM, &csv_export::row(header.split(' '))].concat();
    for item in named(caller, question.by, rows).await? {
        file += &csv_export::row([
            item.id.as_deref().unwrap_or_default(),
            item.name.as_deref().unwrap_or_default(),
            &item.messages.to_string(),
            &item.input_tokens.to_string(),
            &item.output_tokens.to_string(),
            &item.cost.to_string(),
            &currency,
            &item.estimated.to_string(),
        ]);
    }
    Ok(file)
}
