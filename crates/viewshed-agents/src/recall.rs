//! Taking a document back, with every answer, draft, memory and saved answer that drew on it.

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Capability, Id};
use viewshed_kernel::access::Writer;
use viewshed_kernel::audit;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};
use viewshed_knowledge::documents::former::{self, Fate, Reviewed, TracedDocument};
pub use viewshed_knowledge::documents::recall::Replacement;
use viewshed_knowledge::documents::recall::{erase_remains, keeps_current, take_back};
use viewshed_knowledge::receipts::Way;
use viewshed_store::Db;
use viewshed_store::agents::cancel::Of;
use viewshed_store::agents::recall::{self as stored, Drawn, Reach};
use viewshed_store::agents::{conversations, standing};
use viewshed_store::knowledge::receipts;

use crate::Agents;
use crate::chat::events::{self, Event, Recipients};
use crate::runs::{approvals, queue};

#[derive(Debug, Serialize, ToSchema)]
pub struct Recall {
    /// As it was before.
    pub document: TracedDocument,
    /// The new id of a replacement that was kept. Null in a dry run.
    pub kept_as: Option<Id>,
    pub taken_back: TakenBack,
    /// What has left Viewshed, and cannot be taken back.
    pub left: Left,
    /// What drew on the base before documents were recorded. It may hold this one's text, and stays.
    pub untraceable: Untraceable,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = RecallTakenBack)]
pub struct TakenBack {
    /// 1, or 0 if it had been deleted already or its replacement is kept.
    pub documents: usize,
    pub answers: usize,
    /// Answers that were still being made.
    pub drafts: usize,
    pub memories: usize,
    pub artifacts: usize,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = RecallLeft)]
pub struct Left {
    /// Models, and webhook agents' servers.
    pub servers: usize,
    /// Calls that agents made to apps after reading it.
    pub app_calls: i64,
    /// People who downloaded the file.
    pub downloads: usize,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = RecallUntraceable)]
pub struct Untraceable {
    pub answers: usize,
    pub memories: usize,
    pub artifacts: usize,
}

/// What [`recall`] would answer now.
pub async fn preview(
    caller: &Caller,
    base: &str,
    id: &str,
    choice: Option<Replacement>,
) -> Result<Recall> {
    let base = Reviewed::with(caller, base, Capability::VisibilityManage)?;
    viewshed_knowledge::receipts::write(caller.service(), caller.org()).await?;
    Ok(survey(&*caller.service().store().snapshot().await?, &base, id, choice).await?.0)
}

pub async fn recall(
    caller: &Caller,
    base: &str,
    id: &str,
    choice: Option<Replacement>,
) -> Result<Recall> {
    Reviewed::with(caller, base, Capability::VisibilityManage)?;
    viewshed_knowledge::receipts::write(caller.service(), caller.org()).await?;
    let writer = caller.write().await?;
    let base = Reviewed::with(caller, base, Capability::VisibilityManage)?;
    let (mut report, reach) = survey(writer.db(), &base, id, choice).await?;
    let document = &report.document.id;
    erase_answers(&writer, reach.deliveries.iter().filter(|it| !it.is_erased).collect()).await?;
    stored::erase_artifacts(writer.db(), writer.org(), &reach.artifacts).await?;
    let keeps = keeps_current(&report.document, choice)?;
    report.kept_as = take_back(&writer, base.id(), document, keeps, reach.statements).await?;
    let event = audit::Event::new("document.recalled").resource(base.id()).subject(document);
    writer.audit(event.after(&report.taken_back));
    let operator = writer.operator().clone();
    writer.commit().await?;
    if let Err(error) = erase_remains(operator).await {
        tracing::warn!(%error, "a recalled document's remains are left to the regular upkeep");
    }
    Ok(report)
}

async fn survey(
    db: &Db,
    base: &Reviewed,
    id: &str,
    choice: Option<Replacement>,
) -> Result<(Recall, Reach)> {
    let document = former::find(db, base, id).await?;
    let keeps = keeps_current(&document, choice)?;
    let reach = stored::reach(db, base.org(), base.id(), &document.id).await?;
    let receipts = receipts::of_document(db, base.org(), base.id(), &document.id).await?;
    let by = |way| receipts.iter().filter(move |it| it.way.0 == way);
    // Where a receipt does not name the receiver, or a memory carried the text, an agent is one.
    let is_named = |agent: &&str| {
        by(Way::Agent)
            .any(|it| it.agent == *agent && !(it.model.is_empty() && it.server.is_empty()))
    };
    let named = by(Way::Agent).map(|it| (it.model.as_str(), it.server.as_str()));
    let sent = reach.deliveries.iter().filter(|it| it.was_sent).map(|it| it.agent.as_str());
    let agents = sent.chain(by(Way::Agent).map(|it| it.agent.as_str())).unique();
    let servers = named.filter(|it| *it != ("", "")).unique().count()
        + agents.filter(|agent| !is_named(agent)).count();
    let standing = || reach.deliveries.iter().filter(|it| !it.is_erased);
    let report = Recall {
        kept_as: None,
        taken_back: TakenBack {
            documents: usize::from(document.state == Fate::Current && !keeps),
            answers: standing().filter(|it| it.is_answered).count(),
            drafts: standing().filter(|it| it.is_open && it.is_live()).count(),
            memories: reach.statements.len(),
            artifacts: reach.artifacts.len(),
        },
        left: Left {
            servers,
            app_calls: reach.deliveries.iter().map(|it| it.app_calls).sum(),
            downloads: by(Way::Downloaded).count(),
        },
        untraceable: Untraceable {
            answers: reach.untraced_answers,
            memories: reach.untraced_statements,
            artifacts: reach.untraced_artifacts,
        },
        document,
    };
    Ok((report, reach))
}

async fn erase_answers(writer: &Writer, drawn: Vec<&Drawn>) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    let ids: Vec<Id> = drawn.iter().map(|it| it.id.clone()).collect();
    queue::cancel(writer, Of::Deliveries(&ids)).await?;
    for call in stored::abandon_calls(db, org, &ids).await? {
        writer.audit(approvals::event(&call));
    }
    // A live one's draft may be in any node's memory, and news of it makes a node forget its copy.
    let live = drawn.iter().filter(|it| it.is_live()).map(|it| &it.id).collect_vec();
    for standing in standing::of_each(db, org, &live).await? {
        let (delivery, service) = (&standing.delivery, writer.service().clone());
        let (org, draft) = (org.clone(), delivery.draft.clone());
        let conversation_id = delivery.conversation.clone();
        let event = Event::DraftUpdated { conversation_id, draft_id: draft.clone() };
        writer.after_commit(move || service.subject::<Agents>().drafts.forget(&org, &draft));
        events::announce(writer, Recipients::members(&standing), [event]).await?;
    }
    let one_of_each = drawn.iter().unique_by(|it| &it.conversation).map(|it| &it.id).collect_vec();
    for standing in standing::of_each(db, org, &one_of_each).await? {
        conversations::restamp(db, org, &standing.delivery.conversation).await?;
        events::announce(writer, Recipients::members(&standing), [Event::Resync]).await?;
    }
    Ok(stored::erase_deliveries(db, org, &ids, writer.now()).await?)
}
