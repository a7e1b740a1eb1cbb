//! Filters, checked against the schema and then tried on documents.

use std::cmp::Ordering;

use scim_v2::filter::{AttrExp, AttrPath, CompValue, CompareOp, Filter, ValFilter};
use serde_json::Value;
use viewshed_core::{Refusal, Timestamp, check_text};

use super::schema::{self, Attribute, Path, Shape};
use super::{Kind, bad};

const MAX_CHARACTERS: usize = 16_384;

pub(super) enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Present(Path),
    Compare(Path, CompareOp, Value),
    /// One item of a list passes the test.
    Within(Path, Box<Test>),
}

/// Where a filter's attribute names are looked up.
#[derive(Clone, Copy)]
enum Scope {
    Resource(Kind),
    Item(&'static Attribute),
}

impl Test {
    pub fn parse(kind: Kind, filter: &str) -> Result<Self, Refusal> {
        check_length(filter)?;
        let parsed = tuck_in_sub_attributes(filter).parse();
        Self::of(kind, &parsed.map_err(|why| invalid(format!("the filter is malformed: {why}")))?)
    }

    fn of(kind: Kind, filter: &Filter) -> Result<Self, Refusal> {
        let each = |all: &[Filter]| all.iter().map(|one| Self::of(kind, one)).collect();
        match filter {
            Filter::Attr(term) => Self::of_term(Scope::Resource(kind), term),
            Filter::Not(inner) => Ok(Self::Not(Self::of(kind, inner)?.into())),
            Filter::And(all) => Result::map(each(all), Self::All),
            Filter::Or(any) => Result::map(each(any), Self::Any),
            Filter::ValuePath(list) => {
                let path = Scope::Resource(kind).resolve(&list.attr)?;
                let test = Self::of_item(path[path.len() - 1], &list.filter)?;
                Ok(Self::Within(path, test.into()))
            }
        }
    }

    /// A test of one item of `list`.
    pub fn of_item(list: &'static Attribute, filter: &ValFilter) -> Result<Self, Refusal> {
        let each = |all: &[ValFilter]| all.iter().map(|one| Self::of_item(list, one)).collect();
        match filter {
            ValFilter::Attr(term) => Self::of_term(Scope::Item(list), term),
            ValFilter::Not(inner) => Ok(Self::Not(Self::of_item(list, inner)?.into())),
            ValFilter::And(all) => Result::map(each(all), Self::All),
            ValFilter::Or(any) => Result::map(each(any), Self::Any),
        }
    }

    fn of_term(scope: Scope, term: &AttrExp) -> Result<Self, Refusal> {
        use CompareOp::{Eq, Ne};
        let (name, operator, value) = match term {
            AttrExp::Present(name) | AttrExp::Comparison(name, Ne, CompValue::Null) => {
                return Ok(Self::Present(scope.resolve(name)?));
            }
            AttrExp::Comparison(name, Eq, CompValue::Null) => {
                return Ok(Self::Not(Self::Present(scope.resolve(name)?).into()));
            }
            AttrExp::Comparison(name, operator, value) => (name, operator, value),
        };
        let mut path = scope.resolve(name)?;
        path.extend(path[path.len() - 1].part("value"));
        let value = match (path[path.len() - 1].shape, operator, value) {
            (Shape::Boolean, Eq | Ne, CompValue::True) => Some(true.into()),
            (Shape::Boolean, Eq | Ne, CompValue::False) => Some(false.into()),
            (Shape::Boolean, Eq | Ne, CompValue::Str(word)) => boolean(word).map(Value::from),
            (Shape::Time, _, CompValue::Str(time)) => {
                time.parse::<Timestamp>().ok().map(|time| time.micros().into())
            }
            (Shape::Text | Shape::Exact | Shape::Reference(_), _, CompValue::Str(text)) => {
                (!text.contains('\0')).then(|| text.as_str().into())
            }
            _ => None,
        };
        let value = value.ok_or_else(|| invalid(format!("{term} is not a valid comparison")))?;
        Ok(Self::Compare(path, operator.clone(), value))
    }

