/// Why a request was refused or failed.
///
/// No variant holds a URL, a header or a body, so any of them may be logged or shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the address is not a valid http or https URL")]
    InvalidUrl,
    #[error("the address holds a user name or password")]
    CredentialsInUrl,
    #[error("the address is not a public HTTPS one, and no --allow-egress covers it")]
    Refused,
    #[error("a header or secret holds characters that HTTP cannot carry")]
    InvalidRequest,
    #[error("the host name could not be resolved")]
    Dns,
    #[error("the connection failed")]
    Connect,
    #[error("the proxy could not be reached, or it refused the connection")]
    Proxy,
    #[error("the host name does not resolve on this server, and no --proxy-resolves covers it")]
    DnsByProxy,
    #[error("plain HTTP goes through the proxy only to a HOST:PORT that --allow-egress names")]
    PlainByProxy,
    #[error("the TLS handshake failed; a private authority needs --ca-file")]
    Tls,
    #[error("the server did not answer in time")]
    Timeout,
    #[error("the connection broke before the answer was complete")]
    Interrupted,
    #[error("the answer is larger than {limit} bytes")]
    TooLarge { limit: usize },
    #[error("expected HOST:PORT, such as models.internal:8000, or a CIDR, such as 10.0.0.0/8")]
    InvalidAllowance,
    #[error(
        "expected http://HOST:PORT or https://HOST:PORT, with any USER:PASSWORD@ percent-encoded"
    )]
    InvalidProxy,
    #[error("expected a domain, an address or a CIDR, without a port, or *")]
    InvalidHosts,
    #[error("the certificate authority file holds no usable PEM certificate")]
    InvalidAuthority,
    #[error("no trusted certificates were found; install ca-certificates or give --ca-file")]
    NoTrustStore,
}

impl Error {
    /// Whether the address itself is at fault, so that trying again cannot help.
    pub fn is_refusal(self) -> bool {
        matches!(
            self,
            Self::InvalidUrl | Self::CredentialsInUrl | Self::Refused | Self::PlainByProxy
        )
    }
}

impl From<&reqwest::Error> for Error {
    fn from(error: &reqwest::Error) -> Self {
        match known_cause(error) {
            Some(known) => known,
            None if error.is_timeout() => Self::Timeout,
            None if error.is_builder() => Self::InvalidRequest,
            None if error.is_connect() => Self::Connect,
            None => Self::Interrupted,
        }
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        Self::from(&error)
    }
}

type Cause<'a> = &'a (dyn std::error::Error + 'static);

/// One of our own errors, or a failed handshake, anywhere among the causes.
pub(crate) fn known_cause(error: Cause<'_>) -> Option<Error> {
    std::iter::successors(Some(error), |cause| cause_of(*cause)).find_map(|cause| {
        let tls = cause.is::<rustls::Error>().then_some(Error::Tls);
        cause.downcast_ref::<Error>().copied().or(tls)
    })
}

/// `io::Error::source` skips the error that it wraps, which is the one that names the cause.
fn cause_of(error: Cause<'_>) -> Option<Cause<'_>> {
    match error.downcast_ref::<std::io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as Cause),
        None => error.source(),
    }
}
