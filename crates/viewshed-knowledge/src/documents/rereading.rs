//! Reading a stored file again in the background: with a newer reader, or with text recognition.
//! The document answers with its old passages meanwhile, and keeps them if nothing better comes.

use std::time::Duration;

use futures_util::FutureExt;
use viewshed_core::Timestamp;
use viewshed_extract::READER_VERSION;
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Kind, Next};
use viewshed_kernel::{Operator, Result, Service};
use viewshed_store::knowledge::documents::{self as stored, Document as Row};
use viewshed_store::knowledge::editions;
use viewshed_store::knowledge::readings::{self, Readers};
use viewshed_store::{Json, jobs};

use super::citations;
use super::filing::{Edition, reader_failure, spool};
use crate::Knowledge;
use crate::base::write_for;

const LOOK_EVERY: Duration = Duration::from_hours(1);

/// One at a time, which leaves a reader free for uploads. A job has its edition's id.
pub(crate) static REREADING: Kind = Kind {
    name: "rereading",
    places: 1,
    places_per_lane: 1,
    run: |operator, job| run(operator, job, false).boxed(),
};

pub(crate) static RECOGNITION: Kind = Kind {
    name: "recognition",
    places: 1,
    places_per_lane: 1,
    run: |operator, job| run(operator, job, true).boxed(),
};

pub(super) fn readers(service: &Service) -> Readers {
    let has_ocr = service.subject::<Knowledge>().extractor.can_recognise();
    Readers { version: READER_VERSION.into(), has_ocr }
}

fn awaited_by(row: &Row) -> Option<&'static Kind> {
    let is_outdated = row.reader < READER_VERSION.into();
    if is_outdated { Some(&REREADING) } else { row.awaits_ocr.then_some(&RECOGNITION) }
}

/// Schedules whatever a live edition waits for.
pub(super) async fn queue(writer: &SharedWriter, row: &Row) -> Result<()> {
    let Some(kind) = awaited_by(row) else { return Ok(()) };
    writer.schedule(kind, &row.edition, writer.org(), Timestamp::now()).await
}

pub(crate) fn start(service: &Service) {
    service.repeat(LOOK_EVERY, "looking for documents to read again", queue_waiting);
}

/// Finds what an upgrade, or installing tesseract, has made worth reading again.
async fn queue_waiting(operator: Operator) -> Result<()> {
    let (db, org, mut after) = (operator.db(), operator.org(), String::new());
    loop {
        let mut rows = readers(operator.service()).waiting(db, org, &after).await?;
        let Some(last) = rows.last() else { return Ok(()) };
        after = last.edition.to_string();
        let ids: Vec<_> = rows.iter().map(|row| row.edition.clone()).collect();
        for kind in [&REREADING, &RECOGNITION] {
            let queued = jobs::get(db, org, kind.name, &ids).await?;
            rows.retain(|row| queued.iter().all(|job| job.id != row.edition));
        }
        let writer = operator.write_shared(&[]).await?;
        for row in &rows {
            queue(&writer, row).await?;
        }
        writer.commit().await?;
    }
}

async fn run(operator: Operator, job: Job, with_ocr: bool) -> Result<Next> {
    // A node that has tesseract will queue it again.
    if with_ocr && !readers(operator.service()).has_ocr {
        return Ok(Next::Done);
    }
    tokio::select! {
        outcome = read_again(&operator, &job, with_ocr) => outcome.map(|()| Next::Done),
        () = job.lost() => Ok(Next::Unscheduled),
    }
}

async fn read_again(operator: &Operator, job: &Job, with_ocr: bool) -> Result<()> {
    let (service, org) = (operator.service(), operator.org());
    let snapshot = service.store().snapshot().await?;
    let old = stored::by_edition(&snapshot, org, job.id()).await?;
    let Some(old) = old.filter(|old| awaited_by(old).is_some()) else { return Ok(()) };
    let file = editions::file(&snapshot, org, &old).await?;
    drop(snapshot);

    let (extractor, spool) = (&service.subject::<Knowledge>().extractor, spool(service)?);
    let outcome = if with_ocr {
        extractor.recognise(&old.name, &file, spool).await
    } else {
        extractor.extract(&old.name, &file, spool).await
    };
    let mut tried = Row { reader: READER_VERSION.into(), awaits_ocr: false, ..old.clone() };
    let mut new = None;
    match outcome.map_err(reader_failure)? {
        Ok(excerpts) => {
            tried.unread_pages = Json(excerpts.unread_pages().into());
            tried.awaits_ocr = !with_ocr && !excerpts.unread_pages().is_empty();
            if excerpts.len() > 0 {
                let edition = Edition::stage(service, org, tried.clone(), file, excerpts).await?;
                citations::carry_over(operator, &old, &edition).await?;
                new = Some(edition);
            }
        }
        Err(refusal) => {
            let (document, cause) = (&old.id, refusal.code());
            tracing::warn!(%org, %document, cause, "a document could not be read again, and keeps its passages");
        }
    }

    let writer = write_for(operator).await?;
    // It may have been replaced, deleted or renamed meanwhile.
    let Some(old) = stored::by_edition(writer.db(), org, job.id()).await? else { return Ok(()) };
    match new {
        Some(mut new) => {
            new.row.name.clone_from(&old.name);
            new.publish(&writer, Some(&old)).await?;
        }
        None => {
            readings::note_attempt(writer.db(), org, &tried).await?;
            queue(&writer, &tried).await?;
        }
    }
    writer.commit().await
}
