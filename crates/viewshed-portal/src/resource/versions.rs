//! The versions of a prompt, a skill or an agent's instructions, and how two of them differ.

use askama::Template;
use itertools::{EitherOrBoth, Itertools};
use viewshed_catalogue::resources::versions::{self, KEPT, Version, VersionFile, VersionItem};
use viewshed_door::access::Write;
use viewshed_door::extract::Path;
use viewshed_door::{Error, Paging};

use super::Header;
use super::difference::{self, Line};
use crate::{Page, Rendered, render};

#[derive(Template)]
#[template(path = "resource/versions.html")]
struct Versions {
    page: Page,
    header: Header,
    all: Vec<VersionItem>,
    shown: Option<Shown>,
}

struct Shown {
    item: VersionItem,
    is_latest: bool,
    /// What it is compared with: the one before it, or the latest. None for its whole text.
    base: Option<i64>,
    has_earlier: bool,
    /// Runs of lines, with unchanged ones left out between them.
    hunks: Vec<Vec<Line>>,
    /// Each with `added`, `removed` or `changed`.
    files: Vec<(&'static str, String)>,
}

impl Shown {
    fn is_against_earlier(&self) -> bool {
        self.base.is_some_and(|base| base < self.item.version)
    }

    fn is_against_later(&self) -> bool {
        self.base.is_some_and(|base| base > self.item.version)
    }
}

pub async fn show(page: Page, Path(id): Path<String>) -> Rendered {
    let proof = page.caller.authorize::<Write>(&id)?;
    if !versions::are_kept_for(proof.kind()) {
        return Err(Error::NotFound.into());
    }
    let all = versions::list(&proof, &Paging::first(KEPT as u32)).await?.items;
    let mut shown = None;
    if let Some(latest) = all.first().map(|item| item.version) {
        let Version { item, content } =
            versions::get(&proof, page.param("version").parse().unwrap_or(latest)).await?;
        let (is_latest, has_earlier) =
            (item.version == latest, all.iter().any(|other| other.version < item.version));
        let base = match page.param("against") {
            "latest" if !is_latest => Some(latest),
            "nothing" => None,
            _ => has_earlier.then(|| item.version - 1),
        };
        let (hunks, files) = match base {
            Some(base) => {
                let old = versions::get(&proof, base).await?.content;
                let files = changed_files(old.files, content.files);
                (difference::between(old.text, content.text).await?, files)
            }
            None => {
                let files = content.files.into_iter().map(|file| ("same", file.name));
                (vec![difference::whole(&content.text)], files.collect())
            }
        };
        shown = Some(Shown { item, is_latest, base, has_earlier, hunks, files });
    }
    render(&Versions { header: Header::new(&page, &id, "versions")?, page, all, shown })
}

/// Both lists are by name.
fn changed_files(old: Vec<VersionFile>, new: Vec<VersionFile>) -> Vec<(&'static str, String)> {
    let paired = old.into_iter().merge_join_by(new, |old, new| old.name.cmp(&new.name));
    let change = |pair: EitherOrBoth<VersionFile>| match pair {
        EitherOrBoth::Left(old) => Some(("removed", old.name)),
        EitherOrBoth::Right(new) => Some(("added", new.name)),
        EitherOrBoth::Both(old, new) => (old != new).then_some(("changed", new.name)),
    };
    paired.filter_map(change).collect()
}
