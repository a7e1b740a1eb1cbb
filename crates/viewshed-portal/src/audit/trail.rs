use askama::Template;
use jiff::civil::Date;
use viewshed_core::{Id, Target, Timestamp};
use viewshed_door::audit::{AuditEntry, AuditFilter};
use viewshed_door::parts::summarised;
use viewshed_door::{Error, Named, audit};
use viewshed_identity::directory;

use super::changes;
use crate::{Page, Rendered, render};

/// A longer state is downloaded, and not drawn.
const MAX_STATE_BYTES: usize = 8 << 10;

/// The filter's choices: a name, an icon, and the nouns of its actions.
const TOPICS: [(&str, &str, &str); 6] = [
    ("sharing", "share", "sharing,owner,deny,standing_deny,outlets,outlet"),
    ("resources", "library", "resource,document,statement,source"),
    ("directory", "group", "person,group,department,role,scim_user,user_type"),
    (
        "credentials",
        "key",
        "token,session,sign_in_link,invitation,key,agent_token,sign_in,account,first_admin",
    ),
    ("agents", "agent", "agent,manifest,grant,approval,action,model,budget"),
    ("reads", "search", "knowledge,act_as"),
];

#[derive(Template)]
#[template(path = "audit/trail.html")]
struct Trail {
    page: Page,
    entries: viewshed_door::Page<Row>,
    /// The search matches too many names.
    is_vague: bool,
    actor: Option<Named>,
    /// The filter, as the API's export takes it.
    export_query: String,
}

/// An entry whose states, each of which can hold thousands of rules, are put into words.
struct Row {
    entry: AuditEntry,
    lines: Vec<changes::Line>,
    /// Each with its label's key. None if they are too long for the page.
    states: Option<Vec<(&'static str, String)>>,
}

impl Row {
    fn new(page: &Page, mut entry: AuditEntry) -> Self {
        let lines = changes::of_entry(page, &entry);
        let states = [("audit-before", entry.before.take()), ("audit-after", entry.after.take())];
        let states =
            states.into_iter().filter(|(_, state)| !state.is_null()).map(|(label, state)| {
                Some((label, format!("{state:#}")))
                    .filter(|(_, json)| json.len() <= MAX_STATE_BYTES)
            });
        Self { entry, lines, states: states.collect() }
    }

    fn download(&self) -> String {
        let position = self.entry.position;
        format!("/v1/audit?format=jsonl&after={}&before={}", position - 1, position + 1)
    }
}

pub(super) async fn list(page: Page) -> Rendered {
    let topic = TOPICS.into_iter().find(|(name, ..)| *name == page.param("topic"));
    let (since, until) = (day_start(&page, "from", 0), day_start(&page, "to", 1));
    let filter = &AuditFilter {
        q: page.parsed("q"),
        resource: page.parsed("resource"),
        actor: page.parsed("actor"),
        action: topic.map(|(.., nouns)| nouns.into()),
        flagged: (page.param("topic") == "flagged").then_some(true),
        since,
        // Days in the wrong order, as while a year is being typed, match nothing.
        until: until.map(|until| until.max(since.unwrap_or_default())),
        ..AuditFilter::default()
    };
    let caller = &page.caller;
    let list = |paging| async move { audit::list(caller, filter, &paging).await };
    let (entries, is_vague) =
        match summarised(page.paging(), list, |entry| Row::new(&page, entry)).await {
            Err(Error::Refused(refusal)) if refusal.code == audit::TOO_MANY_NAMES => {
                (Default::default(), true)
            }
            entries => (entries?, false),
        };
    let named = |id: Id| directory::named(&page.caller, &Target::Person(id));
    let export_query = serde_html_form::to_string(filter).map_err(anyhow::Error::from)?;
    render(&Trail {
        actor: filter.actor.clone().and_then(named),
        page,
        entries,
        is_vague,
        export_query,
    })
}

/// Midnight in the person's time zone, `days_later` than the date in a parameter.
fn day_start(page: &Page, parameter: &str, days_later: i64) -> Option<Timestamp> {
    let day: Date = page.param(parameter).parse().ok()?;
    let zone = page.zone();
    let start =
        day.checked_add(jiff::Span::new().days(days_later)).ok()?.to_zoned_datetime(zone).ok()?;
    Some(Timestamp::from_micros(start.timestamp().as_microsecond()))
}

fn icon_of(action: &str) -> &'static str {
    let noun = action.split('.').next();
    let topic =
        TOPICS.into_iter().find(|(.., nouns)| nouns.split(',').any(|one| Some(one) == noun));
    topic.map_or("shield", |(_, icon, _)| icon)
}
