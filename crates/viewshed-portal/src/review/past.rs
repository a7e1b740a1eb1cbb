//! Who could see a resource on an earlier date, and what a person could see, with their exports.

use askama::Template;
use axum::response::Response;
use jiff::civil::{Date, Time};
use viewshed_catalogue::sharing::{
    Explained, InventoryFilter, PastAudience, PastInventory, PastMember, SharingState,
};
use viewshed_core::{Id, Timestamp};
use viewshed_door::audit::Found;
use viewshed_door::csv_export::row;
use viewshed_door::{Error, Paging, audit};

use super::export::{self, Pages};
use crate::format::word;
use crate::page::PAGE_SIZE;
use crate::{Page, Rendered, Result, render};

const AUDIENCE_COLUMNS: [&str; 8] =
    ["at", "resource_id", "resource", "person_id", "person", "email", "step", "through"];

#[derive(Template)]
#[template(path = "review/past.html")]
struct Past {
    page: Page,
    /// What the date box shows.
    day: String,
    at: Option<Timestamp>,
    chosen: Option<Found>,
    answer: Answer,
}

enum Answer {
    /// Why there is none, as the end of its messages' keys.
    Lacking(&'static str),
    /// One page of them, and their number.
    Matches(Vec<Found>, usize),
    /// With the resource's name then.
    Audience(String, viewshed_door::Page<PastMember>),
    Inventory(viewshed_door::Page<(SharingState, Explained)>),
}

fn today(page: &Page) -> Date {
    page.zone().to_datetime(Timestamp::now().to_jiff()).date()
}

/// The date in the person's time zone, at the given minute's start or else at the day's end, which
/// for today is now. None if it is not a time that has come.
fn instant(page: &Page) -> Option<Timestamp> {
    let given = |name| Some(page.param(name)).filter(|text| !text.is_empty());
    let day: Date = given("day").map_or(Some(today(page)), |day| day.parse().ok())?;
    let start_of = |day: Date, time: Time| {
        let zoned = day.to_datetime(time).to_zoned_datetime(page.zone()).ok()?;
        Some(zoned.timestamp().as_microsecond())
    };
    let micros = match given("time") {
        Some(time) => start_of(day, time.parse().ok()?)?,
        None if day == today(page) => return Some(Timestamp::now()),
        None => start_of(day.tomorrow().ok()?, Time::midnight())? - 1,
    };
    Some(Timestamp::from_micros(micros)).filter(|at| *at <= Timestamp::now())
}

fn seen_by(person: Id) -> InventoryFilter {
    InventoryFilter { visible_to: Some(person), ..InventoryFilter::default() }
}

pub async fn show(page: Page) -> Rendered {
    let caller = &page.caller;
    caller.require(viewshed_core::Capability::AuditRead, "reading the audit trail")?;
    let chosen = match (page.parsed::<Id>("resource"), page.parsed::<Id>("person")) {
        (Some(id), _) => Some(audit::find_resources(caller, &[id]).await?.pop()),
        (_, Some(id)) => Some(audit::find_person(caller, &id)?),
        _ => None,
    };
    let chosen = chosen.map(|found| found.ok_or(Error::NotFound)).transpose()?;
    let at = instant(&page);
    let answer = match (&chosen, at) {
        (None, _) => matches(&page).await?,
        (Some(_), None) => Answer::Lacking("future"),
        (Some(Found { id, kind: None, .. }), Some(at)) => {
            let mut inventory = PastInventory::at(caller, seen_by(id.clone()), at).await?;
            Answer::Inventory(inventory.page(&page.paging()).await?)
        }
        (Some(Found { id, .. }), Some(at)) => match PastAudience::at(caller, id, at).await {
            Err(Error::NotFound) => Answer::Lacking("absent"),
            audience => {
                let mut audience = audience?;
                let people = audience.explained(None, &page.paging()).await?;
                Answer::Audience(audience.name().into(), people)
            }
        },
    };
    let day = page.parsed("day").unwrap_or_else(|| today(&page).to_string());
    render(&Past { page, day, at, chosen, answer })
}

async fn matches(page: &Page) -> Result<Answer> {
    let Some(text) = page.parsed::<String>("q") else { return Ok(Answer::Lacking("start")) };
    let found = match audit::find(&page.caller, &text).await {
        Err(Error::Refused(refusal)) if refusal.code == audit::TOO_MANY_NAMES => {
            return Ok(Answer::Lacking("vague"));
        }
        found => found?,
    };
    let (total, skip) = (found.len(), (page.page_number() - 1) * PAGE_SIZE);
    if total == 0 {
        return Ok(Answer::Lacking("unmatched"));
    }
    Ok(Answer::Matches(found.into_iter().skip(skip).take(PAGE_SIZE).collect(), total))
}

impl Past {
    /// This page for one resource or person, at the same date and time.
    fn link(&self, kind: &str, id: &Id) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        let when = ["day", "time"].map(|name| (name, self.page.param(name)));
        query.append_pair(kind, id).extend_pairs(when.iter().filter(|(_, it)| !it.is_empty()));
        format!("/review/past?{}", query.finish())
    }

