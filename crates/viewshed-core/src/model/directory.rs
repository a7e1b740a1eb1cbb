use serde::{Deserialize, Serialize};

use crate::{
    AddressHash, Capabilities, Capability, Id, Past, Refusal, ResourceType, Target, Timestamp,
    check_line, limits,
};

/// Someone in an organisation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub id: Id,
    pub name: String,
    pub email: String,
    /// This and `timezone` are empty until somebody chooses one.
    pub locale: String,
    pub timezone: String,
    pub department: Option<Id>,
    pub groups: Vec<Id>,
    pub roles: Vec<Id>,
    /// The deleted groups and departments that they were in, whose denies still hide from them.
    pub former: Vec<Target>,
    /// Set here.
    pub suspended: bool,
    /// Set by the identity provider.
    pub disabled: bool,
    pub removed: bool,
    /// The admin that an organisation starts with. It alone may share its email with another
    /// record, so that a directory that lists the same human can be imported.
    pub first_admin: bool,
    /// When groups taken from sign-in claims become too old to trust.
    pub claims_expire_at: Option<Timestamp>,
    /// When they are suspended, or were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub past: Option<Box<Past>>,
}

impl Person {
    pub fn new(id: Id, name: impl Into<String>, email: impl Into<String>) -> Self {
        Self {
            id,
            name: name.into(),
            email: email.into(),
            locale: String::new(),
            timezone: String::new(),
            department: None,
            groups: Vec::new(),
            roles: Vec::new(),
            former: Vec::new(),
            suspended: false,
            disabled: false,
            removed: false,
            first_admin: false,
            claims_expire_at: None,
            ends_at: None,
            past: None,
        }
    }

    pub fn is_active(&self) -> bool {
        !(self.suspended || self.disabled || self.removed)
    }

    pub fn has_ended(&self, now: Timestamp) -> bool {
        self.ends_at.is_some_and(|end| end <= now)
    }

    /// Suspends them if their end has come by `now`.
    pub fn end_by(&mut self, now: Timestamp) {
        self.suspended |= self.has_ended(now);
    }

    /// Whether a rule that names `target` is about them.
    pub fn is_matched_by(&self, target: &Target) -> bool {
        self.former.contains(target)
            || match target {
                Target::Department(id) => self.department.as_ref() == Some(id),
                Target::Group(id) => self.groups.contains(id),
                Target::Person(id) => self.id == *id,
            }
    }

    /// Their department and groups.
    pub fn units(&self) -> impl Iterator<Item = Target> {
        let department = self.department.iter().cloned().map(Target::Department);
        department.chain(self.groups.iter().cloned().map(Target::Group))
    }

    /// Their department and groups or, if they are removed, those that they had.
    pub(crate) fn last_units(&self) -> impl Iterator<Item = Target> {
        self.units().chain(self.past.iter().flat_map(|past| past.units.iter().cloned()))
    }

    pub(crate) fn former_addresses(&self) -> &[AddressHash] {
        self.past.as_ref().map_or(&[], |past| &past.addresses)
    }

    pub(crate) fn forget_address(&mut self, hash: AddressHash) {
        self.past.iter_mut().for_each(|past| past.addresses.retain(|other| *other != hash));
    }

    /// The faults that show in the record alone.
    pub fn check(&self) -> Result<(), Refusal> {
        self.check_all_but_email()?;
        Self::check_email(&self.email)
    }

    pub(crate) fn check_all_but_email(&self) -> Result<(), Refusal> {
        check_line("name", &self.name, limits::NAME)?;
        Self::check_locale(self.locale_or_default())?;
        Self::check_timezone(self.timezone_or_default())?;
        if self.groups.len() > limits::GROUPS_PER_PERSON {
            let most = limits::GROUPS_PER_PERSON;
            return Err(Refusal::invalid(format!("a person can be in at most {most} groups")));
        }
        Role::check_count(&self.roles)
    }

