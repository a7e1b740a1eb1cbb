//! What is fetched before the first step, so that a model that calls nothing still answers well.

use std::cmp::Reverse;

use itertools::Itertools;
use viewshed_core::{Id, Level, fold};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_knowledge::documents::reading::{self, Part};
use viewshed_knowledge::{MEMORY, Passage, statements};

use super::attachments::Texts;
use super::fit;
use crate::Scope;
use crate::runs::authority::Authority;
use crate::runs::calls::knowledge::{Ungiven, find, person};
use crate::runs::history::History;

pub(super) const PASSAGES: usize = 6;
const CHARACTERS: usize = 8_000;
/// More are found than sent, in case one is from a document that the message names.
const CANDIDATES: u32 = 12;
const MEMORY_BYTES: usize = 1_500;
const STATEMENTS: usize = 20;
/// A longer message stands by itself.
const FOLLOW_UP_CHARACTERS: usize = 300;
/// As [`fold`] gives them.
const SUMMARY_WORDS: [&str; 5] = ["summar", "tl;dr", "tldr", "tom tat", "tom luoc"];

const HELD_BACK: &str = "You have not been given passages from the person's own knowledge bases. \
    Call search_knowledge only if the message asks for something that the attachments lack.";

#[derive(Default)]
pub(super) struct Fetched {
    pub ungiven: Vec<Ungiven>,
    pub found_nothing: bool,
    pub notes: Vec<String>,
    pub is_partial: bool,
}

/// `room` is that of the whole prompt. `can_search` if the model will be offered its functions.
pub(super) async fn fetch(
    operator: &Operator,
    authority: &Authority,
    history: &History,
    attached: Texts,
    room: usize,
    can_search: bool,
) -> Result<Fetched> {
    let question = history.own.question.as_deref().unwrap_or_default();
    let Texts { parts, bytes, notes, is_partial } = attached;
    let ungiven = parts.into_iter().map(Ungiven::read).collect();
    let mut fetched = Fetched { ungiven, found_nothing: false, notes, is_partial };
    let may_search = (authority.has(Scope::KnowledgeRead) || authority.has(Scope::MemoryRead))
        && !question.trim().is_empty();
    if may_search && authority.standing.terms.manner.search_first != Some(false) {
        let mut found = search(operator, authority, question, history).await?;
        fetched.found_nothing = found.is_empty() && !authority.standing.has_attachments;
        let has_held_back = can_search
            && authority.standing.has_attachments
            && hold_back(operator, authority, history, &mut found);
        fetched.notes.extend(has_held_back.then(|| HELD_BACK.into()));
        let (mut most, mut room) = (PASSAGES, (room / 2).saturating_sub(bytes).max(room / 8));
        let whole = whole_document(operator, authority, question, &found, room).await?;
        let has_whole = whole.is_some();
        if let Some(whole) = whole {
            found.retain(|hit| whole.passages.iter().all(|passage| passage.id != hit.id));
            room = room.saturating_sub(whole.passages.iter().map(|it| it.text.len()).sum());
            most /= 2;
            fetched.ungiven.push(Ungiven::read(whole));
        }
        let found = best(found, most, room);
        if !found.is_empty() || !(has_whole || has_held_back) {
            fetched.ungiven.push(Ungiven::found(authority, found));
        }
    }
    if authority.has(Scope::MemoryRead) {
        let (person, here) = (person(operator, authority)?, &authority.delivery().conversation);
        let newest = statements::newest(&person, MEMORY, here).await?;
        let room = MEMORY_BYTES.min(room / 8);
        fetched.ungiven.push(Ungiven::recalled(fitting(newest, STATEMENTS, room)));
    }
    Ok(fetched)
}

