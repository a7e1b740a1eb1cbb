//! A model's words, kept apart from the reasoning that some put among them in `<think>` tags.
//!
//! Some chat templates write the opening tag themselves, so that only the closing one comes.
//! Nothing tells that from an answer until it does come, so it is remembered of the model.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";
const MAX_REASONING_BYTES: usize = 4 << 20;
const KEPT_REASONING_BYTES: usize = 100_000;

#[derive(Default)]
pub(super) struct Words {
    /// All that has come, less the reasoning that has been closed.
    text: String,
    /// The start of the reasoning that has been closed, or came in a field of its own.
    reasoning: String,
    /// Characters of an answer, and how many `text` has outside reasoning.
    most: usize,
    count: usize,
    /// Where the reasoning that is still open begins.
    open_at: Option<usize>,
    /// Whether that is only expected of this model, and no tag has said so.
    is_assumed: bool,
    /// Whether the first reasoning was closed without being opened.
    closed_unopened: Option<bool>,
    /// Tags in Markdown code are an answer's own words.
    backticks: usize,
    in_fence: bool,
    quotes_tags: bool,
    /// The bytes of `text` that have been shown, and of those that were shown and are gone.
    shown: usize,
    withdrawn: usize,
}

fn keep(reasoning: &mut String, piece: &str) {
    let Some(room) = KEPT_REASONING_BYTES.checked_sub(reasoning.len()) else { return };
    let piece = piece.strip_prefix(OPEN).unwrap_or(piece).replace('\0', "");
    reasoning.push_str(&piece[..piece.floor_char_boundary(room)]);
    if piece.len() > room {
        reasoning.push_str(" […]");
    }
}

impl Words {
    pub fn new(opens_in_reasoning: bool, most: usize) -> Self {
        let open_at = opens_in_reasoning.then_some(0);
        Self { most, open_at, is_assumed: opens_in_reasoning, ..Self::default() }
    }

    pub fn push(&mut self, piece: &str) {
        for letter in piece.chars().filter(|letter| *letter != '\0') {
            if self.text.is_empty() && letter.is_whitespace() {
                continue;
            }
            self.text.push(letter);
            if self.open_at.is_none() {
                self.count += 1;
                self.backticks = if letter == '`' { self.backticks + 1 } else { 0 };
                self.in_fence ^= self.backticks == 3;
            }
            if letter == '>' {
                self.notice_tag();
            }
        }
    }

    /// Adds words that are known not to be reasoning.
    pub fn push_plain(&mut self, piece: &str) {
        if let Some(start) = self.open_at.take() {
            self.cut(start);
            self.is_assumed = false;
        }
        self.push(piece);
    }

    pub fn think(&mut self, piece: &str) {
        keep(&mut self.reasoning, piece);
    }

    pub fn reasoning(&self) -> &str {
        self.reasoning.trim()
    }

    fn notice_tag(&mut self) {
        let is_quoted = |before: &str| self.in_fence || before.ends_with('`');
        if let Some(before) = self.text.strip_suffix(OPEN) {
            if before.is_empty() || (self.open_at.is_none() && !is_quoted(before)) {
                self.count = self.count.saturating_sub(OPEN.len());
                (self.open_at, self.is_assumed) = (Some(before.len()), false);
            } else if self.open_at.is_none() {
                self.quotes_tags = true;
            }
        } else if let Some(before) = self.text.strip_suffix(CLOSE) {
            let may_close_unopened =
                self.closed_unopened.is_none() && !self.quotes_tags && !is_quoted(before);
            match self.open_at.take() {
                Some(start) => {
                    keep(&mut self.reasoning, before.get(start..).unwrap_or_default());
                    self.cut(start);
                    self.closed_unopened.get_or_insert(std::mem::take(&mut self.is_assumed));
                }
                None if may_close_unopened => {
                    keep(&mut self.reasoning, before);
                    let (most, withdrawn) = (self.most, self.withdrawn + self.shown);
                    let (reasoning, closed_unopened) =
                        (std::mem::take(&mut self.reasoning), Some(true));
                    *self = Self { most, withdrawn, reasoning, closed_unopened, ..Self::default() };
                }
                None => {}
            }
        }
    }

    fn cut(&mut self, end: usize) {
        self.text.truncate(end);
        self.withdrawn += self.shown.saturating_sub(end);
        self.shown = self.shown.min(end);
    }

