//! A base's current and former documents, who was given one, and what recalling it would do.

use askama::Template;
use viewshed_agents::recall::{self, Recall, Replacement};
use viewshed_core::Capability;
use viewshed_door::Page as List;
use viewshed_door::extract::Path;
use viewshed_knowledge::documents::former::{self, Fate, TracedDocument};
use viewshed_knowledge::receipts::{self, Receipt};

use crate::resource::Header;
use crate::{Page, Rendered, render};

#[derive(Template)]
#[template(path = "knowledge/traced.html")]
struct Documents {
    page: Page,
    header: Header,
    are_former: bool,
    documents: List<TracedDocument>,
}

#[derive(Template)]
#[template(path = "knowledge/receipts.html")]
struct Receipts {
    page: Page,
    header: Header,
    document: TracedDocument,
    /// Each is there for those who hold its capability.
    receipts: Option<List<Receipt>>,
    recall: Option<Recall>,
}

pub async fn show_documents(page: Page, Path(base): Path<String>) -> Rendered {
    let are_former = page.param("view") == "former";
    let documents = former::list(&page.caller, &base, are_former, &page.paging()).await?;
    render(&Documents {
        header: Header::new(&page, &base, "receipts")?,
        page,
        are_former,
        documents,
    })
}

pub async fn show_receipts(page: Page, Path((base, id)): Path<(String, String)>) -> Rendered {
    let document = former::open(&page.caller, &base, &id).await?;
    let (mut receipts, mut recall) = (None, None);
    if page.holds(Capability::AuditRead) {
        receipts = Some(receipts::list(&page.caller, &base, &id, &page.paging()).await?);
    }
    if page.holds(Capability::VisibilityManage) {
        let choice = document.is_replacement.then_some(Replacement::Keep);
        recall = Some(recall::preview(&page.caller, &base, &id, choice).await?);
    }
    let header = Header::new(&page, &base, "receipts")?;
    render(&Receipts { page, header, document, receipts, recall })
}

fn title(page: &Page, document: &TracedDocument) -> String {
    let unnamed = || page.t("traced-unnamed").with("id", document.id.as_str()).to_string();
    document.name.clone().unwrap_or_else(unnamed)
}

fn fate(page: &Page, document: &TracedDocument) -> String {
    let fate = page.of("traced", crate::format::word(&document.state));
    fate.with("time", page.date_time(&document.changed_at)).to_string()
}

impl Receipts {
    fn is_recalled(&self) -> bool {
        self.document.state == Fate::Recalled
    }

    /// The lines of the preview under each of its headings, leaving out what there is none of.
    fn preview(&self, recall: &Recall) -> Vec<(&'static str, Vec<String>)> {
        let Recall { taken_back: taken, left, untraceable: old, .. } = recall;
        let lines = |counts: &[(&str, usize)]| -> Vec<String> {
            let some = counts.iter().filter(|(_, count)| *count > 0);
            some.map(|(key, count)| self.page.of("recall", key).count(*count).to_string()).collect()
        };
        let taken = lines(&[
            ("documents", taken.documents),
            ("answers", taken.answers),
            ("drafts", taken.drafts),
            ("memories", taken.memories),
            ("artifacts", taken.artifacts),
        ]);
        let left = lines(&[
            ("servers", left.servers),
            ("app-calls", left.app_calls as usize),
            ("downloads", left.downloads),
        ]);
        let old = lines(&[
            ("answers", old.answers),
            ("memories", old.memories),
            ("artifacts", old.artifacts),
        ]);
        let mut parts = vec![("taken", taken), ("left", left), ("untraceable", old)];
        parts.retain(|(_, lines)| !lines.is_empty());
        parts
    }
}