    pub fn check_email(email: &str) -> Result<(), Refusal> {
        check_line("email", email, limits::EMAIL)?;
        let is_part = |part: &str| {
            !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || ",;:<>".contains(c))
        };
        match email.split_once('@') {
            Some((_, rest)) if rest.contains('@') => {
                Err(Refusal::invalid(format!("{email:?} is not an email address: give just one")))
            }
            Some((local, domain)) if is_part(local) && is_part(domain) => Ok(()),
            _ => Err(Refusal::invalid(format!("{email:?} is not an email address"))),
        }
    }

    pub fn check_locale(locale: &str) -> Result<(), Refusal> {
        check_line("locale", locale, 35)?;
        let mut subtags = locale.split('-');
        let language = subtags.next().unwrap_or_default();
        let is_subtag = |tag: &str| {
            (1..=8).contains(&tag.len()) && tag.bytes().all(|b| b.is_ascii_alphanumeric())
        };
        let is_language =
            (2..=3).contains(&language.len()) && language.bytes().all(|b| b.is_ascii_alphabetic());
        if is_language && subtags.all(is_subtag) {
            return Ok(());
        }
        Err(Refusal::invalid(format!(
            "locale {locale:?} is not a language tag such as en or vi-VN"
        )))
    }

    pub fn check_timezone(timezone: &str) -> Result<(), Refusal> {
        check_line("timezone", timezone, 64)?;
        jiff::tz::TimeZone::get(timezone).map(drop).map_err(|_| {
            Refusal::invalid(format!("{timezone:?} is not a time zone such as Asia/Ho_Chi_Minh"))
        })
    }
}

/// A department or a group. Both are flat and own nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub kind: UnitKind,
    pub id: Id,
    pub name: String,
    /// Only a group carries roles.
    pub roles: Vec<Id>,
    pub source: Source,
    pub deleted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnitKind {
    Department,
    Group,
}

/// Who keeps a group's name and members. No source edits another's groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = GroupSource))]
pub enum Source {
    /// The portal, the API and imports.
    #[default]
    Local,
    Scim,
    Claim,
}

impl Unit {
    pub fn new(kind: UnitKind, id: Id, name: impl Into<String>) -> Self {
        let source = Source::Local;
        Self { kind, id, name: name.into(), roles: Vec::new(), source, deleted: false }
    }

    pub fn target(&self) -> Target {
        self.kind.target(self.id.clone())
    }
}

impl UnitKind {
    pub fn target(self, id: Id) -> Target {
        match self {
            Self::Department => Target::Department(id),
            Self::Group => Target::Group(id),
        }
    }
}

/// A named set of capabilities, given to people or groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Role {
    pub id: Id,
    pub name: String,
    pub capabilities: Capabilities,
}

impl Role {
    /// Held by everyone, and the one built-in role that can be edited.
    pub const MEMBER: Id = Id::fixed("member");
    pub const ADMIN: Id = Id::fixed("admin");
    /// An organisation may have a role of its own under this id, which then takes its place.
    pub const FINANCE: Id = Id::fixed("finance");

    /// The roles that every organisation starts with.
    pub fn built_in() -> [Self; 5] {
        use Capability::{AuditRead, Create, UsageRead, VisibilityManage};
        let role = |id, name: &str, capabilities| Self { id, name: name.into(), capabilities };
        let compliance = Capabilities::from_iter([VisibilityManage, AuditRead]);
        [
            role(Self::MEMBER, "Member", ResourceType::ALL.into_iter().map(Create).collect()),
            role(Self::ADMIN, "Admin", Capabilities::all()),
            role(Id::fixed("compliance"), "Compliance", compliance),
            role(Id::fixed("auditor"), "Auditor", Capabilities::from_iter([AuditRead])),
            role(Self::FINANCE, "Finance", Capabilities::from_iter([UsageRead])),
        ]
    }

    pub fn is_built_in(&self) -> bool {
        self.id == Self::MEMBER || Self::built_in().contains(self)
    }

    pub fn is_editable(&self) -> bool {
        self.id == Self::MEMBER || !self.is_built_in()
    }

    pub(crate) fn check_count(roles: &[Id]) -> Result<(), Refusal> {
        if roles.len() > limits::ROLES {
            return Err(Refusal::invalid(format!("at most {} roles can be given", limits::ROLES)));
        }
        Ok(())
    }
}
