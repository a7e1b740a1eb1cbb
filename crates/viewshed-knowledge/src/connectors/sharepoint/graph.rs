//! The few calls to Microsoft Graph that a sync needs.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;
use viewshed_core::Timestamp;
use viewshed_egress::{Egress, Error as NetworkError, Request, Response};
use viewshed_extract::MAX_FILE_BYTES;
use viewshed_kernel::clock;

const ATTEMPTS: u32 = 5;
/// The longest `Retry-After` that is waited out while a person waits too, and in a sync.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LONGEST_BACKGROUND_WAIT: Duration = Duration::from_hours(1);
const DOWNLOAD_TIME: Duration = Duration::from_secs(300);
const MAX_PAGE_BYTES: usize = 32 << 20;
const MAX_PAGE_VALUES: usize = 200_000;
const USER_AGENT: &str = concat!("NONISV|Viewshed|Viewshed/", env!("CARGO_PKG_VERSION"));

/// Where Microsoft is. National clouds have addresses of their own.
#[derive(Debug, Clone)]
pub struct MicrosoftCloud {
    pub login: Url,
    pub graph: Url,
}

impl Default for MicrosoftCloud {
    fn default() -> Self {
        let parse = |address| Url::parse(address).expect("a constant address");
        Self {
            login: parse("https://login.microsoftonline.com"),
            graph: parse("https://graph.microsoft.com"),
        }
    }
}

pub(crate) struct Credentials {
    pub tenant: String,
    pub client_id: String,
    pub client_secret: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum GraphError {
    #[error("Microsoft refused the tenant, client id or secret ({0}).")]
    SignIn(String),
    #[error("The app registration may not read this site. Check its consent and its site grant.")]
    Forbidden,
    #[error(
        "The app registration may not see who can read this folder, so its files are left out. Give it Sites.FullControl.All."
    )]
    HiddenPermissions,
    #[error("SharePoint has nothing at this address.")]
    NotFound,
    /// The delta link is too old, and the listing must start again.
    #[error("SharePoint keeps asking for the listing to start again.")]
    Resync(Option<String>),
    #[error("SharePoint is limiting requests.")]
    Throttled(Option<Duration>),
    #[error("Microsoft answered with status {0}.")]
    Status(u16),
    #[error("Microsoft's answer was not understood: {0}.")]
    Unexpected(&'static str),
    #[error("Microsoft could not be reached: {0}.")]
    Network(#[from] viewshed_egress::Error),
}

impl GraphError {
    /// How long to wait after this has ended a request's `attempt`, if another is worth making.
    fn pause(&self, attempt: u32, is_in_background: bool) -> Option<Duration> {
        let backoff = Duration::from_secs(1 << attempt);
        match self {
            _ if attempt == ATTEMPTS => None,
            Self::Throttled(told) if is_in_background => {
                Some(told.unwrap_or(backoff).min(LONGEST_BACKGROUND_WAIT))
            }
            Self::Throttled(told) => Some(told.unwrap_or(backoff)).filter(|it| *it <= LONGEST_WAIT),
            Self::Status(504)
            | Self::Network(NetworkError::Timeout | NetworkError::Interrupted) => {
                is_in_background.then_some(backoff)
            }
            _ => None,
        }
    }
}

/// Evaluates a whole exchange, and again for as long as its failure may pass.
macro_rules! patiently {
    ($is_in_background:expr, $exchange:expr) => {{
        let mut attempt = 0;
        loop {
            attempt += 1;
            let pause = match $exchange.await {
                Ok(answer) => break Ok(answer),
                Err(error) => match error.pause(attempt, $is_in_background) {
                    Some(pause) => pause,
                    None => break Err(error),
                },
            };
            clock::sleep(pause).await;
        }
    }};
}

pub(crate) struct Graph<'a> {
    egress: &'a Egress,
    cloud: &'a MicrosoftCloud,
    credentials: Credentials,
    token: Option<(String, Timestamp)>,
    /// Whether nobody is waiting for the answers.
    pub is_in_background: bool,
}

impl<'a> Graph<'a> {
    pub fn new(egress: &'a Egress, cloud: &'a MicrosoftCloud, credentials: Credentials) -> Self {
        Self { egress, cloud, credentials, token: None, is_in_background: false }
    }

    /// The address of `/v1.0/` and these segments, each of them escaped.
    pub fn address(&self, segments: &[&str]) -> String {
        below(&self.cloud.graph, &[&["v1.0"], segments].concat())
    }

    pub async fn get<T: DeserializeOwned>(&mut self, address: &str) -> Result<T, GraphError> {
        self.get_preferring(address, None).await
    }

    pub async fn get_preferring<T: DeserializeOwned>(
        &mut self,
        address: &str,
        prefer: Option<&str>,
    ) -> Result<T, GraphError> {
        patiently!(self.is_in_background, self.get_once(address, prefer))
    }

    async fn get_once<T: DeserializeOwned>(
        &mut self,
        address: &str,
        prefer: Option<&str>,
    ) -> Result<T, GraphError> {
        parse(successful(self.send_as_app(address, MAX_PAGE_BYTES, prefer).await?)?).await
    }

