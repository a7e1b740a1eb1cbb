//! Translations: every Fluent file under `locales/`, for templates and for scripts.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::LazyLock;

use fluent_templates::fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_templates::{FluentBundle, langid};
use itertools::Itertools;
use rust_embed::Embed;
use serde_json::{Value, json};

#[derive(Embed)]
#[folder = "locales"]
struct Locales;

type Bundle = FluentBundle<FluentResource>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Vietnamese,
}

static BUNDLES: LazyLock<[Bundle; 2]> = LazyLock::new(|| Language::ALL.map(Language::load));

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Vietnamese];

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Vietnamese => "vi",
        }
    }

    /// What its own speakers call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Vietnamese => "Tiếng Việt",
        }
    }

    pub fn choose(tags: &str) -> Self {
        Self::find(tags).unwrap_or_default()
    }

    /// The first that we have among `tags`: a person's locale, or an `Accept-Language` header.
    pub(super) fn find(tags: &str) -> Option<Self> {
        let mut asked = fluent_langneg::parse_accepted_languages(tags).into_iter();
        asked.find_map(|asked| Self::ALL.into_iter().find(|ours| asked.language == ours.tag()))
    }

    pub fn t(self, key: impl Display) -> Message {
        Message { language: self, key: key.to_string(), args: FluentArgs::new() }
    }

    pub fn has(self, key: &str) -> bool {
        BUNDLES[self as usize].has_message(key)
    }

    /// A whole number with its thousands marked.
    pub fn number(self, number: impl Display) -> String {
        let digits = number.to_string();
        let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        groups.format(if self == Self::English { "," } else { "." }).to_string()
    }

    /// The script that hands every message to `strings.js`, and the server's own sentences to
    /// `causes.js`.
    pub(super) fn script(self) -> String {
        let mut causes = Self::English.messages();
        causes.retain(|key, _| key.starts_with("cause-"));
        let (messages, causes) = (json!(self.messages()), json!(causes));
        format!("globalThis.viewshedStrings = {messages};\nglobalThis.viewshedCauses = {causes};\n")
    }

    /// Fluent writes an argument that it was not given as `{$name}`, which the browser fills in.
    fn messages(self) -> BTreeMap<String, Value> {
        let mut bundle = self.load();
        bundle.set_formatter(Some(|value, _| whole(value).map(|_| "{$count}".into())));
        let forms = |key: &str| {
            let forms = [0, 1, 2]
                .map(|count| write(&bundle, key, &FluentArgs::from_iter([("count", count)])));
            if forms.iter().all_equal() { json!(forms[0]) } else { json!(forms) }
        };
        self.keys().map(|key| (key.clone(), forms(&key))).collect()
    }

    fn sources(self) -> impl Iterator<Item = String> {
        Locales::iter()
            .filter(move |path| path.starts_with(self.tag()))
            .filter_map(|path| Locales::get(&path))
            .map(|file| String::from_utf8_lossy(&file.data).into_owned())
    }

    fn keys(self) -> impl Iterator<Item = String> {
        self.sources().flat_map(|source| {
            let starts = source.lines().filter(|line| line.starts_with(char::is_alphabetic));
            starts.filter_map(|line| Some(line.split_once('=')?.0.trim().to_owned())).collect_vec()
        })
    }

    fn load(self) -> Bundle {
        let mut bundle = Bundle::new_concurrent(vec![match self {
            Self::English => langid!("en"),
            Self::Vietnamese => langid!("vi"),
        }]);
        bundle.set_use_isolating(false);
        bundle.set_formatter(Some(match self {
            Self::English => |value, _| Some(Self::English.number(whole(value)?)),
            Self::Vietnamese => |value, _| Some(Self::Vietnamese.number(whole(value)?)),
        }));
        for source in self.sources() {
            // The tests below refuse a syntax error and a repeated key.
            let resource = FluentResource::try_new(source).unwrap_or_else(|(partial, _)| partial);
            bundle.add_resource_overriding(resource);
        }
        bundle
    }
}

fn whole(value: &FluentValue) -> Option<u64> {
    if let FluentValue::Number(number) = value { Some(number.value as u64) } else { None }
}

fn write(bundle: &Bundle, key: &str, args: &FluentArgs) -> String {
    match bundle.get_message(key).and_then(|message| message.value()) {
        Some(pattern) => bundle.format_pattern(pattern, Some(args), &mut Vec::new()).into_owned(),
        // The browser tests fail on this mark.
        None => format!("⟦{key}⟧"),
    }
}

/// A translated string, written when it is displayed. It is plain text, so templates escape it.
pub struct Message {
    language: Language,
    key: String,
    args: FluentArgs<'static>,
}

impl Message {
    pub fn with(mut self, name: &'static str, value: impl Display) -> Self {
        self.args.set(name, value.to_string());
        self
    }

    /// Sets `$count`, on which a message may choose its plural form.
    pub fn count(mut self, count: impl Display) -> Self {
        self.args.set("count", FluentValue::try_number(&count.to_string()).into_owned());
        self
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&write(&BUNDLES[self.language as usize], &self.key, &self.args))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_file_parses_and_no_key_repeats() {
        for language in Language::ALL {
            for source in language.sources() {
                assert_eq!(FluentResource::try_new(source).err().map(|(_, errors)| errors), None);
            }
            assert_eq!(language.keys().duplicates().collect_vec(), [""; 0], "in {language:?}");
        }
    }

    #[test]
    fn both_languages_have_the_same_keys() {
        let [en, vi] = Language::ALL.map(|language| language.keys().collect::<BTreeSet<_>>());
        assert_eq!(en.symmetric_difference(&vi).collect_vec(), [""; 0]);
    }

    #[test]
    fn counts_choose_a_form_and_mark_thousands() {
        let people =
            |language: Language, count| language.t("people-count").count(count).to_string();
        assert_eq!(people(Language::English, 1), "1 person");
        assert_eq!(people(Language::English, 100_000), "100,000 people");
        assert_eq!(people(Language::Vietnamese, 1_250), "1.250 người");
    }

    #[test]
    fn the_first_known_language_wins() {
        assert_eq!(Language::choose("fr-CH, vi-VN;q=0.9, en;q=0.8"), Language::Vietnamese);
        assert_eq!(Language::choose("VI_vn"), Language::Vietnamese);
        assert_eq!(Language::choose("de"), Language::English);
    }
}
