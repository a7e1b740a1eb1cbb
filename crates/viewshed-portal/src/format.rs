//! Small pieces of presentation that templates call. `dom.js` draws avatars the same way.

use std::fmt::Display;

/// The first letters of the first and the last word.
pub fn initials(name: impl Display) -> String {
    let name = name.to_string();
    let mut letters =
        name.split_whitespace().filter_map(|word| word.chars().find(|c| c.is_alphanumeric()));
    let ends = [letters.next(), letters.next_back()];
    ends.into_iter().flatten().flat_map(char::to_uppercase).collect()
}

/// Which of the six tints a name's avatar has.
pub fn tint(name: impl Display) -> usize {
    name.to_string().bytes().map(usize::from).sum::<usize>() % 6
}

/// Whether an optional macro argument was given.
pub fn given(argument: impl Display) -> bool {
    !argument.to_string().is_empty()
}

/// An enum's name in the API, such as `org_wide`.
pub fn word(value: &impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}

/// The first `chars` characters, and an ellipsis if there were more.
pub fn shorten(text: String, chars: usize) -> String {
    let cut = text.char_indices().nth(chars).map(|(end, _)| format!("{}…", &text[..end]));
    cut.unwrap_or(text)
}
