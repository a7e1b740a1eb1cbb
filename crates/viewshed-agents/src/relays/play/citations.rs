//! Turning the numbers that a model cites into a reply's citations.

use std::fmt::Write;

use itertools::Itertools;
use viewshed_store::agents::messages::Cited;

/// The longest that the inside of a mark such as `[1, 2]` is taken to be.
const LONGEST_MARK: usize = 60;

/// A reply's text and citations, from what the model wrote and the passages that it was given.
pub(crate) fn resolve(text: &str, given: &[Cited]) -> (String, Vec<Cited>) {
    let (text, places) = renumber(text, given.len());
    (text, places.into_iter().map(|place| given[place].clone()).collect())
}

/// Renumbers the marks in the order in which they first come, and returns the text with the place
/// of each cited passage among the `given`. Code, and numbers that were never given, stay.
fn renumber(text: &str, given: usize) -> (String, Vec<usize>) {
    let (mut result, mut cited) = (String::new(), Vec::new());
    let (mut rest, mut open_ticks) = (text, None);
    while let Some(start) = rest.find(['[', '`']) {
        result.push_str(&rest[..start]);
        rest = &rest[start..];
        let ticks = rest.len() - rest.trim_start_matches('`').len();
        if ticks > 0 {
            open_ticks = match open_ticks {
                Some(open) => Some(open).filter(|open| *open != ticks),
                None => Some(ticks).filter(|_| rest[ticks..].contains(&rest[..ticks])),
            };
        } else if let Some((numbers, after)) = mark(rest, given).filter(|_| open_ticks.is_none()) {
            let renumbered = numbers.into_iter().map(|number| {
                if number > given {
                    return number;
                }
                if !cited.contains(&(number - 1)) {
                    cited.push(number - 1);
                }
                1 + cited.iter().take_while(|place| **place != number - 1).count()
            });
            let _ = write!(result, "[{}]", renumbered.format(", "));
            rest = after;
            continue;
        }
        let (passed, after) = rest.split_at(ticks.max(1));
        result.push_str(passed);
        rest = after;
    }
    (result + rest, cited)
}

/// As much of a renumbered `draft` as no later text can change.
pub(super) fn settled(draft: &str, given: usize) -> String {
    if given == 0 {
        return draft.into();
    }
    let draft = draft.trim_end_matches('`');
    // What follows a mark may yet make it a link.
    let is_open = |start: &usize| {
        let mark = &draft[*start..];
        mark.len() <= LONGEST_MARK && mark.find(']').is_none_or(|end| end + 1 == mark.len())
    };
    let draft = &draft[..draft.rfind('[').filter(is_open).unwrap_or(draft.len())];
    // Backticks that are still open may or may not turn out to begin code.
    let (mut as_it_is, _) = renumber(draft, given);
    let (if_closed, _) = renumber(&format!("{draft} {:`<16}", ""), given);
    let same = as_it_is.bytes().zip(if_closed.bytes()).take_while(|(one, other)| one == other);
    let end = as_it_is.floor_char_boundary(same.count());
    as_it_is.truncate(end);
    as_it_is
}

/// The numbers of the mark that `text` starts with, and what follows it.
fn mark(text: &str, given: usize) -> Option<(Vec<usize>, &str)> {
    let end = text.bytes().take(LONGEST_MARK).position(|byte| byte == b']')?;
    let number = |digits: &str| digits.trim().parse::<usize>().ok().filter(|number| *number > 0);
    let mut numbers = Vec::new();
    for part in text[1..end].split([',', ';']) {
        match part.split_once(['-', '–']) {
            Some((first, last)) => {
                numbers.extend(number(first)?..=number(last).filter(|last| *last <= given)?);
            }
            None => numbers.push(number(part)?),
        }
    }
    let after = &text[end + 1..];
    let is_link = after.starts_with('(');
    (!is_link && numbers.iter().any(|number| *number <= given)).then_some((numbers, after))
}

#[cfg(test)]
mod tests {
    use super::renumber;

    #[test]
    fn only_what_is_cited_is_kept_and_numbered_as_it_comes() {
        for (written, shown, cited) in [
            ("Hello", "Hello", &[][..]),
            ("A [4]. B[2,4][6]", "A [1]. B[2, 1][3]", &[3, 1, 5]),
            ("[3-5] in [2024], [5, 9]", "[1, 2, 3] in [2024], [3, 9]", &[2, 3, 4]),
            ("`a[3]` ```\nb[4]`\n``` [5]", "`a[3]` ```\nb[4]`\n``` [1]", &[4]),
            ("A ` tick [3], [2](x), [0], [đ", "A ` tick [1], [2](x), [0], [đ", &[2]),
        ] {
            assert_eq!(renumber(written, 6), (shown.into(), cited.into()), "{written}");
        }
    }
}
