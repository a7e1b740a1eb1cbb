//! The lines of an import file.

use serde::Deserialize;
use serde::de::IgnoredAny;
use viewshed_core::{
    Capabilities, Id, Refusal, RefusalKind, ResourceType, Timestamp, UnitKind, Wanted,
};

use crate::node::PROGRESS_STEP;
use crate::{Progress, given, parse_json};

/// Holds a resource with the most rules and the longest ids.
const LONGEST_LINE: usize = 16 << 20;

pub(super) enum Line {
    Unit(UnitKind, Box<UnitLine>),
    Role(Box<RoleLine>),
    Person(Box<PersonLine>),
    Resource(Box<ResourceLine>),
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
    first_admin: bool,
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
});

/// Each record, with its line's number.
pub(super) fn parse(file: &[u8], progress: Progress) -> Result<Vec<(usize, Line)>, Refusal> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(file);
    let (mut lines, mut read) = (Vec::new(), 0);
    for (text_line, number) in text.lines().zip(1..) {
        read += text_line.len() + 1;
        if number % PROGRESS_STEP == 0 {
            progress("Reading", read, text.len());
        }
        if malformed && text_line.contains(char::REPLACEMENT_CHARACTER) {
            return Err(fault_at(
                number,
                Refusal::invalid("this is not UTF-8; save the file as UTF-8"),
            ));
        }
        if !text_line.trim().is_empty() {
            lines.push((
                number,
                parse_line(text_line.as_bytes()).map_err(|cause| fault_at(number, cause))?,
            ));
        }
    }
    Ok(lines)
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
    }

    #[derive(Deserialize)]
    struct Head {
        kind: Kind,
    }

    if json.len() > LONGEST_LINE {
        return Err(Refusal::invalid(format!("a line can be at most {} MiB", LONGEST_LINE >> 20)));
    }
    Ok(match parse_json::<Head>(json)?.kind {
        Kind::Department => Line::Unit(UnitKind::Department, parse_json(json)?),
        Kind::Group => Line::Unit(UnitKind::Group, parse_json(json)?),
        Kind::Role => Line::Role(parse_json(json)?),
        Kind::Person => Line::Person(parse_json(json)?),
        Kind::Resource => Line::Resource(parse_json(json)?),
    })
}
