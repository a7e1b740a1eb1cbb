//! The one way out for both libraries: through the address guard, with no redirect followed.

use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use http::header::CONTENT_TYPE;
use oauth2::{AsyncHttpClient, HttpRequest, HttpResponse};
use rmcp::transport::auth::{OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest};
use viewshed_egress::{Egress, Error};

const TIMEOUT: Duration = Duration::from_secs(15);
/// Too few to grow past a request's bound once parsed.
const MAX_BYTES: usize = 256 << 10;

pub(super) struct Guarded(pub Egress);

impl Guarded {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, Error> {
        let (head, body) = request.into_parts();
        let request = self.0.request(head.method, &head.uri.to_string())?.headers(head.headers);
        let answer = request.body(body).timeout(TIMEOUT).limit(MAX_BYTES).send().await?;
        let mut response = HttpResponse::default();
        *response.status_mut() = answer.status();
        *response.headers_mut() = answer.headers().clone();
        // Discovery tries the app's own address, which may answer with a stream that has no end.
        let kind = answer.headers().get(CONTENT_TYPE);
        if !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream")) {
            *response.body_mut() = answer.bytes().await?;
        }
        Ok(response)
    }
}

impl OAuthHttpClient for Guarded {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        self.send(request.request).err_into().boxed()
    }
}

impl<'c> AsyncHttpClient<'c> for Guarded {
    type Error = Error;
    type Future = BoxFuture<'c, Result<HttpResponse, Error>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        // An outage must not read as a refusal, whatever its body says.
        let unless_down = |answer: HttpResponse| {
            let is_down = answer.status().is_server_error() || answer.status() == 429;
            if is_down { Err(Error::Interrupted) } else { Ok(answer) }
        };
        self.send(request).map(move |answer| answer.and_then(unless_down)).boxed()
    }
}