    /// Other downloads wait for this one, so what does not pass quickly is left to the next sync.
    pub async fn download(&mut self, drive: &str, item: &str) -> Result<Vec<u8>, GraphError> {
        let address = self.address(&["drives", drive, "items", item, "content"]);
        patiently!(false, self.download_once(&address))
    }

    async fn download_once(&mut self, address: &str) -> Result<Vec<u8>, GraphError> {
        let mut response = self.send_as_app(address, MAX_FILE_BYTES, None).await?;
        if response.status().is_redirection() {
            // The new address is on another host and carries its own authority: no token.
            let target = location(&response).ok_or(GraphError::Unexpected("a bare redirect"))?;
            response = send(self.egress.get(&target)?.limit(MAX_FILE_BYTES).timeout(DOWNLOAD_TIME))
                .await?;
        }
        Ok(successful(response)?.bytes().await?)
    }

    async fn send_as_app(
        &mut self,
        address: &str,
        limit: usize,
        prefer: Option<&str>,
    ) -> Result<Response, GraphError> {
        // Links come from answers, and must not lead the token anywhere else.
        if !Url::parse(address).is_ok_and(|url| url.origin() == self.cloud.graph.origin()) {
            return Err(GraphError::Unexpected("a link leads away from Microsoft Graph"));
        }
        let token = self.token_once().await?;
        let request = self.egress.get(address)?.bearer(&token).limit(limit);
        send(prefer.into_iter().fold(request, |request, wish| request.header("prefer", wish))).await
    }

    pub async fn token(&mut self) -> Result<String, GraphError> {
        patiently!(self.is_in_background, self.token_once())
    }

    async fn token_once(&mut self) -> Result<String, GraphError> {
        #[derive(Deserialize)]
        struct Answer {
            access_token: Option<String>,
            #[serde(default)]
            expires_in: u32,
            #[serde(default)]
            error_codes: Vec<u32>,
        }

        if let Some((token, renew_at)) = &self.token
            && Timestamp::now() < *renew_at
        {
            return Ok(token.clone());
        }
        let Credentials { tenant, client_id, client_secret } = &self.credentials;
        let address = below(&self.cloud.login, &[tenant, "oauth2", "v2.0", "token"]);
        let scope = below(&self.cloud.graph, &[".default"]);
        let form = [
            ("grant_type", "client_credentials"),
            ("client_id", client_id),
            ("client_secret", client_secret),
            ("scope", &scope),
        ];
        let response = send(self.egress.post(&address)?.form(&form)).await?;
        let status = response.status();
        let answer: Answer = parse(response).await?;
        let Some(token) = answer.access_token.filter(|_| status.is_success()) else {
            let code = answer.error_codes.first().map(|code| format!("AADSTS{code}"));
            return Err(GraphError::SignIn(code.unwrap_or_else(|| status.to_string())));
        };
        let renew_at = Timestamp::now() + Duration::from_secs(u64::from(answer.expires_in / 2));
        self.token = Some((token.clone(), renew_at));
        Ok(token)
    }
}

async fn send(request: Request) -> Result<Response, GraphError> {
    let response = request.header("user-agent", USER_AGENT).send().await?;
    match response.status().as_u16() {
        429 | 503 => Err(GraphError::Throttled(response.retry_after())),
        504 => Err(GraphError::Status(504)),
        _ => Ok(response),
    }
}

fn successful(response: Response) -> Result<Response, GraphError> {
    match response.status().as_u16() {
        200 => Ok(response),
        401 | 403 => Err(GraphError::Forbidden),
        404 => Err(GraphError::NotFound),
        410 => Err(GraphError::Resync(location(&response))),
        other => Err(GraphError::Status(other)),
    }
}

async fn parse<T: DeserializeOwned>(response: Response) -> Result<T, GraphError> {
    let json = response.bytes().await?;
    viewshed_kernel::check_json_values(&json, MAX_PAGE_VALUES)
        .map_err(|_| GraphError::Unexpected("one page holds over 200,000 values"))?;
    serde_json::from_slice(&json)
        .map_err(|_| GraphError::Unexpected("it is not the documented JSON"))
}

fn location(response: &Response) -> Option<String> {
    Some(response.headers().get("location")?.to_str().ok()?.to_owned())
}

fn below(base: &Url, segments: &[&str]) -> String {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url.into()
}

#[cfg(test)]
mod tests {
    use super::{ATTEMPTS, Duration, GraphError, NetworkError};

    #[test]
    fn a_sync_waits_out_what_a_person_is_told_of_at_once() {
        for passing in [
            GraphError::Network(NetworkError::Timeout),
            GraphError::Status(504),
            GraphError::Throttled(Some(Duration::from_secs(300))),
        ] {
            assert!(passing.pause(1, true).is_some(), "{passing}");
            assert_eq!(passing.pause(1, false), None, "{passing}");
            assert_eq!(passing.pause(ATTEMPTS, true), None, "{passing}");
        }
        assert_eq!(GraphError::Forbidden.pause(1, true), None);
    }
}
