//! Creating, opening, listing, editing and deleting resources.

pub mod app;
pub mod artifact;
mod content;
mod list;
pub mod prompt;
pub mod skill;
pub mod versions;

pub use content::{Content, ContentInput, FileInfo};
pub use list::{Can, ResourceFilter, ResourceItem, list};
use serde::{Deserialize, Serialize};
use skill::Blurb;
use utoipa::ToSchema;
use versions::Unchanged;
use viewshed_core::{Capability, Id, Resource, ResourceType};
use viewshed_kernel::access::{Locked, Read, Write, precondition};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Result};
use viewshed_store::agents::manifests;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewResource {
    #[serde(rename = "type")]
    pub kind: ResourceType,
    pub name: String,
    pub description: Option<String>,
    pub content: Option<ContentInput>,
}

/// A field that is left out keeps its value.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ResourceEdit {
    pub name: Option<String>,
    pub description: Option<String>,
    pub content: Option<ContentInput>,
}

/// A resource as its readers get it: never its level or rules.
#[derive(Debug, Serialize, ToSchema)]
pub struct OpenResource {
    #[serde(flatten)]
    pub item: ResourceItem,
    pub content: Option<Content>,
    #[serde(skip)]
    pub etag: String,
}

pub async fn open(proof: &Authorized<Read>) -> Result<OpenResource> {
    // The ETag is read first: an older tag with newer content is refused at the next edit, but a
    // newer tag with older content would overwrite someone's work.
    let (item, etag) = {
        let index = proof.caller().index();
        let resource = index.resource(proof.id()).ok_or(Error::NotFound)?;
        (ResourceItem::new(resource, proof.access()), etag(resource.edition()))
    };
    Ok(OpenResource { item, content: content::load(proof).await?, etag })
}

/// A resource without its content.
pub fn item(proof: &Authorized<Read>) -> Result<ResourceItem> {
    let index = proof.caller().index();
    Ok(ResourceItem::new(index.resource(proof.id()).ok_or(Error::NotFound)?, proof.access()))
}

/// Everything bound to an agent, whoever can see it.
pub async fn bindings_of(agent: &Authorized<Read>) -> Result<Vec<Id>> {
    Ok(manifests::bindings(agent.caller().db(), agent.org(), agent.id()).await?)
}

/// Creates a resource that only the caller can see.
pub async fn create(caller: &Caller, new: NewResource) -> Result<OpenResource> {
    Resource::check_words(Some(&new.name), new.description.as_deref())?;
    let content = new.content.map(|input| input.check(caller.service(), new.kind)).transpose()?;
    caller.require(Capability::Create(new.kind), "creating this")?;

    let writer = caller.write().await?;
    let mut resource = Resource {
        description: new.description.unwrap_or_default(),
        ..Resource::new(Id::random("res"), new.kind, new.name, None, writer.now())
    };
    Blurb::of_new(new.kind, text_of(&content)).describe(&mut resource);
    let proof = writer.create(resource)?;
    writer.note_made(proof.id());
    if let Some(content) = content {
        content.save(&proof).await?;
    }
    let read = proof.to_read();
    writer.commit().await?;
    open(&read).await
}

/// `if_match` is the value of an `If-Match` header.
pub async fn edit(
    caller: &Caller,
    id: &str,
    edit: ResourceEdit,
    if_match: Option<&str>,
) -> Result<OpenResource> {
    Resource::check_words(edit.name.as_deref(), edit.description.as_deref())?;
    edit.content.as_ref().map_or(Ok(()), ContentInput::check_size)?;
    let kind = caller.authorize::<Write>(id)?.kind();
    let content = edit.content.map(|input| input.check(caller.service(), kind)).transpose()?;

    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Write>(kind, id)?;
    let blurb = Blurb::load(&proof, text_of(&content)).await?;
    touch(&proof, if_match, |resource| {
        resource.name = edit.name.unwrap_or_else(|| resource.name.clone());
        resource.description = edit.description.unwrap_or_else(|| resource.description.clone());
        blurb.describe(resource);
    })?;
    if let Some(content) = content {
        content.save(&proof).await?;
    }
    let read = proof.to_read();
    writer.commit().await?;
    open(&read).await
}

fn text_of(content: &Option<content::Checked>) -> Option<&str> {
    if let Some(content::Checked::Text(text)) = content { Some(text) } else { None }
}

pub async fn delete(caller: &Caller, id: &str, if_match: Option<&str>) -> Result<()> {
    let writer = caller.write().await?;
    let proof = writer.authorize::<Write>(id)?;
    check_fresh(&proof.record()?, if_match)?;
    writer.edit(|draft| draft.delete_resource(proof.id()));
    writer.commit().await
}

/// Drafts an edit, which moves `updated_at` and the ETag and leaves the sharing alone.
fn touch(
    proof: &Locked<Write>,
    if_match: Option<&str>,
    edit: impl FnOnce(&mut Resource),
) -> Result<()> {
    let mut resource = proof.record()?;
    check_fresh(&resource, if_match)?;
    edit(&mut resource);
    resource.touch(proof.writer.now());
    Ok(proof.writer.edit(|draft| draft.put_resource(resource))?)
}

fn etag(edition: u32) -> String {
    format!("\"{edition}\"")
}

fn check_fresh(resource: &Resource, if_match: Option<&str>) -> Result<()> {
    precondition::check(&etag(resource.edition), if_match)
}
