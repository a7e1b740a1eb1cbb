//! Bringing one file from the hub.

use std::path::Path;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;
use url::Url;
use viewshed_egress::{Egress, Error as Cause, Response};

use super::{Hub, MODEL_BYTES, MODEL_NAME, MODEL_REVISION, Pinned, unwritable};
use crate::{Error, Kind};

const MAX_REDIRECTS: usize = 5;
/// A slow line is waited for. A silent one is not: see [`Hub::patience`].
const LONGEST: Duration = Duration::from_hours(24);

/// How far a download has come.
#[derive(Default)]
pub struct Progress(Mutex<Option<u64>>);

impl Progress {
    /// The bytes that are there, and all that are needed. `None` unless a download is under way.
    pub fn fetched(&self) -> Option<(u64, u64)> {
        self.0.lock().map(|done| (done.min(MODEL_BYTES), MODEL_BYTES))
    }

    pub(super) fn set(&self, done: u64) {
        *self.0.lock() = Some(done);
    }

    pub(super) fn until_dropped(&self) -> Shown<'_> {
        Shown(self)
    }
}

pub(super) struct Shown<'a>(&'a Progress);

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        *self.0.0.lock() = None;
    }
}

impl Hub {
    /// Fills `partial`, going on from what an earlier try left there.
    pub(super) async fn download(
        &self,
        file: &Pinned,
        partial: &Path,
        egress: &Egress,
        report: &(impl Fn(u64) + Sync),
    ) -> Result<(), Error> {
        let unwritable = unwritable(partial);
        let kept = tokio::fs::File::options().append(true).create(true).open(partial).await;
        let mut kept = kept.map_err(&unwritable)?;
        let length = kept.metadata().await.map_err(&unwritable)?.len();
        let start = if length < file.bytes { length } else { 0 };
        report(start);
        let (mut answer, url) = self.ask(file, start, egress).await?;
        let mut done = if answer.status() == 206 { start } else { 0 };
        kept.set_len(done).await.map_err(&unwritable)?;
        while let Some(chunk) = self.patiently(answer.chunk(), &url).await? {
            done += chunk.len() as u64;
            if done > file.bytes {
                kept.set_len(0).await.map_err(&unwritable)?;
                return Err(file.not_as_pinned());
            }
            kept.write_all(&chunk).await.map_err(&unwritable)?;
            // Otherwise a write could outlive the lock.
            kept.flush().await.map_err(&unwritable)?;
            report(done);
        }
        Ok(())
    }

    /// The operator chose the hub, so any address will do. Where it redirects to passes the guard.
    async fn ask(
        &self,
        file: &Pinned,
        start: u64,
        egress: &Egress,
    ) -> Result<(Response, Url), Error> {
        let hub = self.endpoint.trim_end_matches('/');
        let address = format!("{hub}/{MODEL_NAME}/resolve/{MODEL_REVISION}/{}", file.name);
        let unusable = |cause| Kind::Download.because(format!("HF_ENDPOINT is unusable: {cause}"));
        let (egress, mut url) = egress.trusting(&address).map_err(unusable)?;
        for _ in 0..=MAX_REDIRECTS {
            let mut request = egress.get(url.as_str()).map_err(|cause| failed(&url, cause))?;
            if start > 0 {
                request = request.header("range", &format!("bytes={start}-"));
            }
            let sent = request.timeout(LONGEST).limit(usize::MAX).send();
            let answer = self.patiently(sent, &url).await?;
            let (status, location) = (answer.status(), answer.headers().get("location"));
            match location.and_then(|location| url.join(location.to_str().ok()?).ok()) {
                Some(next) if status.is_redirection() => url = next,
                _ if status.is_success() => return Ok((answer, url)),
                _ => return Err(failed(&url, format!("it answered {status} for {}", file.name))),
            }
        }
        Err(failed(&url, "it redirects too often"))
    }

    async fn patiently<T>(
        &self,
        step: impl Future<Output = Result<T, Cause>>,
        url: &Url,
    ) -> Result<T, Error> {
        let outcome = timeout(self.patience, step).await.unwrap_or(Err(Cause::Timeout));
        outcome.map_err(|cause| failed(url, cause))
    }
}

/// Names only the host, as the rest of a redirect's address is signed.
fn failed(url: &Url, cause: impl std::fmt::Display) -> Error {
    let host = url.host_str().unwrap_or_default();
    Kind::Download.because(format!("the model could not be fetched from {host}: {cause}"))
}
