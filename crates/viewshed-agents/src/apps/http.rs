//! MCP's HTTP transport, with a bound on what an app's answer may grow into.
//!
//! The library limits an answer's bytes and then parses it whole, which can take 150 times as much.
//! So the two answers that may be large are read here, and their values counted first.

use std::collections::HashMap;
use std::future::ready;
use std::io;
use std::sync::Arc;

use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, StatusCode};
use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Answer,
    StreamableHttpResponseLimits,
};
use rmcp_sse::{Sse, SseStream};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;
use viewshed_kernel::count_json_values;

pub(crate) const MAX_BYTES: usize = 4 << 20;
pub(crate) const MAX_VALUES: usize = 100_000;
/// Of any other answer, such as a greeting: too few to grow past a request's bound.
const MAX_SMALL_BYTES: usize = 512 << 10;
const REFUSALS: [StatusCode; 2] = [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN];

type Result<T> = std::result::Result<T, StreamableHttpError<reqwest::Error>>;
type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, std::result::Result<Sse, SseError>>;

#[derive(Clone)]
pub(crate) struct BoundedHttp {
    pub client: reqwest::Client,
    /// Cancelled once an answer is too large.
    pub overflow: CancellationToken,
    pub seen: Arc<Mutex<Seen>>,
}

/// What the library does not pass on.
#[derive(Default)]
pub(crate) struct Seen {
    /// 401 or 403, if a request was answered so.
    pub refusal: Option<StatusCode>,
    /// Every tool that was listed, before the library leaves any out.
    pub tools: Vec<String>,
}

#[derive(Deserialize)]
struct ToolsAnswer {
    result: ToolsPage,
}

#[derive(Deserialize)]
struct ToolsPage {
    tools: Vec<ToolName>,
}

#[derive(Deserialize)]
struct ToolName {
    name: String,
}

impl BoundedHttp {
    /// Counts the values of each message that it is given, and notes the tools in it.
    fn inspector(&self) -> impl FnMut(&[u8]) -> io::Result<()> + use<> {
        let (mut meter, seen) = (self.meter(MAX_VALUES), self.seen.clone());
        move |json| {
            meter(count_json_values(json))?;
            if let Ok(ToolsAnswer { result }) = serde_json::from_slice(json) {
                seen.lock().tools.extend(result.tools.into_iter().map(|tool| tool.name));
            }
            Ok(())
        }
    }

    fn note_refusal(&self, error: &StreamableHttpError<reqwest::Error>) {
        let status = match error {
            StreamableHttpError::AuthRequired(_) => Some(StatusCode::UNAUTHORIZED),
            StreamableHttpError::InsufficientScope(_) => Some(StatusCode::FORBIDDEN),
            // Without `WWW-Authenticate`, the status is only in these words.
            StreamableHttpError::UnexpectedServerResponse(words) => {
                REFUSALS.into_iter().find(|status| words.starts_with(&format!("HTTP {status}")))
            }
            _ => None,
        };
        if status.is_some() {
            self.seen.lock().refusal = status;
        }
    }

    /// Adds up the amounts that it is given, and fails once they are over `most`.
    fn meter(&self, most: usize) -> impl FnMut(usize) -> io::Result<()> + use<> {
        let (overflow, mut total) = (self.overflow.clone(), 0);
        move |amount| {
            total += amount;
            if total <= most {
                return Ok(());
            }
            overflow.cancel();
            Err(io::Error::other("the answer is too large"))
        }
    }

    fn counted(
        &self,
        events: impl Stream<Item = std::result::Result<Sse, SseError>> + Send + 'static,
    ) -> Events {
        let mut inspect = self.inspector();
        let mut fits = move |event: &Sse| inspect(event.data.as_deref().unwrap_or("").as_bytes());
        events.try_take_while(move |event| ready(Ok(fits(event).is_ok()))).boxed()
    }

    async fn read(&self, response: reqwest::Response) -> Result<Answer> {
        let (status, kind) = (response.status(), response.headers().get(CONTENT_TYPE));
        if matches!(status, StatusCode::ACCEPTED | StatusCode::NO_CONTENT) {
            return Ok(Answer::Accepted);
        }
        if REFUSALS.contains(&status) {
            self.seen.lock().refusal = Some(status);
        }
        let is_stream = kind.is_some_and(|kind| {
            kind.as_bytes().to_ascii_lowercase().starts_with(b"text/event-stream")
        });
        let (mut meter, chunks) = (self.meter(MAX_BYTES), response.bytes_stream());
        let chunks = (chunks.map_err(io::Error::other))
            .and_then(move |chunk| ready(meter(chunk.len()).map(|()| chunk)));
        if is_stream && status.is_success() {
            return Ok(Answer::Sse(self.counted(SseStream::from_bytes_stream(chunks)), None));
        }
        let json = chunks.map_ok(Vec::from).try_concat().await?;
        self.inspector()(&json)?;
        let message = serde_json::from_slice(&json)?;
        if status.is_success() || matches!(message, JsonRpcMessage::Error(_)) {
            return Ok(Answer::Json(message, None));
        }
        Err(StreamableHttpError::UnexpectedServerResponse(status.to_string().into()))
    }
}

impl StreamableHttpClient for BoundedHttp {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        url: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        secret: Option<String>,
        headers: Headers,
    ) -> Result<Answer> {
        let may_be_large = matches!(&message, JsonRpcMessage::Request(sent) if matches!(
            sent.request,
            ClientRequest::ListToolsRequest(_) | ClientRequest::CallToolRequest(_)
        ));
        if !may_be_large {
            let mut small = StreamableHttpResponseLimits::default();
            small.max_sse_event_size = MAX_SMALL_BYTES;
            small.max_json_response_size = MAX_SMALL_BYTES;
            return (self.client)
                .post_message_with_response_limits(url, message, session, secret, headers, small)
                .await
                .inspect_err(|error| self.note_refusal(error));
        }
        let mut request = self.client.post(&*url).headers(headers.into_iter().collect());
        request = request.header(ACCEPT, "text/event-stream, application/json").json(&message);
        if let Some(session) = session {
            request = request.header("mcp-session-id", &*session);
        }
        self.read(request.send().await?).await
    }

    async fn get_stream(
        &self,
        url: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        secret: Option<String>,
        headers: Headers,
    ) -> Result<Events> {
        let events = (self.client).get_stream_with_max_sse_event_size(
            url, session, last_event, secret, headers, MAX_BYTES,
        );
        Ok(self.counted(events.await?))
    }

    async fn delete_session(
        &self,
        url: Arc<str>,
        session: Arc<str>,
        secret: Option<String>,
        headers: Headers,
    ) -> Result<()> {
        self.client.delete_session(url, session, secret, headers).await
    }
}
