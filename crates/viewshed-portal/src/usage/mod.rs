//! What models cost: the organisation's usage, a person's own, and budgets.

mod budgets;
mod chart;
mod figures;

use std::collections::BTreeMap;

use askama::Template;
use axum::Router;
use axum::routing::get;
use chart::Chart;
pub(crate) use figures::Figures;
use viewshed_agents::usage::budgets::{BudgetStanding, DepartmentBudget};
use viewshed_agents::usage::report::{self, By, Usage, UsageFilter, UsageItem, Whose};
use viewshed_agents::usage::{Month, budgets as limits};
use viewshed_core::{Capability, Id, Timestamp};
use viewshed_door::{Paging, Service};

use crate::{Page, Rendered, Result, fragment, render};

const WAYS: [(&str, By); 4] = [
    ("department", By::Department),
    ("person", By::Person),
    ("model", By::Model),
    ("agent", By::Agent),
];

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/usage", get(everyones))
        .route("/settings/usage", get(own))
        .route("/system/budgets", get(budgets::list))
}

#[derive(Template)]
#[template(path = "usage/everyones.html")]
struct Everyones {
    page: Page,
    report: String,
}

#[derive(Template)]
#[template(path = "usage/own.html")]
struct Own {
    page: Page,
    report: String,
    budgets: Vec<BudgetStanding>,
}

/// The chart, and one of its months in detail.
#[derive(Template)]
#[template(path = "usage/report.html")]
struct Report<'a> {
    page: &'a Page,
    figures: Figures,
    chart: Chart,
    /// The ways in which the month can be split, and the one that it is.
    ways: &'a [(&'static str, By)],
    way: &'static str,
    rows: Usage,
    /// Only for this month's departments.
    budgets: BTreeMap<Id, DepartmentBudget>,
    api: &'static str,
}

impl Report<'_> {
    fn csv(&self, by: &str, first: &Month, last: &Month) -> String {
        let (since, until) = (first.first_day(), last.plus(1).first_day());
        format!("{}?format=csv&by={by}&since={since}&until={until}", self.api)
    }

    fn budget_of(&self, item: &UsageItem) -> Option<&DepartmentBudget> {
        self.budgets.get(item.id.as_ref()?)
    }
}

/// Also returns the budgets that bind the person, if it is their own.
async fn report(page: &Page, whose: Whose) -> Result<(String, Vec<BudgetStanding>)> {
    let (caller, now) = (&page.caller, Month::of(Timestamp::now()));
    let asked = page.param("month").parse::<Month>().ok();
    let month = asked.filter(|month| (Month::of(Timestamp::default())..=now).contains(month));
    let month = month.unwrap_or(now);
    let (first, last) = Chart::around(month, now);
    let year = UsageFilter::months(By::Month, first.plus(-1), last);
    let months = report::list(caller, whose, &year, &Paging::default()).await?;
    let (ways, api) = match whose {
        Whose::Everyones => (&WAYS[..], "/v1/usage"),
        Whose::Own => (&WAYS[2..], "/v1/me/usage"),
    };
    let (way, by) = *ways.iter().find(|(way, _)| *way == page.param("by")).unwrap_or(&ways[0]);
    let filter = UsageFilter::months(by, month, month);
    let mut rows = report::list(caller, whose, &filter, &page.paging()).await?;
    let mut budgets = BTreeMap::new();
    if by == By::Department && month == now {
        budgets.extend(
            limits::every(caller).await?.into_iter().map(|it| (it.department.id.clone(), it)),
        );
    }
    let (figures, own) = (Figures::new(page, months.currency), rows.budgets.take());
    let chart = Chart::new(&months.items, month, now);
    let report = Report { page, figures, chart, ways, way, rows, budgets, api };
    Ok((fragment(&report)?, own.unwrap_or_default()))
}

async fn everyones(page: Page) -> Rendered {
    let (report, _) = report(&page, Whose::Everyones).await?;
    render(&Everyones { page, report })
}

async fn own(page: Page) -> Rendered {
    let (report, budgets) = report(&page, Whose::Own).await?;
    render(&Own { page, report, budgets })
}

fn in_words(page: &Page, budget: &BudgetStanding) -> String {
    let whose = if budget.department.is_some() { "department" } else { "own" };
    let how = if budget.exhausted { "spent" } else { "used" };
    let name = budget.department.as_ref().map_or("", |department| department.name.as_str());
    let words = page.t(format!("budget-{whose}-{how}")).with("name", name);
    words
        .with("percent", budget.percent)
        .with("date", page.date_time(&budget.resets_at))
        .to_string()
}

/// What to tell someone who is near the end of a budget, or past it.
pub async fn warning(page: &Page) -> Result<Option<String>> {
    let near = limits::own(&page.caller).await?.into_iter().filter(|budget| budget.warning);
    Ok(near.max_by_key(|budget| budget.percent).map(|budget| in_words(page, &budget)))
}
