use std::sync::Arc;

use axum::response::Response;
use futures_util::lock::Mutex;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use viewshed_catalogue::sharing;
use viewshed_catalogue::sharing::{
    AudienceMember, Explained, InventoryFilter, PastAudience, PastInventory, Preview, SharingState,
    Trial,
};
use viewshed_core::{Id, SharingSave, Timestamp};
use viewshed_door::extract::{Json, Listing, Path, Query};
use viewshed_door::parts::{json_batch, json_page};
use viewshed_door::{Page, Paging};

use super::auth::Auth;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_sharing))
        .routes(routes!(save_sharing))
        .routes(routes!(preview_sharing))
        .routes(routes!(explain_visibility, try_visibility))
        .routes(routes!(list_audience))
        .routes(routes!(transfer_ownership))
        .routes(routes!(list_inventory))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Ids {
    /// Up to 200 resource ids, separated by commas.
    ids: String,
}

#[derive(ToSchema)]
struct SharingStates {
    #[expect(dead_code, reason = "only its schema is used")]
    items: Vec<SharingState>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OnePerson {
    person: Id,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Question {
    person: Id,
    /// With `audit.read`: as it was at this instant.
    at: Option<Timestamp>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct AudienceFilter {
    /// A part of the name or email, ignoring case and accents.
    q: Option<String>,
    /// With `audit.read`: as it was at this instant.
    at: Option<Timestamp>,
}

/// The sharing of several resources, in the order asked. Those without share access are left out.
#[utoipa::path(get, path = "/v1/visibility/resources", tag = "visibility", params(Ids),
    responses((status = 200, description = "The states", body = SharingStates)))]
async fn get_sharing(Auth(caller): Auth, Query(Ids { ids }): Query<Ids>) -> Result<Response> {
    let ids: Vec<&str> = ids.split(',').map(str::trim).filter(|id| !id.is_empty()).collect();
    sharing::check_batch(&ids)?;
    json_batch(caller, &ids, sharing::states).await
}

/// Replaces the whole sharing. Needs share access. A refusal changes nothing.
#[utoipa::path(put, path = "/v1/visibility/resources/{id}", tag = "visibility", request_body = SharingSave,
    responses((status = 200, description = "The new state", body = SharingState)))]
async fn save_sharing(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(save): Json<SharingSave>,
) -> Result<Json<SharingState>> {
    Ok(Json(sharing::save(&caller, &id, &save).await?))
}

/// Who would gain and lose by a save. It has the same refusals, and saves nothing.
#[utoipa::path(post, path = "/v1/visibility/resources/{id}/preview", tag = "visibility", request_body = SharingSave,
    responses((status = 200, description = "The effect", body = Preview)))]
async fn preview_sharing(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(save): Json<SharingSave>,
) -> Result<Json<Preview>> {
    Ok(Json(sharing::preview(&caller, &id, &save).await?))
}

/// Why a person can or cannot see it. Needs share access or `audit.read`.
#[utoipa::path(get, path = "/v1/visibility/resources/{id}/explain", tag = "visibility", params(Question),
    responses((status = 200, description = "The deciding step", body = Explained)))]
async fn explain_visibility(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Query(Question { person, at }): Query<Question>,
) -> Result<Json<Explained>> {
    Ok(Json(match at {
        Some(at) => sharing::explain_at(&caller, &id, &person, at).await?,
        None => sharing::explain(&caller, &id, &person)?,
    }))
}

/// The same for a sharing that is not saved. Needs share access or `audit.read`.
#[utoipa::path(post, path = "/v1/visibility/resources/{id}/explain", tag = "visibility", request_body = Trial,
    responses((status = 200, description = "The deciding step", body = Explained)))]
async fn try_visibility(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(trial): Json<Trial>,
) -> Result<Json<Explained>> {
    Ok(Json(sharing::explain_unsaved(&caller, &id, trial)?))
}

/// Everyone who can see it, by name. Needs share access or `audit.read`.
#[utoipa::path(get, path = "/v1/visibility/resources/{id}/audience", tag = "visibility", params(AudienceFilter, Paging),
    responses((status = 200, description = "A page", body = Page<AudienceMember>)))]
async fn list_audience(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Listing(AudienceFilter { q, at }, paging): Listing<AudienceFilter>,
) -> Result<Json<Page<AudienceMember>>> {
    Ok(Json(match at {
        Some(at) => PastAudience::at(&caller, &id, at).await?.page(q.as_deref(), &paging).await?,
        None => sharing::audience(&caller, &id, q.as_deref(), &paging)?,
    }))
}

/// Gives it another owner, and keeps its rules. Needs `visibility.manage`.
#[utoipa::path(put, path = "/v1/visibility/resources/{id}/owner", tag = "visibility", request_body = OnePerson,
    responses((status = 200, description = "The new state", body = SharingState)))]
async fn transfer_ownership(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(owner): Json<OnePerson>,
) -> Result<Json<SharingState>> {
    Ok(Json(sharing::transfer(&caller, &id, owner.person).await?))
}

/// Every resource's sharing. Needs `visibility.manage` or `audit.read`.
#[utoipa::path(get, path = "/v1/visibility/inventory", tag = "visibility", params(InventoryFilter, Paging),
    responses((status = 200, description = "A page", body = Page<SharingState>)))]
async fn list_inventory(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<InventoryFilter>,
) -> Result<Response> {
    if let Some(at) = filter.at {
        let past = Arc::new(Mutex::new(PastInventory::at(&caller, filter, at).await?));
        return json_page(caller, paging, move |_, paging| past_part(past.clone(), paging)).await;
    }
    json_page(caller, paging, move |caller, paging| {
        std::future::ready(sharing::inventory(&caller, filter.clone(), &paging))
    })
    .await
}

async fn past_part(
    past: Arc<Mutex<PastInventory>>,
    paging: Paging,
) -> viewshed_door::Result<Page<SharingState>> {
    let mut past = past.lock().await;
    past.moment().check_still_allowed().await?;
    let Page { items, total, next_cursor } = past.page(&paging).await?;
    Ok(Page { items: items.into_iter().map(|(state, _)| state).collect(), total, next_cursor })
}