    pub fn passes(&self, document: &Value) -> bool {
        match self {
            Self::All(tests) => tests.iter().all(|test| test.passes(document)),
            Self::Any(tests) => tests.iter().any(|test| test.passes(document)),
            Self::Not(test) => !test.passes(document),
            Self::Present(path) => !values(document, path).is_empty(),
            Self::Within(path, test) => values(document, path).iter().any(|item| test.passes(item)),
            Self::Compare(path, operator, wanted) => {
                let (found, attribute) = (values(document, path), path[path.len() - 1]);
                (found.is_empty() && *operator == CompareOp::Ne)
                    || found.iter().any(|found| compare(attribute, found, operator, wanted))
            }
        }
    }

    /// The `eq` terms that whatever passes must meet.
    pub fn equalities(&self) -> Vec<(Path, &Value)> {
        match self {
            Self::Compare(path, CompareOp::Eq, value) => vec![(path.clone(), value)],
            Self::All(tests) => tests.iter().flat_map(Self::equalities).collect(),
            Self::Within(list, test) => {
                let inner = test.equalities().into_iter();
                inner.map(|(path, value)| ([list.clone(), path].concat(), value)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// How many terms look at a resource's attribute `name`.
    pub fn mentions(&self, name: &str) -> usize {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().map(|t| t.mentions(name)).sum(),
            Self::Not(test) => test.mentions(name),
            Self::Present(path) | Self::Compare(path, ..) | Self::Within(path, _) => {
                usize::from(path[0].name == name)
            }
        }
    }
}

impl Scope {
    fn resolve(self, name: &AttrPath) -> Result<Path, Refusal> {
        let name = name.to_string();
        let path = match self {
            Self::Resource(kind) => schema::resolve(kind, &name),
            Self::Item(list) => list.part(&name).map(|part| vec![part]),
        };
        path.ok_or_else(|| invalid(format!("there is no attribute {name:?} to filter on")))
    }
}

pub(super) fn check_length(filter: &str) -> Result<(), Refusal> {
    check_text("the filter", filter, MAX_CHARACTERS).map_err(|why| invalid(why.detail))
}

/// Every value at `path`, through any lists on the way.
pub(super) fn values<'a>(document: &'a Value, path: &[&Attribute]) -> Vec<&'a Value> {
    let Some((first, rest)) = path.split_first() else { return vec![document] };
    match &document[first.name] {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(|item| values(item, rest)).collect(),
        value => values(value, rest),
    }
}

/// Entra sends booleans as `"True"` and `"False"`.
pub(super) fn boolean(word: &str) -> Option<bool> {
    word.to_ascii_lowercase().parse().ok()
}

fn compare(attribute: &Attribute, found: &Value, operator: &CompareOp, wanted: &Value) -> bool {
    let order = match (found, wanted) {
        (Value::String(found), Value::String(wanted)) => {
            let (found, wanted) = (attribute.comparable(found), attribute.comparable(wanted));
            match operator {
                CompareOp::Co => return found.contains(&wanted),
                CompareOp::Sw => return found.starts_with(&wanted),
                CompareOp::Ew => return found.ends_with(&wanted),
                _ => found.cmp(&wanted),
            }
        }
        (Value::String(time), Value::Number(micros)) => {
            time.parse().ok().map(Timestamp::micros).cmp(&micros.as_i64())
        }
        _ => found.as_bool().cmp(&wanted.as_bool()),
    };
    match operator {
        CompareOp::Ne => order != Ordering::Equal,
        CompareOp::Gt => order.is_gt(),
        CompareOp::Ge => order.is_ge(),
        CompareOp::Lt => order.is_lt(),
        CompareOp::Le => order.is_le(),
        _ => order.is_eq(),
    }
}

/// Entra writes `emails[type eq "work"].value eq "a"`, which the grammar lacks. It means
/// `emails[(type eq "work") and value eq "a"]`.
fn tuck_in_sub_attributes(filter: &str) -> String {
    let mut rewritten = String::new();
    let (mut in_text, mut escaped, mut owes_bracket) = (false, false, false);
    let mut letters = filter.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '[' if !in_text => rewritten.push_str("[("),
            ']' if !in_text => {
                owes_bracket = letters.next_if_eq(&'.').is_some();
                rewritten.push_str(if owes_bracket { ") and " } else { ")]" });
            }
            '"' if !escaped => {
                in_text = !in_text;
                let closes = !in_text && std::mem::take(&mut owes_bracket);
                rewritten.push_str(if closes { "\"]" } else { "\"" });
            }
            other => rewritten.push(other),
        }
        escaped = in_text && letter == '\\' && !escaped;
    }
    rewritten
}

fn invalid(detail: String) -> Refusal {
    bad("invalidFilter", detail)
}
