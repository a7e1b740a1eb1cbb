//! The attributes of users and groups. Reading, filtering, patching and `/Schemas` all follow it.

use super::Kind;

pub(super) const USER: &str = "urn:ietf:params:scim:schemas:core:2.0:User";
pub(super) const GROUP: &str = "urn:ietf:params:scim:schemas:core:2.0:Group";
pub(super) const ENTERPRISE: &str = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User";

#[derive(Clone, Copy)]
pub(super) struct Attribute {
    pub name: &'static str,
    pub shape: Shape,
    pub usage: Usage,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Text,
    /// Text whose case matters.
    Exact,
    Boolean,
    Time,
    /// A URL of this resource type, or an `external` one.
    Reference(&'static str),
    Complex(&'static [Attribute]),
    List(&'static [Attribute]),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Optional,
    /// And unique.
    Required,
    ReadOnly,
    /// Accepted, and never stored.
    Discarded,
}

/// From a resource's own attribute down to a sub-attribute.
pub(super) type Path = Vec<&'static Attribute>;

const fn of(name: &'static str, shape: Shape) -> Attribute {
    Attribute { name, shape, usage: Usage::Optional }
}

const fn text(name: &'static str) -> Attribute {
    of(name, Shape::Text)
}

const fn labelled(name: &'static str) -> Attribute {
    of(name, Shape::List(&[VALUE, DISPLAY, TYPE, PRIMARY]))
}

const VALUE: Attribute = text("value");
const DISPLAY: Attribute = text("display");
const TYPE: Attribute = text("type");
const PRIMARY: Attribute = of("primary", Shape::Boolean);
const ID_VALUE: Attribute = of("value", Shape::Exact);
const USER_REFERENCE: Attribute = of("$ref", Shape::Reference("User"));

const META: &[Attribute] = &[
    text("resourceType"),
    of("created", Shape::Time),
    of("lastModified", Shape::Time),
    of("location", Shape::Exact),
];

/// Every resource has these, so no schema lists them.
static COMMON: &[Attribute] = &[
    of("id", Shape::Exact).used(Usage::ReadOnly),
    of("externalId", Shape::Exact),
    of("meta", Shape::Complex(META)).used(Usage::ReadOnly),
];

const NAME: &[Attribute] = &[
    text("formatted"),
    text("familyName"),
    text("givenName"),
    text("middleName"),
    text("honorificPrefix"),
    text("honorificSuffix"),
];

const ADDRESS: &[Attribute] = &[
    text("formatted"),
    text("streetAddress"),
    text("locality"),
    text("region"),
    text("postalCode"),
    text("country"),
    TYPE,
    PRIMARY,
];

pub(super) const ENTERPRISE_ATTRIBUTES: &[Attribute] = &[
    text("employeeNumber"),
    text("costCenter"),
    text("organization"),
    text("division"),
    text("department"),
    of("manager", Shape::Complex(&[ID_VALUE, USER_REFERENCE, text("displayName")])),
];

/// In a document the extension is one more attribute, named by its URN.
static EXTENSION: Attribute = of(ENTERPRISE, Shape::Complex(ENTERPRISE_ATTRIBUTES));

static USER_ATTRIBUTES: &[Attribute] = &[
    text("userName").used(Usage::Required),
    of("name", Shape::Complex(NAME)),
    text("displayName"),
    text("nickName"),
    of("profileUrl", Shape::Reference("external")),
    text("title"),
    text("userType"),
    text("preferredLanguage"),
    text("locale"),
    text("timezone"),
    of("active", Shape::Boolean),
    text("password").used(Usage::Discarded),
    labelled("emails"),
    labelled("phoneNumbers"),
    labelled("ims"),
    labelled("photos"),
    of("addresses", Shape::List(ADDRESS)),
    of("groups", Shape::List(&[ID_VALUE, DISPLAY])).used(Usage::ReadOnly),
    labelled("entitlements"),
    // Entra labels an app role with `displayName`.
    of("roles", Shape::List(&[VALUE, DISPLAY, text("displayName"), TYPE, PRIMARY])),
    labelled("x509Certificates"),
];

static GROUP_ATTRIBUTES: &[Attribute] = &[
    text("displayName").used(Usage::Required),
    of("members", Shape::List(&[ID_VALUE, USER_REFERENCE, TYPE.used(Usage::ReadOnly)])),
];

impl Attribute {
    const fn used(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    pub fn parts(&self) -> &'static [Self] {
        match self.shape {
            Shape::Complex(parts) | Shape::List(parts) => parts,
            _ => &[],
        }
    }

    pub fn part(&self, name: &str) -> Option<&'static Self> {
        find(self.parts(), name)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.shape, Shape::List(_))
    }

    /// The form in which two values of this attribute are compared.
    pub fn comparable(&self, value: &str) -> String {
        match self.shape {
            Shape::Text => super::super::names::key(value),
            _ => value.into(),
        }
    }
}

pub(super) struct ResourceType {
    pub name: &'static str,
    pub endpoint: &'static str,
    pub urn: &'static str,
    pub attributes: &'static [Attribute],
}

pub(super) fn resource_type(kind: Kind) -> ResourceType {
    let (name, endpoint, urn, attributes) = match kind {
        Kind::User => ("User", "/Users", USER, USER_ATTRIBUTES),
        Kind::Group => ("Group", "/Groups", GROUP, GROUP_ATTRIBUTES),
    };
    ResourceType { name, endpoint, urn, attributes }
}

/// What a path such as `name.givenName` means, in any case, with or without its schema's URN.
pub(super) fn resolve(kind: Kind, path: &str) -> Option<Path> {
    let ResourceType { urn, attributes, .. } = resource_type(kind);
    let extension = (kind == Kind::User).then_some(&EXTENSION);
    if path.eq_ignore_ascii_case(ENTERPRISE) {
        return extension.map(|extension| vec![extension]);
    }
    // Some providers put a dot after the URN, where a colon belongs.
    let after_dot = [urn, ENTERPRISE].into_iter().find_map(|known| {
        let (start, rest) = path.split_at_checked(known.len())?;
        start.eq_ignore_ascii_case(known).then_some((start, rest.strip_prefix('.')?))
    });
    let halves = after_dot.or_else(|| path.rsplit_once(':'));
    let (given_urn, path) = halves.map_or((None, path), |(urn, rest)| (Some(urn), rest));
    let allows = |urn: &str| given_urn.is_none_or(|given| given.eq_ignore_ascii_case(urn));
    let mut names = path.split('.');
    let first = names.next()?;
    let mut found = match find(attributes, first).or_else(|| find(COMMON, first)) {
        Some(own) if allows(urn) => vec![own],
        // Entra leaves the URN off `manager`.
        _ if allows(ENTERPRISE) => vec![extension?, extension?.part(first)?],
        _ => return None,
    };
    for name in names {
        found.push(found.last()?.part(name)?);
    }
    Some(found)
}

fn find(attributes: &'static [Attribute], name: &str) -> Option<&'static Attribute> {
    attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
}
