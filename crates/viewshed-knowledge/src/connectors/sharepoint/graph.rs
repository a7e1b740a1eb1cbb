//! The few calls to Microsoft Graph that a sync needs.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;
use viewshed_egress::{Egress, Request, Response};
use viewshed_extract::MAX_FILE_BYTES;

const ATTEMPTS: u32 = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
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
    Throttled,
    #[error("Microsoft answered with status {0}.")]
    Status(u16),
    #[error("Microsoft's answer was not understood: {0}.")]
    Unexpected(&'static str),
    #[error("Microsoft could not be reached: {0}.")]
    Network(#[from] viewshed_egress::Error),
}

impl GraphError {
    /// Whether it says nothing of the item that was asked for.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::SignIn(_) | Self::Throttled | Self::Status(500..) | Self::Network(_))
    }
}

pub(crate) struct Graph<'a> {
    egress: &'a Egress,
    cloud: &'a MicrosoftCloud,
    credentials: Credentials,
    token: Option<(String, Instant)>,
}

impl<'a> Graph<'a> {
    pub fn new(egress: &'a Egress, cloud: &'a MicrosoftCloud, credentials: Credentials) -> Self {
        Self { egress, cloud, credentials, token: None }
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
        parse(successful(self.send_as_app(address, MAX_PAGE_BYTES, prefer).await?)?).await
    }

    pub async fn download(&mut self, drive: &str, item: &str) -> Result<Vec<u8>, GraphError> {
        let address = self.address(&["drives", drive, "items", item, "content"]);
        let mut response = self.send_as_app(&address, MAX_FILE_BYTES, None).await?;
        if response.status().is_redirection() {
            // The new address is on another host and carries its own authority: no token.
            let target = location(&response).ok_or(GraphError::Unexpected("a bare redirect"))?;
            response = patiently(|| {
                Ok(self.egress.get(&target)?.limit(MAX_FILE_BYTES).timeout(DOWNLOAD_TIME))
            })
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
        let token = self.token().await?;
        patiently(|| {
            let request = self.egress.get(address)?.bearer(&token).limit(limit);
            Ok(prefer.into_iter().fold(request, |request, wish| request.header("prefer", wish)))
        })
        .await
    }

    pub async fn token(&mut self) -> Result<String, GraphError> {
        #[derive(Deserialize)]
        struct Answer {
            access_token: Option<String>,
            #[serde(default)]
            expires_in: u32,
            #[serde(default)]
            error_codes: Vec<u32>,
        }

        if let Some((token, renew_at)) = &self.token
            && Instant::now() < *renew_at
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
        let response = patiently(|| Ok(self.egress.post(&address)?.form(&form))).await?;
        let status = response.status();
        let answer: Answer = parse(response).await?;
        let Some(token) = answer.access_token.filter(|_| status.is_success()) else {
            let code = answer.error_codes.first().map(|code| format!("AADSTS{code}"));
            return Err(GraphError::SignIn(code.unwrap_or_else(|| status.to_string())));
        };
        let renew_at = Instant::now() + Duration::from_secs(u64::from(answer.expires_in / 2));
        self.token = Some((token.clone(), renew_at));
        Ok(token)
    }
}

/// Sends a request, and again for as long as it is told to wait.
async fn patiently(
    request: impl Fn() -> Result<Request, viewshed_egress::Error>,
) -> Result<Response, GraphError> {
    for attempt in 1..=ATTEMPTS {
        let response = request()?.header("user-agent", USER_AGENT).send().await?;
        if !matches!(response.status().as_u16(), 429 | 503) {
            return Ok(response);
        }
        let wait = response.retry_after().unwrap_or(Duration::from_secs(1 << attempt));
        if attempt == ATTEMPTS || wait > LONGEST_WAIT {
            break;
        }
        tokio::time::sleep(wait).await;
    }
    Err(GraphError::Throttled)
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