    fn link_to(&self, found: &Found) -> String {
        self.link(if found.kind.is_some() { "resource" } else { "person" }, &found.id)
    }

    fn when(&self) -> String {
        self.at.map(|at| self.page.date_time(&at)).unwrap_or_default()
    }

    /// For the very instant that the page shows.
    fn export(&self) -> String {
        let link = self.chosen.as_ref().map(|chosen| self.link_to(chosen)).unwrap_or_default();
        format!("{}&at={}", link.replacen('?', ".csv?", 1), self.at.unwrap_or_default())
    }
}

pub async fn csv(page: Page) -> Result<Response> {
    let at = page.parsed("at").or_else(|| instant(&page));
    let at =
        at.ok_or_else(|| Error::invalid("at is in the future; ask about a time that has passed"))?;
    // With its offset, so that it reads as it did on the page and is never ambiguous.
    let offset = page.zone().to_offset(at.to_jiff());
    let when = at.to_jiff().display_with_offset(offset).to_string();
    let name = format!("access-{}.csv", offset.to_datetime(at.to_jiff()).date());
    if let Some(id) = page.parsed::<Id>("resource") {
        let audience = PastAudience::at(&page.caller, &id, at).await?;
        return Ok(export::stream(
            &name,
            row(AUDIENCE_COLUMNS),
            AudienceRows { when, id, audience },
        ));
    }
    let person = page.parsed("person").ok_or(Error::NotFound)?;
    let inventory = PastInventory::at(&page.caller, seen_by(person), at).await?;
    let heading = row(["at"].into_iter().chain(export::COLUMNS));
    Ok(export::stream(&name, heading, InventoryRows { when, inventory }))
}

struct AudienceRows {
    when: String,
    id: Id,
    audience: PastAudience,
}

impl Pages for AudienceRows {
    async fn lines(
        &mut self,
        paging: &Paging,
    ) -> viewshed_door::Result<viewshed_door::Page<String>> {
        self.audience.moment().check_still_allowed().await?;
        let people = self.audience.explained(None, paging).await?;
        let line = |PastMember { id, name, email, why }: &PastMember| {
            let (step, through) = (word(&why.step), export::targets(&why.rules));
            row([
                self.when.as_str(),
                &self.id,
                self.audience.name(),
                id,
                name,
                email,
                &step,
                &through,
            ])
        };
        Ok(people.with_items(people.items.iter().map(line).collect()))
    }
}

struct InventoryRows {
    when: String,
    inventory: PastInventory,
}

impl Pages for InventoryRows {
    async fn lines(
        &mut self,
        paging: &Paging,
    ) -> viewshed_door::Result<viewshed_door::Page<String>> {
        self.inventory.moment().check_still_allowed().await?;
        let found = self.inventory.page(paging).await?;
        let line = |(state, _): &(SharingState, Explained)| {
            row([self.when.clone()].into_iter().chain(export::cells(state)))
        };
        Ok(found.with_items(found.items.iter().map(line).collect()))
    }
}
