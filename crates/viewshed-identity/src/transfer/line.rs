//! The lines of an import file.

use std::collections::BTreeSet;
use std::io::Read;

use anyhow::Context;
use encoding_rs::DecoderResult;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use viewshed_core::{
    Capabilities, Id, Past, Refusal, RefusalKind, ResourceType, Target, Timestamp, UnitKind, Wanted,
};
use viewshed_kernel::{Progress, Result, given, parse_json_within};

/// Holds a resource with the most rules and the longest ids.
const LONGEST_LINE: usize = 16 << 20;
/// Holds the former members of a very large group.
const MAX_VALUES: usize = 500_000;
const BYTES_AT_A_TIME: usize = 256 << 10;

pub(super) enum Line {
    Unit(UnitKind, Box<UnitLine>),
    Role(Box<RoleLine>),
    Person(Box<PersonLine>),
    Resource(Box<ResourceLine>),
    StandingDeny(Box<StandingLine>),
}

/// Declares a line's own fields beside the three that every line has.
macro_rules! line {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            #[serde(rename = "kind")]
            _kind: IgnoredAny,
            pub id: Id,
            #[serde(default)]
            pub deleted: bool,
            $($(#[$attribute])* pub $field: Option<$type>,)*
        }
    };
}

line!(UnitLine {
    name: String,
    roles: Vec<Id>,
    /// With `deleted`: whom its denies still hide from.
    former_members: Vec<Id>,
});

line!(RoleLine { name: String, capabilities: Capabilities });

line!(PersonLine {
    name: String,
    email: String,
    locale: String,
    timezone: String,
    #[serde(default, deserialize_with = "given")]
    department: Option<Id>,
    groups: Vec<Id>,
    roles: Vec<Id>,
    suspended: bool,
    disabled: bool,
    #[serde(default, deserialize_with = "given")]
    ends_at: Option<Timestamp>,
    first_admin: bool,
    /// From an export: what lets their denies follow their address.
    past: Past,
});

line!(ResourceLine {
    #[serde(rename = "type")]
    resource_type: ResourceType,
    name: String,
    description: String,
    #[serde(default, deserialize_with = "given")]
    owner: Option<Id>,
    created_at: Timestamp,
    org_wide: bool,
    allow: Vec<Wanted>,
    deny: Vec<Wanted>,
    /// From an export: the deny rules that a standing deny wrote.
    standing: Vec<Target>,
});

line!(StandingLine {
    #[serde(default, deserialize_with = "given")]
    owners: Option<Target>,
    types: BTreeSet<ResourceType>,
    deny: Target,
    /// From an export: the resources from which a reviewer dropped its rule.
    except: BTreeSet<Id>,
});

/// Hands over each record with its line's number, and keeps none. Returns how many there were.
pub(super) fn read_each(
    file: &mut dyn Read,
    length: usize,
    progress: Progress,
    mut take: impl FnMut(usize, Line) -> Result<(), Refusal>,
) -> Result<usize> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let (mut text, mut read, mut number, mut records) = (String::new(), 0, 0, 0);
    let (mut bytes, mut is_last) = (Vec::new(), false);
    while !is_last {
        bytes.clear();
        let more = file.take(BYTES_AT_A_TIME as u64).read_to_end(&mut bytes);
        is_last = more.context("cannot read the file")? < BYTES_AT_A_TIME;
        let start = text.len();
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (outcome, _) = decoder.decode_to_string_without_replacement(&bytes, &mut text, is_last);
        let is_malformed = outcome != DecoderResult::InputEmpty;
        let last_break = text[start..].rfind('\n').map_or(0, |at| start + at + 1);
        let whole_lines = if is_last && !is_malformed { text.len() } else { last_break };
        for line in text[..whole_lines].lines() {
            number += 1;
            if !line.trim().is_empty() {
                records += 1;
                take(
                    number,
                    parse_line(line.as_bytes()).map_err(|cause| fault_at(number, cause))?,
                )?;
            }
        }
        text.drain(..whole_lines);
        if is_malformed {
            let cause = Refusal::invalid("this is not UTF-8; save the file as UTF-8");
            return Err(fault_at(number + 1, cause).into());
        }
        check_length(text.as_bytes()).map_err(|cause| fault_at(number + 1, cause))?;
        read += bytes.len();
        progress("Checking", read, length);
    }
    Ok(records)
}

fn check_length(line: &[u8]) -> Result<(), Refusal> {
    if line.len() > LONGEST_LINE {
        return Err(Refusal::invalid(format!("a line can be at most {} MiB", LONGEST_LINE >> 20)));
    }
    Ok(())
}

/// Whatever its cause, a wrong line is a fault in the file.
pub(super) fn fault_at(number: usize, cause: Refusal) -> Refusal {
    Refusal { kind: RefusalKind::Invalid, ..cause.at(format_args!("line {number}")) }
}

fn parse_line(json: &[u8]) -> Result<Line, Refusal> {
    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Kind {
        Department,
        Group,
        Role,
        Person,
        Resource,
        StandingDeny,
    }

    #[derive(Deserialize)]
    struct Head {
        kind: Kind,
    }

    fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Refusal> {
        parse_json_within(json, MAX_VALUES)
    }

    if json.trim_ascii_start().starts_with(b"[") {
        return Err(Refusal::invalid(
            "each line must be one JSON object, not a list; `jq -c '.[]'` converts it",
        ));
    }
    check_length(json)?;
    Ok(match parse::<Head>(json)?.kind {
        Kind::Department => Line::Unit(UnitKind::Department, parse(json)?),
        Kind::Group => Line::Unit(UnitKind::Group, parse(json)?),
        Kind::Role => Line::Role(parse(json)?),
        Kind::Person => Line::Person(parse(json)?),
        Kind::Resource => Line::Resource(parse(json)?),
        Kind::StandingDeny => Line::StandingDeny(parse(json)?),
    })
}
