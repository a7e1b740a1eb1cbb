//! Who may read an item in SharePoint, as far as Graph tells.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::graph::{Graph, GraphError};
use crate::connectors::connector::Readers;

/// SharePoint itself allows an item 50,000.
const MAX_GRANTS: usize = 100_000;
const MAX_PAGES: usize = 1_000;
const READING_ROLES: [&str; 3] = ["read", "write", "owner"];
/// Graph's way to write "never".
const NO_EXPIRY: &str = "0001-01-01";

#[derive(Default)]
pub(crate) struct Grantees {
    /// By grantee, the terms of their grants.
    grants: BTreeMap<Grantee, BTreeSet<Terms>>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Grantee {
    /// A person or a group, by a kind of id and that id.
    Principal(&'static str, String),
    /// Whoever holds a link of this scope, such as `organization`.
    Link(String),
    /// Someone whom Graph does not identify, by the id of their permission.
    Unnamed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Terms {
    ReadsForGood,
    /// A custom level or an expiry. Only the same terms are known to give as much.
    Other([u8; 32]),
}

#[derive(Deserialize)]
struct Page {
    value: Vec<Permission>,
    #[serde(rename = "@odata.nextLink")]
    next_link: Option<String>,
}

/// SharePoint does not fill in `inheritedFrom`, so whole lists are compared.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Permission {
    id: Option<String>,
    roles: Option<Vec<String>>,
    expiration_date_time: Option<String>,
    link: Option<Link>,
    granted_to_v2: Option<Identities>,
    granted_to: Option<Identities>,
    granted_to_identities_v2: Option<Vec<Identities>>,
    granted_to_identities: Option<Vec<Identities>>,
}

#[derive(Deserialize)]
struct Link {
    scope: Option<String>,
}

/// One grantee, under each of their names.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identities {
    site_group: Option<Identity>,
    group: Option<Identity>,
    user: Option<Identity>,
    site_user: Option<Identity>,
    application: Option<Identity>,
}

#[derive(Deserialize)]
struct Identity {
    id: Option<String>,
}

impl Grantees {
    pub async fn of(graph: &mut Graph<'_>, drive: &str, item: &str) -> Result<Self, GraphError> {
        let mut address = graph.address(&["drives", drive, "items", item, "permissions"]);
        let mut all = Self::default();
        for _ in 0..MAX_PAGES {
            let page: Page = graph.get(&address).await?;
            page.value.into_iter().try_for_each(|permission| all.add(permission))?;
            match page.next_link {
                None => return Ok(all),
                Some(_) if all.grants.len() > MAX_GRANTS => break,
                Some(next) => address = next,
            }
        }
        Err(GraphError::Unexpected("an item has over 100,000 permissions"))
    }

    fn add(&mut self, permission: Permission) -> Result<(), GraphError> {
        let terms = permission.terms();
        let Permission { id, link, granted_to_v2, granted_to, .. } = permission;
        let listed = permission.granted_to_identities_v2.or(permission.granted_to_identities);
        let named: Vec<_> =
            listed.into_iter().flatten().chain(granted_to_v2.or(granted_to)).collect();
        let unnamed = || {
            let id = id.clone().ok_or(GraphError::Unexpected("a permission names nobody"));
            id.map(Grantee::Unnamed)
        };
        let mut grantees = Vec::new();
        match link.and_then(|link| link.scope).as_deref() {
            Some("existingAccess") => return Ok(()),
            // It lets in only those whom it names.
            Some("users") => {}
            Some(scope) => grantees.push(Grantee::Link(scope.into())),
            None if named.is_empty() => grantees.push(unnamed()?),
            None => {}
        }
        for identities in named.into_iter().filter(|identities| !identities.is_an_app()) {
            grantees.push(identities.principal().map_or_else(unnamed, Ok)?);
        }
        for grantee in grantees {
            self.grants.entry(grantee).or_default().insert(terms.clone());
        }
        Ok(())
    }
}

impl Readers for Grantees {
    /// To a caller that is not an owner, Graph shows only the permissions that apply to that
    /// caller. An app is no person and in no group, so a list without either is such a part.
    fn is_whole(&self) -> bool {
        self.grants.keys().any(|grantee| matches!(grantee, Grantee::Principal(..)))
    }

    /// Whether each grantee of `folder` is one here too. Groups are not opened, so someone who
    /// reaches the item by another way counts as kept from it.
    fn include(&self, folder: &Self) -> bool {
        folder.grants.iter().all(|(grantee, theirs)| {
            let ours = self.grants.get(grantee);
            ours.is_some_and(|ours| ours.contains(&Terms::ReadsForGood) || ours.is_superset(theirs))
        })
    }

    fn digest(&self) -> String {
        hex::encode(Sha256::digest(format!("{:?}", self.grants)))
    }
}

impl Permission {
    fn terms(&self) -> Terms {
        let roles: BTreeSet<_> = self.roles.iter().flatten().map(String::as_str).collect();
        let expiry = self.expiration_date_time.as_ref().filter(|time| !time.starts_with(NO_EXPIRY));
        if expiry.is_none() && READING_ROLES.iter().any(|role| roles.contains(role)) {
            return Terms::ReadsForGood;
        }
        Terms::Other(Sha256::digest(format!("{roles:?} {expiry:?}")).into())
    }
}

impl Identities {
    fn is_an_app(&self) -> bool {
        let others = [&self.site_group, &self.group, &self.user];
        self.application.is_some() && others.iter().all(|other| other.is_none())
    }

    /// The site's own id comes first: a Microsoft 365 group's owners and its members are two
    /// grantees under one directory id.
    fn principal(self) -> Option<Grantee> {
        let Self { site_group, site_user, group, user, .. } = self;
        let kinds =
            [("siteGroup", site_group), ("siteUser", site_user), ("group", group), ("user", user)];
        kinds.into_iter().find_map(|(kind, one)| Some(Grantee::Principal(kind, one?.id?)))
    }
}
