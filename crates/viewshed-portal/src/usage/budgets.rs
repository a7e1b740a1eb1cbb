//! Departments' budgets, and the currency.

use askama::Template;
use viewshed_agents::usage::budgets::{self, DepartmentBudget};
use viewshed_agents::usage::{Money, currency};

use super::Figures;
use crate::{Page, Rendered, render};

#[derive(Template)]
#[template(path = "usage/budgets.html")]
struct Budgets {
    page: Page,
    figures: Figures,
    budgets: viewshed_door::Page<DepartmentBudget>,
}

fn typed(amount: &Option<Money>) -> String {
    amount.map(|amount| amount.to_string()).unwrap_or_default()
}

pub(super) async fn list(page: Page) -> Rendered {
    let budgets = budgets::list(&page.caller, &page.paging()).await?;
    let figures = Figures::new(&page, currency::get(&page.caller).await?.currency);
    render(&Budgets { page, figures, budgets })
}
