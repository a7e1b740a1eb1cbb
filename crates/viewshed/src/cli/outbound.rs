//! How a server's outbound calls leave.

use std::path::PathBuf;

use anyhow::{Context, Result};
use viewshed_egress::{Allowance, Egress, Hosts, Proxy};

const USUAL_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];

#[derive(clap::Args)]
#[group(id = "outbound")]
#[command(next_help_heading = "Outbound calls")]
pub struct Args {
    /// Let outbound calls reach this private address, also over plain HTTP. Repeat it or use commas
    ///
    /// Otherwise calls to agents, models, apps and identity providers reach only public addresses,
    /// over HTTPS.
    #[arg(
        long,
        env = "VIEWSHED_ALLOW_EGRESS",
        value_name = "HOST:PORT|CIDR",
        value_delimiter = ','
    )]
    allow_egress: Vec<Allowance>,
    /// Also trust this private authority's certificates (PEM) in outbound calls
    #[arg(long, env = "VIEWSHED_CA_FILE", value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Send outbound calls through this proxy: http://USER:PASSWORD@HOST:PORT, or https://
    ///
    /// Give a URL with a password as the variable. HTTPS_PROXY and its relatives are ignored.
    // Text, because clap quotes a value that it cannot parse, and this one may hold a password.
    #[arg(long, env = "VIEWSHED_PROXY", value_name = "URL", hide_env_values = true)]
    proxy: Option<String>,
    /// Reach these domains, addresses or networks without the proxy. Repeat it or use commas
    #[arg(long, env = "VIEWSHED_NO_PROXY", value_name = "DOMAIN|CIDR", value_delimiter = ',')]
    no_proxy: Vec<String>,
    /// Trust the proxy with names under this domain that do not resolve here; * for all. Repeat
    /// it or use commas
    #[arg(long, env = "VIEWSHED_PROXY_RESOLVES", value_name = "DOMAIN", value_delimiter = ',')]
    proxy_resolves: Vec<String>,
}

impl Args {
    pub fn ca_pem(&self) -> Result<Option<Vec<u8>>> {
        let read_ca = |path: &PathBuf| {
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        self.ca_file.as_ref().map(read_ca).transpose()
    }

    pub fn egress(self) -> Result<Egress> {
        let ca = self.ca_pem()?;
        let egress = Egress::new(self.allow_egress, ca.as_deref())?;
        let Some(url) = self.proxy.filter(|url| !url.is_empty()) else {
            // They are often set for a whole machine, and a proxy changes what the guard can see.
            let is_set = |name: &&str| std::env::var_os(name).is_some_and(|url| !url.is_empty());
            if let Some(name) = USUAL_VARIABLES.into_iter().find(is_set) {
                tracing::warn!("{name} is ignored; set VIEWSHED_PROXY to call out through a proxy");
            }
            return Ok(egress);
        };
        let direct = hosts("--no-proxy", &self.no_proxy)?;
        let resolves = hosts("--proxy-resolves", &self.proxy_resolves)?;
        Ok(egress.through(Proxy::new(&url, direct, resolves).context("--proxy")?))
    }
}

fn hosts(flag: &str, list: &[String]) -> Result<Vec<Hosts>> {
    let given = list.iter().filter(|text| !text.trim().is_empty());
    given.map(|text| text.parse().with_context(|| format!("{flag} {text}"))).collect()
}
