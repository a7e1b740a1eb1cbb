//! One request and its answer, bounded in time and size.

use std::time::Duration;

use bytes::Bytes;
use futures_util::stream;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};

use crate::Error;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_LIMIT: usize = 4 * 1024 * 1024;

/// A request to an address that has passed the guard. Unless told otherwise it gives up after
/// 30 seconds, or 4 MiB of answer.
#[must_use]
pub struct Request {
    builder: reqwest::RequestBuilder,
    limit: usize,
}

impl Request {
    pub(crate) fn new(builder: reqwest::RequestBuilder) -> Self {
        Self { builder: builder.timeout(DEFAULT_TIMEOUT), limit: DEFAULT_LIMIT }
    }

    pub fn header(self, name: &'static str, value: &str) -> Self {
        Self { builder: self.builder.header(name, value), ..self }
    }

    pub fn headers(self, headers: HeaderMap) -> Self {
        Self { builder: self.builder.headers(headers), ..self }
    }

    pub fn bearer(self, token: &str) -> Self {
        Self { builder: self.builder.bearer_auth(token), ..self }
    }

    pub fn body(self, body: impl Into<Bytes>) -> Self {
        Self { builder: self.builder.body(body.into()), ..self }
    }

    /// Sends JSON that is already serialised.
    pub fn json(self, json: impl Into<Bytes>) -> Self {
        self.header(CONTENT_TYPE.as_str(), "application/json").body(json)
    }

    /// Like [`Request::json`], but asks `may_leave` once the connection is open, however long that
    /// took. On a no, not a byte of the body is sent, and the request fails.
    pub fn json_if(
        self,
        json: impl Into<Bytes>,
        may_leave: impl Future<Output = bool> + Send + 'static,
    ) -> Self {
        let json = json.into();
        let builder = self.builder.header(CONTENT_TYPE, "application/json");
        let builder = builder.header(CONTENT_LENGTH, json.len());
        let body =
            stream::once(async { may_leave.await.then_some(json).ok_or(Error::Interrupted) });
        Self { builder: builder.body(reqwest::Body::wrap_stream(body)), ..self }
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        Self { builder: self.builder.form(fields), ..self }
    }

    /// The time allowed from connecting until the last byte of the answer.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { builder: self.builder.timeout(timeout), ..self }
    }

    /// The most bytes of body that will be read.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Sends the request once. Any status is an answer, a redirect too.
    pub async fn send(self) -> Result<Response, Error> {
        Ok(Response { inner: self.builder.send().await?, limit: self.limit, read: 0 })
    }
}

/// An answer whose body has yet to be read.
pub struct Response {
    inner: reqwest::Response,
    limit: usize,
    read: usize,
}

impl Response {
    pub fn status(&self) -> StatusCode {
        self.inner.status()
    }

    pub fn headers(&self) -> &HeaderMap {
        self.inner.headers()
    }

    /// The wait that `Retry-After` asks for, if it is given in seconds. The caller bounds it.
    pub fn retry_after(&self) -> Option<Duration> {
        let seconds = self.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
        Duration::try_from_secs_f64(seconds).ok()
    }

    /// The next piece of the body, or `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let chunk = self.inner.chunk().await?;
        self.read = self.read.saturating_add(chunk.as_ref().map_or(0, Bytes::len));
        if self.read > self.limit {
            return Err(Error::TooLarge { limit: self.limit });
        }
        Ok(chunk)
    }

    pub async fn bytes(mut self) -> Result<Vec<u8>, Error> {
        if self.inner.content_length().is_some_and(|length| length > self.limit as u64) {
            return Err(Error::TooLarge { limit: self.limit });
        }
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }
}

/// A header that no `Debug` output shows. None if the name or the value cannot be sent.
pub fn secret_header(name: &str, value: &str) -> Option<(HeaderName, HeaderValue)> {
    let mut value = HeaderValue::from_str(value).ok()?;
    value.set_sensitive(true);
    Some((name.parse().ok()?, value))
}
