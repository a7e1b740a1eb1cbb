//! From the address in someone's browser to the library and folder that it shows.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

use super::graph::{Graph, GraphError};

/// A site, library or folder, by host and decoded path.
#[derive(Debug, PartialEq)]
pub(crate) struct Address {
    host: String,
    path: Vec<String>,
    /// A sharing link, whose path holds a token that only Graph can resolve.
    link: Option<String>,
}

pub(crate) struct Folder {
    pub drive: String,
    pub id: String,
}

#[derive(Deserialize)]
struct Found {
    id: String,
    #[serde(default, rename = "webUrl")]
    web_url: String,
    file: Option<IgnoredAny>,
    #[serde(rename = "parentReference")]
    parent: Option<Parent>,
}

#[derive(Deserialize)]
struct Parent {
    #[serde(rename = "driveId")]
    drive: Option<String>,
}

impl Found {
    fn into_folder(self, drive: String) -> Result<Folder, GraphError> {
        self.file.map_or(Ok(Folder { drive, id: self.id }), |_| Err(GraphError::NotFound))
    }
}

#[derive(Deserialize)]
struct Libraries {
    value: Vec<Found>,
    #[serde(rename = "@odata.nextLink")]
    next: Option<String>,
}

const MAX_LIBRARY_PAGES: usize = 50;
const MAX_SUBSITE_DEPTH: usize = 3;

impl Address {
    /// Takes a plain path, the address of a list view or of a site's page, or a link to a folder.
    pub fn parse(address: &str) -> Option<Self> {
        let url = Url::parse(address.trim()).ok().filter(|url| url.scheme() == "https")?;
        let shown = url.query_pairs().find(|(key, _)| key == "id" || key == "RootFolder");
        let path = match shown {
            Some((_, folder)) => folder,
            None => percent_decode_str(url.path()).decode_utf8().ok()?,
        };
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let is_link = matches!(segments.as_slice(), [":f:", kind, ..] if *kind != "r");
        let segments = match segments.as_slice() {
            [":f:", "r", rest @ ..] => rest,
            all if is_link => all,
            // A link to a file.
            [kind, ..] if kind.starts_with(':') => return None,
            all => all,
        };
        let segments = match segments {
            [rest @ .., "Forms", view] if view.ends_with(".aspx") => rest,
            [site @ .., "SitePages", page]
            | [site @ .., "_layouts", _, page]
            | [site @ .., page]
                if page.ends_with(".aspx") =>
            {
                site
            }
            all => all,
        };
        let path = segments.iter().map(|&segment| segment.to_owned()).collect();
        // OneDrive shows other sites' folders under its own host, and says whose they are.
        let list = url.query_pairs().find(|(key, _)| key.eq_ignore_ascii_case("listurl"));
        let home = list.and_then(|(_, list)| Url::parse(&list).ok());
        let host = home.as_ref().unwrap_or(&url).host_str()?.to_owned();
        Some(Self { host, path, link: is_link.then(|| url.to_string()) })
    }

    pub async fn resolve(&self, graph: &mut Graph<'_>) -> Result<Folder, GraphError> {
        if let Some(link) = &self.link {
            let share = format!("u!{}", BASE64_URL_SAFE_NO_PAD.encode(link));
            let address = graph.address(&["shares", &share, "driveItem"]);
            let mut item: Found = graph.get(&address).await?;
            let drive = item.parent.take().and_then(|parent| parent.drive);
            return item.into_folder(drive.ok_or(GraphError::NotFound)?);
        }
        let path: Vec<_> = self.path.iter().map(String::as_str).collect();
        let is_collection = |first: &&str| {
            ["sites", "teams", "personal"].iter().any(|kind| kind.eq_ignore_ascii_case(first))
        };
        let top = if path.first().is_some_and(is_collection) { 2 } else { 0 };
        // The segment after a site names one of its libraries, or else a subsite.
        for depth in (top..=path.len()).take(1 + MAX_SUBSITE_DEPTH) {
            let site = by_path(graph, &["sites"], &self.host, &path[..depth]).await?;
            let drive = match path.get(depth) {
                Some(segment) => library(graph, &site.id, segment).await?,
                // A site's own address stands for its default library.
                None => {
                    let address = graph.address(&["sites", &site.id, "drive"]);
                    Some(graph.get::<Found>(&address).await?.id)
                }
            };
            if let Some(drive) = drive {
                let within = path.get(depth + 1..).unwrap_or_default();
                let folder = by_path(graph, &["drives", &drive], "root", within).await?;
                return folder.into_folder(drive);
            }
        }
        Err(GraphError::NotFound)
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.host, self.path.join("/"))
    }
}

/// Graph's `…/anchor:/some/path`.
async fn by_path(
    graph: &mut Graph<'_>,
    before: &[&str],
    anchor: &str,
    path: &[&str],
) -> Result<Found, GraphError> {
    let anchor = if path.is_empty() { anchor.to_owned() } else { format!("{anchor}:") };
    let address = graph.address(&[before, &[anchor.as_str()], path].concat());
    graph.get(&address).await
}

/// Matches by address, since a library's name is translated and can be changed.
async fn library(
    graph: &mut Graph<'_>,
    site: &str,
    segment: &str,
) -> Result<Option<String>, GraphError> {
    let mut address = graph.address(&["sites", site, "drives"]);
    for _ in 0..MAX_LIBRARY_PAGES {
        let page: Libraries = graph.get(&address).await?;
        let found = page.value.into_iter().find(|library| {
            let own = Address::parse(&library.web_url).and_then(|mut own| own.path.pop());
            own.is_some_and(|own| own.to_lowercase() == segment.to_lowercase())
        });
        match (found, page.next) {
            (None, Some(next)) => address = next,
            (found, _) => return Ok(found.map(|library| library.id)),
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn every_way_to_copy_a_folder_gives_one_address() {
        let path = ["sites", "HR", "Shared Documents", "Q&A"].map(str::to_owned).to_vec();
        let expected = Some(Address { host: "acme.example".to_owned(), path, link: None });
        for address in [
            " https://ACME.example/sites/HR/Shared Documents/Q&A/ ",
            "https://acme.example/:f:/r/sites/HR/Shared%20Documents/Q%26A?csf=1&web=1",
            "https://acme.example/sites/HR/Shared%20Documents/Forms/AllItems.aspx\
             ?id=%2Fsites%2FHR%2FShared%20Documents%2FQ%26A&viewid=1",
        ] {
            assert_eq!(Address::parse(address), expected, "{address}");
        }
        assert_eq!(
            Address::parse("https://acme.example/Docs/Forms/AllItems.aspx"),
            Address::parse("https://acme.example/Docs")
        );
        assert_eq!(Address::parse("https://acme.example/:w:/s/HR/EoK3token"), None);
    }
}