/// A search nearly always finds something, and no score tells what is unrelated. One passage of a
/// private base would keep an answer about an attachment from everyone else. So this takes out
/// those of the bases that are searched only for being the person's own, unless the message names
/// the base or the document, or an earlier answer drew on the base. Says whether it took any.
fn hold_back(
    operator: &Operator,
    authority: &Authority,
    history: &History,
    found: &mut Vec<Passage>,
) -> bool {
    let (index, count) = (operator.index(), found.len());
    let asked = words(history.own.question.as_deref().unwrap_or_default());
    let is_named = |name: &str| asked.contains(&words(name));
    let is_expected =
        |base: &Id| authority.standing.bindings.contains(base) || history.draws_on(base);
    found.retain(|hit| {
        let base = index.resource(&hit.knowledge_base).filter(|_| hit.knowledge_base != MEMORY);
        base.is_none_or(|it| {
            it.level() == Level::Everyone || is_expected(it.id()) || is_named(it.name())
        }) || hit.document.as_ref().is_some_and(|document| is_named(title(&document.name)))
    });
    found.len() < count
}

fn title(file_name: &str) -> &str {
    file_name.rsplit_once('.').map_or(file_name, |(title, _)| title)
}

/// The first of a search's results that fit.
pub(super) fn best(found: Vec<Passage>, most: usize, room: usize) -> Vec<Passage> {
    let mut characters = 0;
    let short_enough = fitting(found, most, room).into_iter().take_while(|passage| {
        let is_first = characters == 0;
        characters += passage.text.chars().count();
        is_first || characters <= CHARACTERS
    });
    short_enough.collect()
}

fn fitting(passages: Vec<Passage>, most: usize, mut room: usize) -> Vec<Passage> {
    passages.into_iter().filter(|it| fit::take(&mut room, it.text.len())).take(most).collect()
}

/// A short message may be a follow-up or a new subject, so both readings get their turn.
async fn search(
    operator: &Operator,
    authority: &Authority,
    question: &str,
    history: &History,
) -> Result<Vec<Passage>> {
    let alone = find(operator, authority, question, Some(CANDIDATES)).await?;
    let earlier = history.questions().filter(|earlier| *earlier != question).take(2).collect_vec();
    if earlier.is_empty() || question.chars().nth(FOLLOW_UP_CHARACTERS).is_some() {
        return Ok(alone);
    }
    let start = |earlier: &str| earlier.chars().take(FOLLOW_UP_CHARACTERS).collect::<String>();
    let thread = earlier.into_iter().rev().map(start).chain([question.into()]).join("\n");
    let in_context = find(operator, authority, &thread, Some(CANDIDATES)).await?;
    Ok(in_context.into_iter().interleave(alone).unique_by(|hit| hit.id.clone()).collect())
}

/// The document that the question names, or asks to have summarised, if all of it fits.
async fn whole_document(
    operator: &Operator,
    authority: &Authority,
    question: &str,
    found: &[Passage],
    room: usize,
) -> Result<Option<Part>> {
    let folded = fold(question);
    let wants_summary = !authority.standing.has_attachments
        && SUMMARY_WORDS.iter().any(|word| folded.contains(word));
    let asked = words(question);
    // Whether the question names the document, and how much of its title it has.
    let likeness = |hit: &Passage| {
        let name = hit.document.as_ref().map_or("", |document| &document.name);
        let title = words(title(name));
        // One word, such as "leave", is more likely the subject than the file.
        let is_named =
            asked.contains(&words(name)) || title.trim().contains(' ') && asked.contains(&title);
        let shared = title.split_whitespace().filter(|word| asked.contains(&format!(" {word} ")));
        (is_named, shared.map(str::len).sum::<usize>())
    };
    let documents =
        found.iter().filter(|hit| hit.document.is_some() && hit.knowledge_base != MEMORY);
    let likeliest = documents.min_by_key(|hit| Reverse(likeness(hit)));
    let Some(hit) = likeliest.filter(|hit| wants_summary || likeness(hit).0) else {
        return Ok(None);
    };
    match reading::around(&person(operator, authority)?, hit, room).await {
        Err(Error::NotFound) => Ok(None),
        part => Ok(Some(part?).filter(|part| part.next.is_none())),
    }
}

/// Folded, with one space around each.
fn words(text: &str) -> String {
    let folded = fold(text);
    let words = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", words.format(" "))
}
