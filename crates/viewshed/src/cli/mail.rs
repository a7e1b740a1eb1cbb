//! How a server sends mail.

use std::net::IpAddr;

use anyhow::{Context, Result};
use ipnet::IpNet;
use viewshed_identity::mail::{Mail, Smtp};

#[derive(clap::Args)]
#[group(id = "mail")]
#[command(next_help_heading = "Mail")]
pub struct Args {
    /// Mail sign-in links and invitations through this server
    ///
    /// smtp://USER:PASSWORD@HOST:587 requires STARTTLS, smtps://… has TLS from the start, and
    /// smtp://HOST?tls=none takes no password. Give a password percent-encoded, in the variable.
    /// --ca-file applies; --proxy and --allow-egress do not.
    // Text, because clap quotes a value that it cannot parse, and this one may hold a password.
    #[arg(long, env = "VIEWSHED_SMTP_URL", value_name = "URL", hide_env_values = true)]
    smtp_url: Option<String>,
    /// Their sender, such as "Viewshed <viewshed@example.com>"
    #[arg(long, env = "VIEWSHED_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// Believe this reverse proxy's X-Forwarded-For when limiting requests for links. Repeat it or
    /// use commas
    ///
    /// Otherwise everyone behind the proxy shares one limit.
    #[arg(
        long,
        env = "VIEWSHED_TRUSTED_PROXY",
        value_name = "ADDRESS|CIDR",
        value_delimiter = ',',
        value_parser = parse_network
    )]
    trusted_proxy: Vec<IpNet>,
}

impl Args {
    pub fn mail(self, ca_pem: Option<&[u8]>) -> Result<Option<Mail>> {
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        let (url, from) = match (given(self.smtp_url), given(self.mail_from)) {
            (None, None) => return Ok(None),
            (url, from) => url.zip(from).context("give both --smtp-url and --mail-from")?,
        };
        let smtp = Smtp::new(&url, &from, ca_pem).context("--smtp-url and --mail-from")?;
        Ok(Some(Mail::new(smtp, viewshed_portal::mail::wording, self.trusted_proxy)))
    }
}

fn parse_network(text: &str) -> Result<IpNet> {
    let text = text.trim();
    Ok(text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from))?)
}
