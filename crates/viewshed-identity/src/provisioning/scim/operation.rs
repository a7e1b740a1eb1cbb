//! Reads a request's body into operations on known attributes, or refuses it whole. An attribute
//! that the schema lacks is passed over, so that it cannot hold up a leaver's deactivation.

use scim_v2::filter::PatchPath;
use serde_json::Value;
use serde_json::value::RawValue;
use viewshed_core::Refusal;

use super::body::{self, Fields, syntax};
use super::filter::{self, Test};
use super::roster::Roster;
use super::schema::{self, Attribute, Path, Shape, Usage};
use super::values::{item, only, parts, simple, value_fault};
use super::{Base, Kind, bad};

/// A provider may send one operation for each member of a group.
const MAX_OPERATIONS: usize = 100_000;
/// These two leave members out.
const MAX_CHANGES: usize = 1_000;
const MAX_CHANGE_BYTES: usize = 512 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Add,
    Replace,
    Remove,
}

pub(super) struct Operation {
    pub verb: Verb,
    /// It ends at a simple attribute or a list, or at a complex one that is being removed.
    pub path: Path,
    /// Some items of that list, and perhaps one sub-attribute of theirs.
    pub items: Option<(Test, Option<&'static Attribute>)>,
    /// In the schema's spelling and types; null for none.
    pub value: Value,
}

pub(super) struct Request {
    pub base: Base,
    /// On everything but a group's members.
    pub operations: Vec<Operation>,
    pub roster: Roster,
    kind: Kind,
    bytes: usize,
}

impl Request {
    fn new(kind: Kind, base: Base) -> Self {
        Self { base, operations: Vec::new(), roster: Roster::default(), kind, bytes: 0 }
    }

    /// The body of a POST or PUT.
    pub fn of_document(kind: Kind, body: &[u8]) -> Result<Self, Refusal> {
        let mut request = Self::new(kind, Base::Blank);
        request
            .attributes(Verb::Replace, Fields::of_body(body, schema::resource_type(kind).urn)?)?;
        Ok(request)
    }

    pub fn of_patch(kind: Kind, id: &str, body: &[u8]) -> Result<Self, Refusal> {
        let mut body = Fields::of_body(body, "urn:ietf:params:scim:api:messages:2.0:PatchOp")?;
        let miscounted =
            || syntax(format!("Operations must list 1 to {MAX_OPERATIONS} operations"));
        let (mut request, mut number) = (Self::new(kind, Base::Current), 0);
        body::each_item(body.take("Operations").ok_or_else(miscounted)?, |operation| {
            number += 1;
            if number > MAX_OPERATIONS {
                return Err(miscounted());
            }
            request.operation(id, operation).map_err(|why| why.at(format!("operation {number}")))
        })?;
        if number == 0 { Err(miscounted()) } else { Ok(request) }
    }

    fn operation(&mut self, id: &str, operation: &RawValue) -> Result<(), Refusal> {
        let mut fields = Fields::of(operation)?.ok_or_else(|| syntax("not an object"))?;
        let verb = fields.take("op").and_then(body::text).map(|op| op.to_ascii_lowercase());
        let verb = match verb.as_deref() {
            Some("add") => Verb::Add,
            Some("replace") => Verb::Replace,
            Some("remove") => Verb::Remove,
            _ => return Err(syntax("op must be add, replace or remove")),
        };
        let (path, value) = (fields.take("path"), fields.take("value"));
        // A misspelt `value` would otherwise turn the removal of one member into that of all.
        if let Some(name) = fields.0.keys().find(|name| *name != "name") {
            return Err(syntax(format!("{name:?} is not op, path or value")));
        }
        match (path.filter(|path| !body::is_null(path)), verb, value) {
            (_, Verb::Add | Verb::Replace, None) => Err(value_fault("it needs a value")),
            (Some(path), _, value) => {
                let path =
                    body::text(path).ok_or_else(|| bad("invalidPath", "path must be a string"))?;
                self.check_form(&path)?;
                self.at(verb, &path, value.unwrap_or(RawValue::NULL))
            }
            (None, Verb::Remove, _) => Err(bad("noTarget", "remove needs a path")),
            (None, _, Some(value)) => {
                let no_object = || value_fault("without a path, the value must be an object");
                let mut attributes = Fields::of(value)?.ok_or_else(no_object)?;
                // Okta repeats the id when it renames a group.
                if attributes.take("id").is_some_and(|said| body::text(said).as_deref() != Some(id))
                {
                    return Err(bad("mutability", "id cannot be changed"));
                }
                self.attributes(verb, attributes)
            }
        }
    }

