//! The operator's mail server. No error quotes its URL, which may hold a password.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, Certificate, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use percent_encoding::percent_decode_str;
use tokio::time::timeout;
use url::{Host, Url};
use viewshed_core::Id;
use viewshed_kernel::input::one_line;

use super::Words;

/// For connecting, and for each mail.
const PATIENCE: Duration = Duration::from_secs(45);
const LONGEST_CAUSE: usize = 300;
const FORM: &str = "give smtp://USER:PASSWORD@HOST:PORT for STARTTLS, or smtps://… for TLS from the \
     start, with any special character of the password percent-encoded";

pub struct Smtp {
    host: String,
    port: u16,
    security: Security,
    credentials: Option<Credentials>,
    hello: ClientId,
    from: Mailbox,
}

enum Security {
    Tls(TlsParameters),
    StartTls(TlsParameters),
    None,
}

pub(super) struct Session<'a> {
    smtp: &'a Smtp,
    connection: AsyncSmtpConnection,
}

/// Why one mail did not go.
pub(super) struct Unsent {
    pub cause: String,
    /// Trying again would not help.
    pub is_final: bool,
}

impl Smtp {
    /// `ca_pem` is trusted besides the system's authorities.
    pub fn new(url: &str, from: &str, ca_pem: Option<&[u8]>) -> Result<Self> {
        let from: Mailbox = from.trim().parse().map_err(|_| {
            anyhow!("the sender must be one address, such as \"Viewshed <viewshed@example.com>\"")
        })?;
        let url = Url::parse(url.trim()).map_err(|_| anyhow!(FORM))?;
        ensure!(matches!(url.path(), "" | "/") && url.fragment().is_none(), FORM);
        let host = match url.host().context(FORM)? {
            Host::Ipv6(address) => address.to_string(),
            other => other.to_string(),
        };
        let tls = || -> Result<TlsParameters> {
            let mut tls = TlsParameters::builder(host.clone());
            if let Some(pem) = ca_pem {
                tls = tls.add_root_certificate(Certificate::from_pem(pem)?);
            }
            Ok(tls.build()?)
        };
        let (security, usual_port) = match (url.scheme(), url.query()) {
            ("smtps", None) => (Security::Tls(tls()?), 465),
            ("smtp", None | Some("tls=required")) => (Security::StartTls(tls()?), 587),
            ("smtp", Some("tls=none")) => (Security::None, 25),
            _ => bail!(FORM),
        };
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let credentials = url
            .password()
            .map(|password| Credentials::new(decoded(url.username()), decoded(password)));
        ensure!(credentials.is_some() || url.username().is_empty(), "the user has no password");
        let is_plain = matches!(security, Security::None);
        ensure!(credentials.is_none() || !is_plain, "a password is never sent without TLS");
        let hello = ClientId::Domain(from.email.domain().into());
        Ok(Self {
            port: url.port().unwrap_or(usual_port),
            host,
            security,
            credentials,
            hello,
            from,
        })
    }

    pub(super) async fn open(&self) -> Result<Session<'_>> {
        let opening = timeout(PATIENCE, self.connect()).await.context("it did not answer");
        let connection = opening.flatten().map_err(|error| {
            anyhow!(one_line(&format!("{}:{}: {error}", self.host, self.port), LONGEST_CAUSE))
        })?;
        Ok(Session { smtp: self, connection })
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection> {
        let at_once =
            if let Security::Tls(tls) = &self.security { Some(tls.clone()) } else { None };
        let server = (self.host.as_str(), self.port);
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(server, None, &self.hello, at_once, None).await?;
        if let Security::StartTls(tls) = &self.security {
            connection.starttls(tls.clone(), &self.hello).await?;
        }
        if let Some(credentials) = &self.credentials {
            // The server's own words might quote what it was sent.
            connection.auth(DEFAULT_MECHANISMS, credentials).await.map_err(|error| {
                let code = error.status().map(|code| format!(" ({code})")).unwrap_or_default();
                anyhow!("it did not accept the user and password{code}")
            })?;
        }
        Ok(connection)
    }

    /// A person's name is in no header.
    fn message(&self, to: &str, Words { subject, body }: Words) -> Result<Message> {
        let id = format!("<{}@{}>", Id::random("mail"), self.from.email.domain());
        let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
        let message = Message::builder()
            .from(self.from.clone())
            .to(Mailbox::new(None, to.parse().context("mail cannot go to this address")?))
            .subject(subject)
            .message_id(Some(id))
            .raw_header(HeaderValue::new(automatic, "auto-generated".into()))
            .raw_header(HeaderValue::new(
                HeaderName::new_from_ascii_str("MIME-Version"),
                "1.0".into(),
            ))
            .header(ContentType::TEXT_PLAIN);
        Ok(message.body(body)?)
    }
}

impl Session<'_> {
    /// After a failure the session is of no more use.
    pub async fn send(&mut self, to: &str, words: Words) -> Result<(), Unsent> {
        let unsent =
            |cause: String, is_final| Unsent { cause: one_line(&cause, LONGEST_CAUSE), is_final };
        let message =
            self.smtp.message(to, words).map_err(|error| unsent(error.to_string(), true))?;
        let bytes = message.formatted();
        match timeout(PATIENCE, self.connection.send(message.envelope(), &bytes)).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) => {
                Err(unsent(error.to_string(), error.is_permanent() || error.is_client()))
            }
            Err(_) => Err(unsent("the mail server did not answer".into(), false)),
        }
    }

    pub async fn close(mut self) {
        // What was sent has been accepted, however this ends.
        let _ = timeout(PATIENCE, self.connection.quit()).await;
    }
}
