//! Reading a file that belongs to no base, such as a conversation's attachment.

use std::io;
use std::time::Duration;

pub use viewshed_extract::{Excerpt, Reading, image_type};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service};

use super::filing::{reader_failure, refusal, spool};
use crate::Knowledge;

/// Someone is waiting, so scans that take longer stay unread.
const RECOGNITION_WAIT: Duration = Duration::from_secs(40);

/// Its first `most` passages.
pub async fn read(service: &Service, name: &str, file: &[u8], most: usize) -> Result<Reading> {
    let extractor = &service.subject::<Knowledge>().extractor;
    let outcome = extractor.extract(name, file, spool(service)?).await;
    let mut excerpts = outcome.map_err(reader_failure)?.map_err(refusal)?;
    if !excerpts.unread_pages().is_empty() && extractor.can_recognise() {
        let recognising = extractor.recognise(name, file, spool(service)?);
        if let Ok(Ok(Ok(better))) = tokio::time::timeout(RECOGNITION_WAIT, recognising).await {
            excerpts = better;
        }
    }
    if excerpts.len() == 0 {
        return Err(refusal(viewshed_extract::Refusal::NoText).into());
    }
    let unread_pages = excerpts.unread_pages().into();
    let passages = excerpts.take(most).collect::<io::Result<_>>().map_err(reader_failure)?;
    Ok(Reading { passages, unread_pages })
}
