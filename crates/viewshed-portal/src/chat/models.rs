//! The models that an organisation has registered.

use askama::Template;
use viewshed_agents::models::{self, Price, RegisteredModel};
use viewshed_agents::usage::{Money, currency};
use viewshed_core::Target;
use viewshed_door::Paging;

use crate::usage::Figures;
use crate::{Page, Rendered, Result, render};

#[derive(Template)]
#[template(path = "chat/models.html")]
struct Models {
    page: Page,
    figures: Figures,
    models: Vec<RegisteredModel>,
    total: usize,
    default_agent: String,
}

/// A rule as a box of the form: the JSON that it sends, and whom it names.
struct Rule {
    json: String,
    name: String,
}

impl Models {
    fn rules(&self, targets: &[Target]) -> Vec<Rule> {
        let rule = |target: &Target| {
            let (name, is_deleted) = models::name_in_rule(&self.page.caller, target);
            let name = self.page.target_name(target, &name, is_deleted);
            Rule { json: serde_json::json!(target).to_string(), name }
        };
        targets.iter().map(rule).collect()
    }

    fn audience(&self, model: &RegisteredModel) -> String {
        let names = |targets: &[Target]| {
            self.page.names(self.rules(targets).iter().map(|rule| &rule.name), targets.len())
        };
        let allowed = match (model.everyone, model.allow.is_empty()) {
            (true, _) => self.page.t("model-everyone"),
            (false, true) => return self.page.t("model-nobody").to_string(),
            (false, false) => names(&model.allow),
        };
        if model.deny.is_empty() {
            return allowed.to_string();
        }
        let except = self.page.t("model-except").with("allowed", allowed);
        except.with("denied", names(&model.deny)).to_string()
    }

    fn price(&self, model: &RegisteredModel) -> String {
        let price = model.price.filter(|price| price.input.max(price.output) > Money::ZERO);
        let words = price.map_or(self.page.t("model-free"), |Price { input, output }| {
            let words = self.page.t("model-price").with("input", self.figures.exact(&input));
            words.with("output", self.figures.exact(&output))
        });
        words.to_string()
    }

    fn blank_fields(&self) -> Fields<'_> {
        Fields {
            page: &self.page,
            currency: &self.figures.currency,
            name: "",
            model: "",
            url: "",
            has_key: false,
            everyone: true,
            allow: Vec::new(),
            deny: Vec::new(),
            daily: String::new(),
            price: Price::default(),
            context_tokens: models::DEFAULT_CONTEXT_TOKENS,
            tools: true,
            vision: false,
            body: String::new(),
            header_names: &[],
        }
    }

    fn fields<'a>(&'a self, model: &'a RegisteredModel) -> Fields<'a> {
        let body = Some(&model.body).filter(|body| !body.is_empty());
        Fields {
            name: &model.name,
            model: &model.model,
            url: &model.url,
            has_key: model.has_key,
            everyone: model.everyone,
            allow: self.rules(&model.allow),
            deny: self.rules(&model.deny),
            daily: model.daily_messages.map(|most| most.to_string()).unwrap_or_default(),
            price: model.price.unwrap_or_default(),
            context_tokens: model.context_tokens,
            tools: model.tools,
            vision: model.vision,
            body: body.map(|body| serde_json::json!(body).to_string()).unwrap_or_default(),
            header_names: &model.header_names,
            ..self.blank_fields()
        }
    }
}

#[derive(Template)]
#[template(path = "chat/model_fields.html")]
struct Fields<'a> {
    page: &'a Page,
    currency: &'a str,
    name: &'a str,
    model: &'a str,
    url: &'a str,
    has_key: bool,
    everyone: bool,
    allow: Vec<Rule>,
    deny: Vec<Rule>,
    daily: String,
    price: Price,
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
    let figures = Figures::new(&page, currency::get(&page.caller).await?.currency);
    let default_agent = super::default_agent::panel(&page).await?;
    render(&Models { page, figures, default_agent, models: listed.items, total: listed.total })
}

/// For the first-run checklist.
pub async fn has_model(page: &Page) -> Result<bool> {
    Ok(models::list(&page.caller, &Paging::first(1)).await?.total > 0)
}
