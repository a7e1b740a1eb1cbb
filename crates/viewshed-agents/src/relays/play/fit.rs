//! Fitting text to a model's context. Sizes are bytes of UTF-8: a token holds about three or more
//! in any script, so this errs toward a prompt that fits.

use itertools::Itertools;

const BYTES_PER_TOKEN: usize = 3;
const MOST_TOKENS_FOR_THE_ANSWER: usize = 4_000;
const GAP: &str = "\n[… left out to fit …]\n";
/// A text is dropped, if it may be, before it is cut to less than this.
pub(super) const SHORTEST: usize = 600;

/// How much a prompt may hold.
pub(super) fn room(context_tokens: i64) -> usize {
    let tokens = usize::try_from(context_tokens).unwrap_or(0);
    (tokens - (tokens / 4).min(MOST_TOKENS_FOR_THE_ANSWER)) * BYTES_PER_TOKEN
}

/// Takes `bytes` out of `room` if they fit, and says whether they did.
pub(super) fn take(room: &mut usize, bytes: usize) -> bool {
    room.checked_sub(bytes).map(|left| *room = left).is_some()
}

/// Takes out the middle of a text that is over `most`, and says whether it did.
pub(super) fn cut(text: &mut String, most: usize) -> bool {
    let most = most.max(SHORTEST);
    let is_long = text.len() > most;
    if is_long {
        let half = (most - GAP.len()) / 2;
        let middle = text.floor_char_boundary(half)..text.ceil_char_boundary(text.len() - half);
        text.replace_range(middle, GAP);
    }
    is_long
}

/// Cuts the longest of `texts` to one length, so that together they fit. Says whether it cut any.
pub(super) fn level(texts: Vec<&mut String>, mut room: usize) -> bool {
    let (mut left, mut is_cut) = (texts.len(), false);
    for text in texts.into_iter().sorted_by_key(|text| text.len()) {
        is_cut |= cut(text, room / left);
        (room, left) = (room.saturating_sub(text.len()), left - 1);
    }
    is_cut
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_texts_lose_their_middles_and_the_short_stay_whole() {
        let long = |letter: &str| format!("start {} end", letter.repeat(9_000));
        let mut texts = [long("đ"), "short".repeat(100), long("x")];
        assert!(level(texts.iter_mut().collect(), 5_000));
        assert!((4_990..=5_000).contains(&texts.iter().map(String::len).sum::<usize>()));
        assert_eq!(texts[1].len(), 500);
        for text in [&texts[0], &texts[2]] {
            assert!(text.starts_with("start ") && text.contains(GAP) && text.ends_with(" end"));
        }
        assert!(!level(texts.iter_mut().collect(), 5_000));
    }
}
