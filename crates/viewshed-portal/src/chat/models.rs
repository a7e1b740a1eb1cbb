//! The models that an organisation has registered.

use askama::Template;
use viewshed_agents::models;
use viewshed_agents::models::RegisteredModel;
use viewshed_core::Target;
use viewshed_door::{Named, Paging};
use viewshed_identity::directory;

use crate::{Page, Rendered, Result, render};

#[derive(Template)]
#[template(path = "chat/models.html")]
struct Models {
    page: Page,
    /// Each with its groups.
    models: Vec<(RegisteredModel, Vec<Named>)>,
    total: usize,
}

impl Models {
    fn names(&self, groups: &[Named]) -> String {
        self.page.names(groups.iter().map(|group| &group.name), groups.len()).to_string()
    }

    fn blank_fields(&self) -> Fields<'_> {
        let (page, daily) = (&self.page, String::new());
        Fields {
            page,
            name: "",
            model: "",
            url: "",
            has_key: false,
            everyone: true,
            daily,
            groups: &[],
            context_tokens: models::DEFAULT_CONTEXT_TOKENS,
            tools: true,
            vision: false,
            body: String::new(),
            header_names: &[],
        }
    }

    fn fields<'a>(&'a self, model: &'a RegisteredModel, groups: &'a [Named]) -> Fields<'a> {
        let daily = model.daily_messages.map(|most| most.to_string()).unwrap_or_default();
        let body = Some(&model.body).filter(|body| !body.is_empty());
        let body = body.map(|body| serde_json::json!(body).to_string()).unwrap_or_default();
        let &RegisteredModel { context_tokens, tools, vision, ref header_names, .. } = model;
        let &RegisteredModel { ref name, ref model, ref url, has_key, everyone, .. } = model;
        Fields {
            page: &self.page,
            name,
            model,
            url,
            has_key,
            everyone,
            daily,
            groups,
            context_tokens,
            tools,
            vision,
            body,
            header_names,
        }
    }
}

#[derive(Template)]
#[template(path = "chat/model_fields.html")]
struct Fields<'a> {
    page: &'a Page,
    name: &'a str,
    model: &'a str,
    url: &'a str,
    has_key: bool,
    everyone: bool,
    daily: String,
    groups: &'a [Named],
    context_tokens: i64,
    tools: bool,
    vision: bool,
    body: String,
    header_names: &'a [String],
}

impl Fields<'_> {
    fn headers_hint(&self) -> String {
        match self.header_names {
            [] => self.page.t("model-headers-hint").to_string(),
            names => {
                self.page.t("model-headers-stored").with("names", names.join(", ")).to_string()
            }
        }
    }
}

pub async fn list(page: Page) -> Rendered {
    let listed = models::list(&page.caller, &page.paging()).await?;
    let with_groups = |model: RegisteredModel| {
        let named =
            |id: &viewshed_core::Id| directory::named(&page.caller, &Target::Group(id.clone()));
        let groups = model.groups.iter().filter_map(named).collect();
        (model, groups)
    };
    let models = listed.items.into_iter().map(with_groups).collect();
    render(&Models { page, models, total: listed.total })
}

/// For the first-run checklist.
pub async fn has_model(page: &Page) -> Result<bool> {
    Ok(models::list(&page.caller, &Paging::first(1)).await?.total > 0)
}
