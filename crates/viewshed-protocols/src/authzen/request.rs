//! Reads a request. Unknown fields are ignored; a known one of the wrong type is refused.

use serde_json::Value;
use viewshed_core::Refusal;
use viewshed_door::parse_json;

pub(super) struct Request(Value);

/// The parts that a request, or an item of a batch, gives.
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    subject: Option<Entity<'a>>,
    action: Option<&'a str>,
    resource: Option<Entity<'a>>,
}

#[derive(Clone, Copy)]
struct Entity<'a> {
    kind: &'a str,
    id: Option<&'a str>,
}

impl Request {
    pub fn parse(body: &[u8]) -> Result<Self, Refusal> {
        parse_json(body).map(Self)
    }

    pub fn question(&self) -> Result<Question<'_>, Refusal> {
        Question::read(&self.0)
    }

    pub fn items(&self) -> Result<&[Value], Refusal> {
        let items = optional(&self.0["evaluations"], Value::as_array, "evaluations", "an array")?;
        Ok(items.map_or(&[], Vec::as_slice))
    }

    /// The decision at which a batch ends early.
    pub fn stop_at(&self) -> Result<Option<bool>, Refusal> {
        let semantic = &object(&self.0, "options")?["evaluations_semantic"];
        match optional(semantic, Value::as_str, "options.evaluations_semantic", "a string")? {
            None | Some("execute_all") => Ok(None),
            Some("deny_on_first_deny") => Ok(Some(false)),
            Some("permit_on_first_permit") => Ok(Some(true)),
            Some(_) => Err(Refusal::invalid(
                "options.evaluations_semantic must be execute_all, deny_on_first_deny or \
                 permit_on_first_permit",
            )),
        }
    }

    /// The limit and the token.
    pub fn page(&self) -> Result<(Option<u64>, Option<&str>), Refusal> {
        let page = object(&self.0, "page")?;
        let limit = optional(&page["limit"], Value::as_u64, "page.limit", "a whole number")?;
        let token = optional(&page["token"], Value::as_str, "page.token", "a string")?;
        Ok((limit, token.filter(|token| !token.is_empty())))
    }
}

impl<'a> Question<'a> {
    pub fn read(fields: &'a Value) -> Result<Self, Refusal> {
        if !fields.is_object() {
            return Err(Refusal::invalid("an evaluation must be an object"));
        }
        object(fields, "context")?;
        let entity = |role| {
            let Some((kind, given)) = part(fields, role, "type")? else { return Ok(None) };
            let id = optional(&given["id"], Value::as_str, "id", "a string");
            id.map(|id| Some(Entity { kind, id })).map_err(|fault| fault.at(role))
        };
        let action = part(fields, "action", "name")?.map(|(name, _)| name);
        Ok(Self { subject: entity("subject")?, action, resource: entity("resource")? })
    }

    /// A part that is given replaces its default whole.
    pub fn or(self, defaults: Self) -> Self {
        Self {
            subject: self.subject.or(defaults.subject),
            action: self.action.or(defaults.action),
            resource: self.resource.or(defaults.resource),
        }
    }

    pub fn action(&self) -> Result<&'a str, Refusal> {
        self.action.ok_or_else(|| missing("action"))
    }

    pub fn subject_type(&self) -> Result<&'a str, Refusal> {
        self.subject.map(|subject| subject.kind).ok_or_else(|| missing("subject"))
    }

    pub fn resource_type(&self) -> Result<&'a str, Refusal> {
        self.resource.map(|resource| resource.kind).ok_or_else(|| missing("resource"))
    }

    /// Its type and id.
    pub fn subject(&self) -> Result<(&'a str, &'a str), Refusal> {
        let id = self.subject.and_then(|subject| subject.id);
        Ok((self.subject_type()?, id.ok_or_else(|| missing("subject.id"))?))
    }

    /// Its type and id.
    pub fn resource(&self) -> Result<(&'a str, &'a str), Refusal> {
        let id = self.resource.and_then(|resource| resource.id);
        Ok((self.resource_type()?, id.ok_or_else(|| missing("resource.id"))?))
    }
}

/// The subject, action or resource, if it is given, with the one string that it must have.
fn part<'a>(
    fields: &'a Value,
    role: &str,
    needed: &str,
) -> Result<Option<(&'a str, &'a Value)>, Refusal> {
    let given = object(fields, role)?;
    if given.is_null() {
        return Ok(None);
    }
    object(given, "properties").map_err(|fault| fault.at(role))?;
    let lacking = || Refusal::invalid(format!("{role}.{needed} must be a string"));
    Ok(Some((given[needed].as_str().ok_or_else(lacking)?, given)))
}

/// An object, or null.
fn object<'a>(parent: &'a Value, name: &str) -> Result<&'a Value, Refusal> {
    optional(&parent[name], Value::as_object, name, "an object").map(|_| &parent[name])
}

fn optional<'a, T>(
    value: &'a Value,
    read: fn(&'a Value) -> Option<T>,
    name: &str,
    expected: &str,
) -> Result<Option<T>, Refusal> {
    match read(value) {
        None if !value.is_null() => Err(Refusal::invalid(format!("{name} must be {expected}"))),
        found => Ok(found),
    }
}

fn missing(name: &str) -> Refusal {
    Refusal::invalid(format!("{name} is missing"))
}
