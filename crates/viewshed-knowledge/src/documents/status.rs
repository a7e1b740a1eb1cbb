//! How much of a base is still being worked on in the background.

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};

use super::rereading::readers;
use crate::base::Base;
use crate::meaning::{Meaning, Standing};
use crate::statements;

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = KnowledgeStatus)]
pub struct Status {
    /// Those of its documents, and its statements.
    pub passages: i64,
    /// The passages that wait for a vector, plus the documents that wait for text recognition or
    /// for a newer reader.
    pub pending: i64,
    /// The documents among `pending`.
    #[serde(skip)]
    pub unread: i64,
    /// Whether the passages wait for a model that has failed.
    #[serde(skip)]
    pub is_stalled: bool,
}

impl Status {
    /// The passages among `pending`.
    pub fn unembedded(&self) -> i64 {
        self.pending - self.unread
    }
}

pub async fn status(caller: &Caller, address: &str) -> Result<Status> {
    let base = Base::<Read>::check(caller, address)?;
    let (org, db) = (caller.org(), &caller.service().store().snapshot().await?);
    let (excerpts, unread) = readers(caller.service()).progress(db, org, base.key()).await?;
    let statements = statements::readable(caller, db, &base).await?;
    let passages = excerpts + statements.count(db).await? as i64;
    let meaning = Meaning::of(caller.service());
    let standing = meaning.standing();
    let unembedded = match meaning.engine() {
        Some(engine) => {
            let excerpts = engine.space.stored(org).waiting_excerpts(db, base.key()).await?;
            (excerpts + statements.count_unembedded(db, &engine.space.id).await?) as i64
        }
        None if matches!(standing, Standing::Off) => 0,
        // Until there is a model, this node can find none of them by meaning.
        None => passages,
    };
    let is_stalled = matches!(standing, Standing::Failed(_));
    Ok(Status { passages, pending: unread + unembedded, unread, is_stalled })
}
