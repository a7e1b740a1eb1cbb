//! Every column that holds a sealed secret. Their names start with `sealed_`, and a test fails if
//! one is missing here.

use viewshed_core::Id;

use crate::agents::apps::connections;
use crate::{Db, Result, sql};

#[derive(Debug, PartialEq, Eq)]
pub struct Column {
    pub table: &'static str,
    pub name: &'static str,
    /// What its secrets are, for an operator.
    pub holds: &'static str,
    /// Goes into each secret's key, so it never changes.
    purpose: &'static str,
    /// Whether rows have an `id` beside their `org`.
    has_ids: bool,
}

const AGENT_KEYS: Column = Column {
    table: "agents",
    name: "sealed_keys",
    holds: "an agent's signing keys",
    purpose: "agent keys",
    has_ids: true,
};
const APP_CONNECTION: Column = Column {
    table: "app_connections",
    name: "sealed_secret",
    holds: "a person's connection to an app",
    purpose: "app connection",
    has_ids: true,
};
const APP_SIGN_IN: Column = Column {
    table: "app_sign_ins",
    name: "sealed_secret",
    holds: "an unfinished sign-in to an app",
    purpose: "app sign-in",
    has_ids: true,
};
const APP_CLIENT_SECRET: Column = Column {
    table: "connected_apps",
    name: "sealed_client_secret",
    holds: "a connected app's client secret",
    purpose: "app client secret",
    has_ids: true,
};
const APP_SECRET: Column = Column {
    table: "connected_apps",
    name: "sealed_secret",
    holds: "a connected app's secret",
    purpose: "app secret",
    has_ids: true,
};
const MODEL_HEADERS: Column = Column {
    table: "models",
    name: "sealed_headers",
    holds: "a model's headers",
    purpose: "model headers",
    has_ids: true,
};
const MODEL_KEY: Column = Column {
    table: "models",
    name: "sealed_key",
    holds: "a model's API key",
    purpose: "model key",
    has_ids: true,
};
const SIGN_IN_SECRET: Column = Column {
    table: "sso_providers",
    name: "sealed_secret",
    holds: "the identity provider's client secret",
    purpose: "sso client secret",
    has_ids: false,
};
const SOURCE_SECRET: Column = Column {
    table: "sources",
    name: "sealed_secret",
    holds: "a source's client secret",
    purpose: "source",
    has_ids: true,
};

pub const COLUMNS: &[&Column] = &[
    &AGENT_KEYS,
    &APP_CONNECTION,
    &APP_SIGN_IN,
    &APP_CLIENT_SECRET,
    &APP_SECRET,
    &MODEL_HEADERS,
    &MODEL_KEY,
    &SOURCE_SECRET,
    &SIGN_IN_SECRET,
];

/// One row's sealed column. A secret opens only at the place that it was sealed for.
#[derive(Clone, Debug)]
pub struct Place {
    pub column: &'static Column,
    org: Id,
    pub id: Option<Id>,
}

impl Place {
    pub fn agent_keys(org: &Id, agent: &Id) -> Self {
        Self::new(&AGENT_KEYS, org, Some(agent))
    }

    pub fn app_connection(org: &Id, app: &Id, person: &Id) -> Self {
        Self::new(&APP_CONNECTION, org, Some(&connections::id(app, person)))
    }

    pub fn app_sign_in(org: &Id, app: &Id, person: &Id) -> Self {
        Self { column: &APP_SIGN_IN, ..Self::app_connection(org, app, person) }
    }

    pub fn app_client_secret(org: &Id, app: &Id) -> Self {
        Self::new(&APP_CLIENT_SECRET, org, Some(app))
    }

    pub fn app_secret(org: &Id, app: &Id) -> Self {
        Self::new(&APP_SECRET, org, Some(app))
    }

    pub fn model_headers(org: &Id, model: &Id) -> Self {
        Self::new(&MODEL_HEADERS, org, Some(model))
    }

    pub fn model_key(org: &Id, model: &Id) -> Self {
        Self::new(&MODEL_KEY, org, Some(model))
    }

    pub fn sign_in_secret(org: &Id) -> Self {
        Self::new(&SIGN_IN_SECRET, org, None)
    }

    pub fn source_secret(org: &Id, source: &Id) -> Self {
        Self::new(&SOURCE_SECRET, org, Some(source))
    }

    fn new(column: &'static Column, org: &Id, id: Option<&Id>) -> Self {
        Self { column, org: org.clone(), id: id.cloned() }
    }

    /// What its key is derived from.
    pub fn parts(&self) -> Vec<&str> {
        let id = self.id.as_ref().map(Id::as_str);
        [self.column.purpose, self.org.as_str()].into_iter().chain(id).collect()
    }
}

/// Every secret that an organisation has stored.
pub async fn all(db: &Db, org: &Id) -> Result<Vec<(Place, Vec<u8>)>> {
    let mut secrets = Vec::new();
    for &column in COLUMNS {
        let Column { table, name, has_ids, .. } = column;
        let id = if *has_ids { "id" } else { "org" };
        let query = sql(format!(
            "SELECT {id}, {name} FROM {table} WHERE org = $1 AND {name} IS NOT NULL ORDER BY 1"
        ));
        let take = |(id, sealed): (Id, Vec<u8>)| {
            secrets.push((Place::new(column, org, has_ids.then_some(&id)), sealed));
        };
        query.bind(org).each(db, take).await?;
    }
    Ok(secrets)
}
