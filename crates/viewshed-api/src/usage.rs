use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use utoipa_axum::routes;
use viewshed_agents::usage::budgets::{self, BudgetInput, DepartmentBudget};
use viewshed_agents::usage::currency::{self, Currency, NewCurrency};
use viewshed_agents::usage::report::{self, Usage, UsageFilter, Whose};
use viewshed_door::download::{self, Disposition};
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::{Caller, Page, Paging};

use crate::auth::Auth;
use crate::{Result, Routes, check_unpaged};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_usage))
        .routes(routes!(get_own_usage))
        .routes(routes!(list_budgets))
        .routes(routes!(get_budget, set_budget, delete_budget))
        .routes(routes!(get_currency, set_currency))
}

async fn usage(caller: Caller, whose: Whose, asked: Listing<UsageFilter>) -> Result<Response> {
    let Listing(filter, paging) = asked;
    if filter.format.is_none() {
        return Ok(Json(report::list(&caller, whose, &filter, &paging).await?).into_response());
    }
    check_unpaged(&paging)?;
    let file = report::csv(&caller, whose, &filter).await?;
    Ok(download::file("usage.csv", "text/csv", file.into(), Disposition::Attachment))
}

/// What models were used for, and what that cost. Needs `usage.read`.
#[utoipa::path(get, path = "/v1/usage", tag = "usage", params(UsageFilter, Paging),
    responses((status = 200, description = "A page, or the file",
        content((Usage = "application/json"), (String = "text/csv")))))]
async fn get_usage(Auth(caller): Auth, asked: Listing<UsageFilter>) -> Result<Response> {
    usage(caller, Whose::Everyones, asked).await
}

/// The caller's own usage, and how their budgets stand.
#[utoipa::path(get, path = "/v1/me/usage", tag = "usage", params(UsageFilter, Paging),
    responses((status = 200, description = "A page, or the file",
        content((Usage = "application/json"), (String = "text/csv")))))]
async fn get_own_usage(Auth(caller): Auth, asked: Listing<UsageFilter>) -> Result<Response> {
    usage(caller, Whose::Own, asked).await
}

/// The departments that have a budget. Needs `settings.manage` or `usage.read`.
#[utoipa::path(get, path = "/v1/budgets/departments", tag = "usage", params(Paging),
    responses((status = 200, description = "A page", body = Page<DepartmentBudget>)))]
async fn list_budgets(
    Auth(caller): Auth,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<DepartmentBudget>>> {
    Ok(Json(budgets::list(&caller, &paging).await?))
}

/// A department's budget. Needs `settings.manage` or `usage.read`.
#[utoipa::path(get, path = "/v1/budgets/departments/{id}", tag = "usage",
    params(("id" = String, Path)),
    responses((status = 200, description = "The budget", body = DepartmentBudget)))]
async fn get_budget(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<DepartmentBudget>> {
    Ok(Json(budgets::get(&caller, &id).await?))
}

/// Sets what a department may spend in each UTC month. Needs `settings.manage`.
#[utoipa::path(put, path = "/v1/budgets/departments/{id}", tag = "usage",
    request_body = BudgetInput, params(("id" = String, Path)),
    responses((status = 200, description = "The budget", body = DepartmentBudget)))]
async fn set_budget(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(input): Json<BudgetInput>,
) -> Result<Json<DepartmentBudget>> {
    Ok(Json(budgets::set(&caller, &id, input).await?))
}

/// Lifts a department's budget. Needs `settings.manage`.
#[utoipa::path(delete, path = "/v1/budgets/departments/{id}", tag = "usage",
    params(("id" = String, Path)),
    responses((status = 204, description = "It has none now")))]
async fn delete_budget(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    budgets::delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The currency of prices, budgets and costs.
#[utoipa::path(get, path = "/v1/settings/currency", tag = "usage",
    responses((status = 200, description = "The currency", body = Currency)))]
async fn get_currency(Auth(caller): Auth) -> Result<Json<Currency>> {
    Ok(Json(currency::get(&caller).await?))
}

/// Names the currency, and converts nothing. Needs `settings.manage`.
#[utoipa::path(put, path = "/v1/settings/currency", tag = "usage", request_body = NewCurrency,
    responses((status = 200, description = "The currency", body = Currency)))]
async fn set_currency(Auth(caller): Auth, Json(new): Json<NewCurrency>) -> Result<Json<Currency>> {
    Ok(Json(currency::set(&caller, new).await?))
}