    /// `/active` or `members(value eq "a")` must not pass for an attribute that the schema lacks.
    fn check_form(&self, path: &str) -> Result<(), Refusal> {
        let name = path.split('[').next().unwrap_or_default().trim();
        let start = name.split([' ', '(', ']', '=', '/', '"']).next().unwrap_or_default();
        let is_garbled = start != name && schema::resolve(self.kind, start).is_some();
        if start.is_empty() || is_garbled { Err(malformed(path)) } else { Ok(()) }
    }

    fn attributes(&mut self, verb: Verb, mut attributes: Fields) -> Result<(), Refusal> {
        if let Some(wrapped) = attributes.take(schema::resource_type(self.kind).urn) {
            attributes.0.extend(Fields::of(wrapped)?.into_iter().flat_map(|own| own.0));
        }
        for (name, value) in attributes.0 {
            if schema::resolve(self.kind, &name).is_none_or(|path| path[0].usage != Usage::ReadOnly)
            {
                self.at(verb, &name, value)?;
            }
        }
        Ok(())
    }

    fn at(&mut self, verb: Verb, text: &str, json: &RawValue) -> Result<(), Refusal> {
        let (name, rest) = text.split_at(text.find('[').unwrap_or(text.len()));
        if name.eq_ignore_ascii_case(schema::resource_type(self.kind).urn) {
            return Err(bad("invalidPath", "to change the whole resource, leave the path out"));
        }
        filter::check_length(rest)?;
        // The filter must be sound even where the attribute's name is none that the grammar allows.
        let filter = match (!rest.is_empty()).then(|| format!("list{rest}").parse()) {
            None => None,
            Some(Ok(PatchPath::Value(path))) => Some(path),
            Some(_) => return Err(malformed(text)),
        };
        let Some(mut path) = schema::resolve(self.kind, name.trim()) else { return Ok(()) };
        let top = path[0];
        match (top.usage, verb) {
            (Usage::Discarded, _) => return Ok(()),
            (Usage::ReadOnly, _) | (Usage::Required, Verb::Remove) => {
                return Err(bad("mutability", format!("{} cannot be changed so", top.name)));
            }
            _ => {}
        }
        let items = match filter {
            Some(filter) if top.is_list() && path.len() == 1 => {
                let test = Test::of_item(top, &filter.filter)?;
                match filter.sub_attr.map(|name| top.part(&name)) {
                    Some(None) => return Ok(()),
                    part => Some((test, part.flatten())),
                }
            }
            Some(_) => return Err(bad("invalidPath", format!("{name} is not a list"))),
            None if top.is_list() && path.len() == 2 => Some((Test::All(Vec::new()), path.pop())),
            None => None,
        };
        if top.name == "members" {
            return self.roster.note(verb, items, json, self.base);
        }
        self.bytes += text.len() + json.get().len();
        if self.bytes > MAX_CHANGE_BYTES {
            let most = MAX_CHANGE_BYTES >> 10;
            return Err(value_fault(format!(
                "with {}, the attributes are over {most} KiB",
                top.name
            )));
        }
        let unreadable = |_| value_fault(format!("{} holds a value that cannot be read", top.name));
        let value = serde_json::from_str(json.get()).map_err(unreadable)?;
        let value = match &items {
            None => return self.whole(verb, path, value),
            _ if verb == Verb::Remove => Value::Null,
            Some((_, Some(part))) => simple(part, value)?,
            _ => item(top, only(value))?,
        };
        self.push(Operation { verb, path, items, value })
    }

    fn push(&mut self, operation: Operation) -> Result<(), Refusal> {
        if self.operations.len() == MAX_CHANGES {
            return Err(value_fault(format!("at most {MAX_CHANGES} attributes change at once")));
        }
        self.operations.push(operation);
        Ok(())
    }

    fn whole(&mut self, verb: Verb, path: Path, value: Value) -> Result<(), Refusal> {
        let attribute = path[path.len() - 1];
        let value = match (attribute.shape, value) {
            (Shape::List(_), value) if value.is_null() => value,
            (Shape::List(_), Value::Array(items)) => {
                items.into_iter().map(|one| item(attribute, one)).collect::<Result<_, _>>()?
            }
            (Shape::List(_), one) => vec![item(attribute, one)?].into(),
            _ if verb == Verb::Remove => Value::Null,
            (Shape::Complex(_), value) if !value.is_null() => {
                for (part, value) in parts(attribute, only(value))? {
                    self.whole(verb, [path.as_slice(), &[part]].concat(), value)?;
                }
                return Ok(());
            }
            (_, value) => simple(attribute, value)?,
        };
        self.push(Operation { verb, path, items: None, value })
    }
}

fn malformed(path: &str) -> Refusal {
    let path: String = path.chars().take(200).collect();
    bad("invalidPath", format!("the path {path:?} is malformed"))
}