    /// What is an answer so far. It stops short of what may be the start of a tag.
    fn certain(&self) -> &str {
        let end = self.open_at.unwrap_or_else(|| {
            let begun = |tag: &str| (1..tag.len()).rev().find(|n| self.text.ends_with(&tag[..*n]));
            self.text.len() - begun(OPEN).max(begun(CLOSE)).unwrap_or(0)
        });
        &self.text[..end]
    }

    /// Since it was last asked: how many bytes to take off the draft's end, and what to add then.
    pub fn news(&mut self) -> (usize, &str) {
        let end = self.certain().len();
        let start = self.shown.min(end);
        let withdrawn = std::mem::take(&mut self.withdrawn) + (self.shown - start);
        self.shown = end;
        (withdrawn, &self.text[start..end])
    }

    pub fn has_begun(&self) -> bool {
        !self.text.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.count > self.most || self.text.len() > MAX_REASONING_BYTES
    }

    /// Only an answer that came whole can show that there was no closing tag to wait for.
    pub fn opened_in_reasoning(&self, is_whole: bool) -> Option<bool> {
        self.closed_unopened.or((is_whole && self.has_begun() && !self.is_full()).then_some(false))
    }

    /// The answer, and whether it was cut at its limit.
    pub fn finish(mut self, is_whole: bool) -> (String, bool) {
        let was_full = self.is_full();
        // In a whole answer, what was never closed was no reasoning, unless it began with the tag.
        let is_reasoning =
            |start: &usize| !is_whole || was_full || (*start == 0 && !self.is_assumed);
        if let Some(start) = self.open_at.filter(is_reasoning) {
            self.text.truncate(start);
        }
        let end = self.text.char_indices().nth(self.most).map(|(end, _)| end);
        (self.text[..end.unwrap_or(self.text.len())].trim().into(), was_full || end.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::Words;

    /// Every draft, and the answer, when the text comes in pieces of `size` characters.
    fn stream(mut words: Words, text: &str, size: usize) -> (Vec<String>, String) {
        let (mut draft, mut drafts) = (String::new(), Vec::new());
        for piece in text.chars().collect::<Vec<_>>().chunks(size) {
            words.push(&piece.iter().collect::<String>());
            let (withdrawn, added) = words.news();
            draft.truncate(draft.len() - withdrawn);
            draft.push_str(added);
            drafts.push(draft.clone());
        }
        (drafts, words.finish(true).0)
    }

    #[test]
    fn no_draft_holds_reasoning_however_the_text_is_cut() {
        for (is_expected, text, answer) in [
            (false, "\n<think>hmm ``` `</think>\n\nXin chào <b>", "Xin chào <b>"),
            (false, "One <think>hmm</think>two <think>hmm</think>three", "One two three"),
            (false, "<think>hmm, and no end", ""),
            (false, "Use `<think>…</think>`", "Use `<think>…</think>`"),
            (false, "End with `</think>`", "End with `</think>`"),
            (false, "```\n<think>a</think>\n```", "```\n<think>a</think>\n```"),
            (false, "The <think> tag, as 1 <", "The <think> tag, as 1 <"),
            (true, "hmm <think> hmm</think> Yes </think>", "Yes </think>"),
            (true, "<think>hmm</think>Yes", "Yes"),
            (true, "No reasoning after all", "No reasoning after all"),
        ] {
            for size in 1..=text.len() {
                let (drafts, whole) = stream(Words::new(is_expected, 100), text, size);
                assert_eq!(whole, answer, "{text:?} by {size}");
                assert!(drafts.iter().all(|draft| answer.starts_with(draft)), "{drafts:?}");
            }
        }
    }

    #[test]
    fn an_unexpected_closing_tag_takes_back_what_came_before() {
        for size in 1..30 {
            let (drafts, whole) = stream(Words::new(false, 100), "hmm, ừ</think>\nYes", size);
            assert_eq!((drafts.last().unwrap().as_str(), whole.as_str()), ("Yes", "Yes"));
        }
    }

    #[test]
    fn reasoning_does_not_count_towards_the_limit() {
        let finish = |text: &str, is_whole| {
            let mut words = Words::new(false, 3);
            words.push(text);
            words.finish(is_whole)
        };
        assert_eq!(finish("<think>long and long</think>ừừừ", true), ("ừừừ".into(), false));
        assert_eq!(finish("ừừừừ", true), ("ừừừ".into(), true));
        assert_eq!(finish("Hi<think>cut sh", false), ("Hi".into(), false));
    }
}
