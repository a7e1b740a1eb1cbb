//! What a model is given of the text of a conversation's attachments.

use itertools::Itertools;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_knowledge::documents::reading::Part;
use viewshed_knowledge::{MAX_QUERY_CHARS, Passage, rank};
use viewshed_store::agents::attachments::Attachment;

use super::fit;
use crate::runs::calls::attached::{self, ATTACHED};

/// A passage's number and place, and the space around it.
const LABEL_BYTES: usize = 48;

const PAGES_NAMED: usize = 20;

#[derive(Default)]
pub(super) struct Texts {
    pub parts: Vec<Part>,
    pub bytes: usize,
    /// For the model, about what it has not been given.
    pub notes: Vec<String>,
    pub is_partial: bool,
}

fn size(passage: &Passage) -> usize {
    passage.text.len() + passage.context.len() + LABEL_BYTES
}

/// Each that fits, newest first, goes whole. The others share what is left, and give the passages
/// that best match the question.
pub(super) async fn texts(
    operator: &Operator,
    all: &[Attachment],
    question: &str,
    room: usize,
) -> Result<Texts> {
    let mut files = Vec::new();
    for row in all.iter().filter(|row| row.passages > 0).collect_vec() {
        files.push((row.clone(), attached::whole(operator, operator.db(), row).await?));
    }
    if files.is_empty() {
        return Ok(Texts::default());
    }
    let question: String = question.chars().take(MAX_QUERY_CHARS).collect();
    Ok(tokio::task::spawn_blocking(move || choose(files, &question, room)).await?)
}

fn choose(files: Vec<(Attachment, Vec<Passage>)>, question: &str, room: usize) -> Texts {
    let sizes = files.iter().map(|(_, it)| it.iter().map(size).sum::<usize>()).collect_vec();
    // A long file that has just come must not lose all of its room to earlier ones.
    let mut left = if sizes[0] > room { room / 2 } else { room };
    let is_whole = sizes.iter().map(|size| fit::take(&mut left, *size)).collect_vec();
    let taken: usize = sizes.iter().zip(&is_whole).filter(|it| *it.1).map(|it| it.0).sum();

    let others = files.iter().zip(&is_whole).filter(|(_, is_whole)| !**is_whole);
    let others = others.flat_map(|((_, passages), _)| passages).collect_vec();
    let wordings = others.iter().map(|it| format!("{}\n{}", it.context, it.text));
    let best = if others.is_empty() { Vec::new() } else { rank(wordings, question) };
    let mut left = room - taken;
    let chosen: foldhash::HashSet<_> = (best.into_iter().chain(0..others.len()).unique())
        .filter(|at| fit::take(&mut left, size(others[*at])))
        .map(|at| others[at].id.clone())
        .collect();

    let mut texts = Texts { bytes: room - left, ..Texts::default() };
    for ((row, mut passages), is_whole) in files.into_iter().zip(is_whole) {
        let name = row.name;
        if !is_whole {
            passages.retain(|passage| chosen.contains(&passage.id));
            texts.is_partial = true;
            texts.notes.push(format!(
                "The attachment {name} is too long to give whole: {} of its {} passages are here. \
                 Do not answer as if you had read all of it.",
                passages.len(),
                row.passages
            ));
        }
        if !row.unread_pages.0.is_empty() {
            let pages = row.unread_pages.0.iter().take(PAGES_NAMED).join(", ");
            texts.notes.push(format!("Some pages of {name} could not be read: {pages}."));
        }
        if !passages.is_empty() {
            texts.parts.push(Part { base: ATTACHED.into(), name, passages, next: None });
        }
    }
    texts
}
