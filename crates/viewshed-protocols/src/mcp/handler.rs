//! MCP's methods. Results are private to the caller and never fresh, which is the library's default.

use axum::http::request::Parts;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, GetSkillRequestParams, GetSkillResult, Implementation,
    ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListSkillsResult,
    ListToolsResult, PaginatedRequestParams, Prompt, PromptArgument, PromptMessage,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Resource,
    ResourceContents, ResourceTemplate, Role, ServerCapabilities, ServerConfig, Skill,
    SkillFrontmatter, SkillResource, SkillResources,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use viewshed_catalogue::resources::artifact::Download;
use viewshed_catalogue::shelf::files::ListedFile;
use viewshed_catalogue::shelf::prompts::ListedPrompt;
use viewshed_catalogue::shelf::skills::{ListedSkill, SkillFile};
use viewshed_catalogue::shelf::{files, prompts, skills};
use viewshed_door::problem::Problem;
use viewshed_door::{Caller, Error};

use super::tools;

const INSTRUCTIONS: &str = "Viewshed holds this person's prompts, skills and artifacts, the \
    knowledge bases that they can read, and their personal memory. Use search_knowledge before \
    answering a question about their organisation, and name the documents that you rely on.";

const MAX_CONTROLS_IN_TEXT: usize = 1 << 20;

type Context = RequestContext<RoleServer>;
type Result<T> = std::result::Result<T, ErrorData>;

pub struct Shelf;

impl ServerHandler for Shelf {
    fn get_info(&self) -> ServerConfig {
        let offered = ServerCapabilities::builder().enable_prompts().enable_resources();
        ServerConfig::new(offered.enable_tools().enable_skills().build())
            .with_server_info(Implementation::new("viewshed", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult> {
        let cursor = request.and_then(|request| request.cursor);
        let page = prompts::list(caller(&context)?, cursor).await.map_err(refusal)?;
        let mut result =
            ListPromptsResult::with_all_items(page.items.into_iter().map(prompt).collect());
        result.next_cursor = page.next_cursor;
        Ok(result)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse> {
        let arguments = request.arguments.unwrap_or_default();
        let filled =
            prompts::get(caller(&context)?, &request.name, arguments).await.map_err(refusal)?;
        let mut result =
            GetPromptResult::new(vec![PromptMessage::new_text(Role::User, filled.text)]);
        result.description = unless_empty(filled.description);
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult> {
        let cursor = request.and_then(|request| request.cursor);
        let page = files::list(caller(&context)?, cursor).await.map_err(refusal)?;
        let mut result =
            ListResourcesResult::with_all_items(page.items.into_iter().map(resource).collect());
        result.next_cursor = page.next_cursor;
        Ok(result)
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult> {
        let template = ResourceTemplate::new(skills::FILE_TEMPLATE, "skill-file")
            .with_description("A file that a skill's SKILL.md refers to, by its path in the skill");
        Ok(ListResourceTemplatesResult::with_all_items(vec![template]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse> {
        match files::read(caller(&context)?, &request.uri).await {
            Ok(file) => Ok(ReadResourceResult::new(vec![contents(file, request.uri)]).into()),
            Err(Error::NotFound) => Err(ErrorData::resource_not_found("not found", None)),
            Err(error) => Err(refusal(error)),
        }
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListSkillsResult> {
        let cursor = request.and_then(|request| request.cursor);
        let page = skills::list(caller(&context)?, cursor).await.map_err(refusal)?;
        let mut result =
            ListSkillsResult::with_all_items(page.items.into_iter().map(skill).collect());
        result.next_cursor = page.next_cursor;
        Ok(result)
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        context: Context,
    ) -> Result<GetSkillResult> {
        let found = skills::get(caller(&context)?, &request.uri).await.map_err(refusal)?;
        Ok(GetSkillResult::new(skill(found)))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse> {
        let arguments = request.arguments.unwrap_or_default();
        match tools::call(caller(&context)?, &request.name, arguments).await {
            Ok(Some(answer)) => Ok(CallToolResult::structured(answer).into()),
            Ok(None) => Err(ErrorData::invalid_params("there is no such tool", None)),
            // As a result, the model gets to read it and try again.
            Err(error @ (Error::Refused(_) | Error::NotFound)) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into())
            }
            Err(error) => Err(refusal(error)),
        }
    }
}

fn caller(context: &Context) -> Result<&Caller> {
    let request = context.extensions.get::<Parts>();
    request
        .and_then(|request| request.extensions.get())
        .ok_or_else(|| refusal(Error::Unauthenticated))
}

fn refusal(error: Error) -> ErrorData {
    let problem = Problem::of(&error);
    if problem.status().is_server_error() {
        tracing::error!(route = "/mcp", cause = format!("{error:#}"));
        return ErrorData::internal_error("the server cannot answer; its log has the cause", None);
    }
    ErrorData::invalid_params(problem.detail, None)
}

fn prompt(listed: ListedPrompt) -> Prompt {
    let required = |name| PromptArgument::new(name).with_required(true);
    let arguments = listed.arguments.into_iter().map(required).collect();
    Prompt::new(listed.name, unless_empty(listed.description), Some(arguments))
        .with_title(listed.title)
}

fn resource(listed: ListedFile) -> Resource {
    let mut resource = Resource::new(listed.uri, listed.name);
    resource.description = unless_empty(listed.description);
    resource.size = listed.info.as_ref().map(|info| info.size.unsigned_abs());
    resource.mime_type = listed.info.map(|info| info.media_type);
    resource
}

fn skill(ListedSkill { uri, name, description, others, files }: ListedSkill) -> Skill {
    let mut front_matter = SkillFrontmatter::new(name, description);
    front_matter.extra = others;
    let file = |SkillFile { uri, size, sha256 }| {
        SkillResource::new(uri, format!("sha256:{sha256}"), size.unsigned_abs())
    };
    Skill::new(uri, front_matter, SkillResources::Files(files.into_iter().map(file).collect()))
}

fn contents(Download { info, bytes }: Download, uri: String) -> ResourceContents {
    // JSON takes six bytes for each of these.
    let controls = bytes.iter().filter(|byte| **byte < b' ' && !byte.is_ascii_whitespace()).count();
    let contents = match str::from_utf8(&bytes) {
        Ok(text) if !text.contains('\0') && controls <= MAX_CONTROLS_IN_TEXT => {
            ResourceContents::text(text, uri)
        }
        _ => ResourceContents::blob(BASE64_STANDARD.encode(&bytes), uri),
    };
    contents.with_mime_type(info.media_type)
}

fn unless_empty(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}
