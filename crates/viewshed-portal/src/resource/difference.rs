//! How two texts differ, by line and within a changed line by word.

use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, DiffTag, TextDiff};
use viewshed_door::{Error, Result};

/// Past this the difference is still right, but may show more as changed than has.
const DEADLINE: Duration = Duration::from_millis(500);
const CONTEXT_LINES: usize = 3;
/// Texts that share less are shown whole, since marks in them would be noise.
const LEAST_ALIKE: f32 = 0.4;

/// One or more lines that are `same`, `removed` or `added`.
pub struct Line {
    pub change: &'static str,
    /// Each with whether it is the part that changed.
    pub pieces: Vec<(bool, String)>,
}

impl Line {
    fn plain(change: &'static str, text: String) -> Self {
        Self { change, pieces: vec![(false, text)] }
    }

    fn push(&mut self, is_changed: bool, text: &str) {
        match self.pieces.last_mut().filter(|last| last.0 == is_changed) {
            Some(last) => last.1.push_str(text),
            None => self.pieces.push((is_changed, text.into())),
        }
    }
}

pub fn whole(text: &str) -> Vec<Line> {
    vec![Line::plain("same", text.into())]
}

/// Each run of changes, with the lines around it.
pub async fn between(old: String, new: String) -> Result<Vec<Vec<Line>>> {
    tokio::task::spawn_blocking(move || hunks(&old, &new)).await.map_err(Error::from)
}

fn hunks(old: &str, new: &str) -> Vec<Vec<Line>> {
    // A browser and a file may end lines differently, which is no change to a reader.
    let ended = |text: &str| text.lines().flat_map(|line| [line, "\n"]).collect::<String>();
    let (old, new, mut config) = (ended(old), ended(new), TextDiff::configure());
    config.algorithm(Algorithm::Myers).deadline(Instant::now() + DEADLINE);
    let lines = config.diff_lines(&old, &new);
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let replaced = |old: String, new: String| {
        let words = config.diff_words(&old, &new);
        if words.ratio() < LEAST_ALIKE {
            return vec![Line::plain("removed", old.clone()), Line::plain("added", new.clone())];
        }
        let mut both = ["removed", "added"].map(|change| Line { change, pieces: Vec::new() });
        for word in words.iter_all_changes() {
            match word.tag() {
                ChangeTag::Equal => both.iter_mut().for_each(|line| line.push(false, word.value())),
                ChangeTag::Delete => both[0].push(true, word.value()),
                ChangeTag::Insert => both[1].push(true, word.value()),
            }
        }
        both.into()
    };
    let shown = |step: similar::DiffOp| {
        let (before, after) = (old[step.old_range()].concat(), new[step.new_range()].concat());
        match step.tag() {
            DiffTag::Equal => vec![Line::plain("same", after)],
            DiffTag::Delete => vec![Line::plain("removed", before)],
            DiffTag::Insert => vec![Line::plain("added", after)],
            DiffTag::Replace => replaced(before, after),
        }
    };
    let groups = lines.grouped_ops(CONTEXT_LINES).into_iter();
    groups.map(|group| group.into_iter().flat_map(&shown).collect()).collect()
}
