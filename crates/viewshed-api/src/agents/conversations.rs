use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use utoipa_axum::routes;
use viewshed_agents::chat::conversations::{
    Conversation, ConversationEdit, ConversationFilter, NewConversation,
};
use viewshed_agents::chat::drafts::Draft;
use viewshed_agents::chat::messages::Message;
use viewshed_agents::chat::retry::{Retry, retry};
use viewshed_agents::chat::sending::{NewMessage, send};
use viewshed_agents::chat::{conversations, drafts, messages};
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::parts::json_page;
use viewshed_door::{Page, Paging};

use crate::auth::Auth;
use crate::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_conversations, create_conversation))
        .routes(routes!(get_conversation, rename_conversation, delete_conversation))
        .routes(routes!(add_conversation_member, remove_conversation_member))
        .routes(routes!(list_messages, send_message))
        .routes(routes!(get_message))
        .routes(routes!(stop_answer))
        .routes(routes!(retry_message))
        .routes(routes!(get_draft))
}

/// The caller's conversations, the most recently written in first.
#[utoipa::path(get, path = "/v1/conversations", tag = "conversations",
    params(ConversationFilter, Paging),
    responses((status = 200, description = "A page", body = Page<Conversation>)))]
async fn list_conversations(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<ConversationFilter>,
) -> Result<Json<Page<Conversation>>> {
    Ok(Json(conversations::list(&caller, &filter, &paging).await?))
}

/// Starts a conversation with an agent that the caller can see.
#[utoipa::path(post, path = "/v1/conversations", tag = "conversations", request_body = NewConversation,
    responses((status = 201, description = "The conversation", body = Conversation)))]
async fn create_conversation(
    Auth(caller): Auth,
    Json(new): Json<NewConversation>,
) -> Result<Created<Conversation>> {
    Ok(created(conversations::create(&caller, new).await?))
}

/// A conversation, for a member who can see its agent.
#[utoipa::path(get, path = "/v1/conversations/{id}", tag = "conversations",
    params(("id" = String, Path)),
    responses((status = 200, description = "The conversation", body = Conversation)))]
async fn get_conversation(
    Auth(caller): Auth,
    Path(id): Path<String>,
) -> Result<Json<Conversation>> {
    Ok(Json(conversations::get(&caller, &id).await?))
}

/// Renames a conversation. Needs `can_manage`.
#[utoipa::path(patch, path = "/v1/conversations/{id}", tag = "conversations",
    request_body = ConversationEdit, params(("id" = String, Path)),
    responses((status = 200, description = "The conversation", body = Conversation)))]
async fn rename_conversation(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(edit): Json<ConversationEdit>,
) -> Result<Json<Conversation>> {
    Ok(Json(conversations::rename(&caller, &id, edit).await?))
}

/// Deletes a conversation for all of its members. Needs `can_manage`.
#[utoipa::path(delete, path = "/v1/conversations/{id}", tag = "conversations",
    params(("id" = String, Path)),
    responses((status = 204, description = "Deleted")))]
async fn delete_conversation(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    conversations::delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Adds a person. Needs `can_manage`.
#[utoipa::path(put, path = "/v1/conversations/{id}/members/{person}", tag = "conversations",
    params(("id" = String, Path), ("person" = String, Path)),
    responses((status = 204, description = "Added")))]
async fn add_conversation_member(
    Auth(caller): Auth,
    Path((id, person)): Path<(String, String)>,
) -> Result<StatusCode> {
    conversations::add_member(&caller, &id, &person).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Removes a person. Anyone may leave; removing another needs `can_manage`.
#[utoipa::path(delete, path = "/v1/conversations/{id}/members/{person}", tag = "conversations",
    params(("id" = String, Path), ("person" = String, Path)),
    responses((status = 204, description = "Removed")))]
async fn remove_conversation_member(
    Auth(caller): Auth,
    Path((id, person)): Path<(String, String)>,
) -> Result<StatusCode> {
    conversations::remove_member(&caller, &id, &person).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A conversation's messages, oldest first.
#[utoipa::path(get, path = "/v1/conversations/{id}/messages", tag = "conversations",
    params(("id" = String, Path), Paging),
    responses((status = 200, description = "A page", body = Page<Message>)))]
async fn list_messages(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Listing(_none, paging): Listing,
) -> Result<Response> {
    json_page(caller, paging, move |caller, paging| {
        let id = id.clone();
        async move { messages::list(&caller, &id, &paging).await }
    })
    .await
}

/// Sends a message to the agent. The same `Idempotency-Key` again returns the first message.
#[utoipa::path(post, path = "/v1/conversations/{id}/messages", tag = "conversations", request_body = NewMessage,
    params(("id" = String, Path), ("Idempotency-Key" = Option<String>, Header, nullable = false)),
    responses((status = 201, description = "The message", body = Message)))]
async fn send_message(
    Auth(caller): Auth,
    Path(id): Path<String>,
    headers: HeaderMap,
    Json(new): Json<NewMessage>,
) -> Result<Created<Message>> {
    let key = headers.get("idempotency-key").map(|key| String::from_utf8_lossy(key.as_bytes()));
    Ok(created(send(&caller, &id, new, key.as_deref()).await?))
}

/// One message. A reply is withheld from anyone who cannot read all of its sources.
#[utoipa::path(get, path = "/v1/messages/{id}", tag = "conversations",
    params(("id" = String, Path)),
    responses((status = 200, description = "The message", body = Message)))]
async fn get_message(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<Message>> {
    Ok(Json(messages::get(&caller, &id).await?))
}

/// Stops the answer to the caller's message. What has been written stays, as its reply.
#[utoipa::path(post, path = "/v1/messages/{id}/stop", tag = "conversations",
    params(("id" = String, Path)),
    responses((status = 200, description = "The message", body = Message)))]
async fn stop_answer(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<Message>> {
    Ok(Json(viewshed_agents::chat::stop::stop(&caller, &id).await?))
}

/// Asks the conversation's last question again, for whoever sent it. The old question and its
/// answer leave the list and the history.
#[utoipa::path(post, path = "/v1/messages/{id}/retry", tag = "conversations", request_body = Option<Retry>,
    params(("id" = String, Path)),
    responses((status = 201, description = "The new question", body = Message)))]
async fn retry_message(
    Auth(caller): Auth,
    Path(id): Path<String>,
    edit: Option<Json<Retry>>,
) -> Result<Created<Message>> {
    let edit = edit.map(|Json(edit)| edit).unwrap_or_default();
    Ok(created(retry(&caller, &id, edit).await?))
}

/// A reply as far as it has been written, withheld as the reply would be.
#[utoipa::path(get, path = "/v1/drafts/{id}", tag = "conversations",
    params(("id" = String, Path)),
    responses((status = 200, description = "The draft", body = Draft)))]
async fn get_draft(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<Draft>> {
    Ok(Json(drafts::get(&caller, &id).await?))
}
