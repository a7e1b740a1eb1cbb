//! Who can see a resource, and why.

use askama::Template;
use viewshed_catalogue::sharing;
use viewshed_catalogue::sharing::{AudienceMember, Explained, SharingState};
use viewshed_core::{Id, Step, Target};
use viewshed_door::access::Review;
use viewshed_door::extract::Path;
use viewshed_door::{Named, Paging};
use viewshed_identity::directory;

use super::Header;
use crate::{Page, Rendered, format, render};

#[derive(Template)]
#[template(path = "resource/audience.html")]
struct Audience {
    page: Page,
    header: Header,
    everyone: usize,
    people: viewshed_door::Page<AudienceMember>,
}

#[derive(Template)]
#[template(path = "resource/playground.html")]
struct Playground {
    page: Page,
    header: Header,
    sharing: SharingState,
    person: Option<Named>,
}

pub async fn audience(page: Page, Path(id): Path<String>) -> Rendered {
    let q: Option<String> = page.parsed("q");
    let people = sharing::audience(&page.caller, &id, q.as_deref(), &page.paging())?;
    let everyone = sharing::audience(&page.caller, &id, None, &Paging::first(1))?.total;
    render(&Audience { header: Header::new(&page, &id, "audience")?, page, everyone, people })
}

pub async fn playground(page: Page, Path(id): Path<String>) -> Rendered {
    let sharing = sharing::state(&page.caller.authorize::<Review>(&id)?)?;
    let person = page.parsed("person").unwrap_or_else(|| page.person.id.clone());
    let person = directory::named(&page.caller, &Target::Person(person));
    render(&Playground { header: Header::new(&page, &id, "playground")?, page, sharing, person })
}

/// In a few words, why `person` can see `resource`.
pub fn reason(page: &Page, resource: &Id, person: &Id) -> String {
    let Ok(answer) = sharing::explain(&page.caller, resource, person) else { return String::new() };
    in_words(page, &answer)
}

pub fn in_words(page: &Page, answer: &Explained) -> String {
    let names = page.names(answer.rules.iter().map(|rule| &rule.name), answer.rules.len());
    match answer.step {
        Step::Allow => page.t("reason-allow").with("names", names),
        Step::OrgWide | Step::Owner => page.of("reason", format::word(&answer.step)),
        // The sharing changed while the page was being drawn.
        _ => page.t("outcome-hidden"),
    }
    .to_string()
}
