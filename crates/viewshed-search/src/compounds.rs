//! Codes and numbers without their punctuation: `wifi` for Wi-Fi, `12500` for 12,500.

use std::ops::Range;

const JOINERS: [&str; 7] = ["-", "‐", "‑", "–", "_", ".", "/"];
const GROUPERS: [&str; 8] = [",", ".", " ", "'", "’", "\u{A0}", "\u{202F}", "٬"];
/// How many letters before a space can start a code, as in `XR 200`.
const MAX_PREFIX: usize = 4;

/// A word, or a number with all its groups of thousands.
struct Part {
    place: Range<usize>,
    text: String,
}

/// Gives each compound among the `words` of `text`, and its place. Of a chain such as `a-b-c`, that
/// is each two neighbours and the whole.
pub(crate) fn for_each_compound(
    text: &str,
    words: Vec<Range<usize>>,
    mut emit: impl FnMut(Range<usize>, &str),
) {
    let (mut previous, mut chain, mut rest) = (None::<Part>, None::<(Part, usize)>, &words[..]);
    while !rest.is_empty() {
        let (own, later) = rest.split_at(groups(text, rest));
        let place = own[0].start..own[own.len() - 1].end;
        let part = Part { place, text: own.iter().map(|word| &text[word.clone()]).collect() };
        rest = later;
        if own.len() > 1 {
            emit(part.place.clone(), &part.text);
        }
        let link = previous.take().and_then(|left| {
            Some((glue(&left.text, &text[left.place.end..part.place.start], &part.text)?, left))
        });
        let is_linked = link.is_some();
        if let Some((glue, left)) = link {
            emit(left.place.start..part.place.end, &[&left.text, glue, &part.text].concat());
            let (whole, parts) = chain.get_or_insert((left, 1));
            whole.text.extend([glue, &part.text]);
            (whole.place.end, *parts) = (part.place.end, *parts + 1);
        }
        if let Some((whole, 3..)) = chain.take_if(|_| !is_linked || rest.is_empty()) {
            emit(whole.place, &whole.text);
        }
        previous = Some(part);
    }
}

/// How many of `words` make up the first one's number, or 1.
fn groups(text: &str, words: &[Range<usize>]) -> usize {
    let digits = |word: &Range<usize>| {
        let word = &text[word.clone()];
        if word.chars().all(char::is_numeric) { word.chars().count() } else { 0 }
    };
    let [first, second, ..] = words else { return 1 };
    let grouper = &text[first.end..second.start];
    if !(1..=3).contains(&digits(first))
        || &text[first.clone()] == "0"
        || !GROUPERS.contains(&grouper)
    {
        return 1;
    }
    let is_group =
        |two: &&[Range<usize>]| &text[two[0].end..two[1].start] == grouper && digits(&two[1]) == 3;
    1 + words.windows(2).take_while(is_group).count()
}

/// What stands between two parts in their compound, if they make one.
fn glue(left: &str, gap: &str, right: &str) -> Option<&'static str> {
    let starts_number = right.starts_with(char::is_numeric);
    if left.ends_with(char::is_numeric) && starts_number {
        let digits = right.chars().take_while(|it| it.is_numeric()).count();
        let is_decimal = matches!(gap, "." | "," | "٫") && (digits <= 2 || left == "0");
        // 12.5 is not 125, nor is 1-2 twelve.
        let is_short = JOINERS.contains(&gap) && left.len() + right.len() <= 3;
        if is_decimal || is_short {
            return Some(".");
        }
    }
    let is_prefix = left.len() <= MAX_PREFIX && left.bytes().all(|it| it.is_ascii_alphabetic());
    (JOINERS.contains(&gap) || (gap == " " && is_prefix && starts_number)).then_some("")
}
