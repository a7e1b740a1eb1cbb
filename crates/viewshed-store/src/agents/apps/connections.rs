//! People's own accounts at connected apps, and the sign-ins that are to become such.

use viewshed_core::{Id, Timestamp};

use super::{App, Auth, BY_ID, digest};
use crate::rows::put;
use crate::{Db, Hold, Result, Store, Transaction, Value, Word, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct Connection {
    pub app: Id,
    pub person: Id,
    pub epoch: String,
    pub sealed_secret: Vec<u8>,
    /// Changes with the secret.
    pub stamp: Id,
    pub created_at: Timestamp,
}

/// Someone has left for an app's authorization server. A person has at most one for each app.
#[derive(sqlx::FromRow)]
pub struct SignIn {
    pub app: Id,
    pub person: Id,
    pub epoch: String,
    pub state_digest: String,
    pub sealed_secret: Vec<u8>,
    pub expires_at: Timestamp,
}

/// An app that someone is connected to.
#[derive(sqlx::FromRow)]
pub struct Connected {
    pub id: Id,
    pub url: String,
    #[sqlx(try_from = "Word<Auth>")]
    pub auth: Auth,
    pub sign_in_host: Option<String>,
}

/// Whose connections end.
#[derive(Clone, Copy)]
pub enum Of<'a> {
    One { app: &'a Id, person: &'a Id },
    App(&'a Id),
    People(&'a [Id]),
    Everyone,
}

/// A row's id. Secrets are sealed for it, so one opens for no other app or person.
pub(crate) fn id(app: &Id, person: &Id) -> Id {
    Id::new(&digest(&format!("{app} {person}"))[..32]).expect("hex digits make an id")
}

/// Held while a person connects, and by whoever must not miss that.
pub fn hold(org: &Id, app: &Id, person: &Id) -> Hold {
    Hold::named(org, &["connection", app.as_str(), person.as_str()])
}

/// Only a connection that was made for the app as the caller has read it.
pub async fn get(db: &Db, org: &Id, app: &App, person: &Id) -> Result<Option<Connection>> {
    let query = sql("SELECT * FROM app_connections WHERE org = $1 AND id = $2 AND epoch = $3");
    query.bind(org).bind(&id(&app.id, person)).bind(&app.epoch).optional(db).await
}

/// Who is connected to an app, earliest first.
pub async fn people(db: &Db, org: &Id, app: &Id) -> Result<Vec<Id>> {
    let query = sql("SELECT person FROM app_connections WHERE org = $1 AND app = $2
         ORDER BY created_at, person");
    query.bind(org).bind(app).column(db).await
}

pub async fn of_person(db: &Db, org: &Id, person: &Id) -> Result<Vec<Connected>> {
    let query = sql("SELECT a.id, a.url, a.auth, a.sign_in_host
         FROM app_connections c JOIN connected_apps a ON a.org = c.org AND a.id = c.app
         WHERE c.org = $1 AND c.person = $2");
    query.bind(org).bind(person).all(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, row: &Connection) -> Result<()> {
    put!(transaction, "app_connections", BY_ID, {
        org: org,
        id: &id(&row.app, &row.person),
        app: &row.app,
        person: &row.person,
        epoch: &row.epoch,
        sealed_secret: row.sealed_secret.as_slice(),
        stamp: &row.stamp,
        claimed_until: Timestamp::default(),
        created_at: row.created_at,
    })
}

/// Ends sign-ins too. Returns the app and the person of each connection.
pub async fn end(transaction: &Transaction, org: &Id, of: Of<'_>) -> Result<Vec<(Id, Id)>> {
    let delete = |table: &str| {
        let (condition, value) = match of {
            Of::One { app, person } => ("id = $2", Some(Value::from(&id(app, person)))),
            Of::App(app) => ("app = $2", Some(app.into())),
            Of::People(people) => ("person = ANY($2)", Some(Value::list(people))),
            Of::Everyone => ("TRUE", None),
        };
        let text =
            format!("DELETE FROM {table} WHERE org = $1 AND {condition} RETURNING app, person");
        sql(text).bind(org).bind_all(value)
    };
    delete("app_sign_ins").all::<(Id, Id)>(transaction).await?;
    delete("app_connections").all(transaction).await
}

impl Connection {
    /// A statement on this very secret, whose own parameters start at `$4`.
    fn statement(&self, org: &Id, action: &str, condition: &str) -> crate::Sql {
        let text = format!("{action} WHERE org = $1 AND id = $2 AND stamp = $3 {condition}");
        sql(text).bind(org).bind(&id(&self.app, &self.person)).bind(&self.stamp)
    }

    /// Whether the caller is the one, among all nodes, who may replace this secret until `until`.
    pub async fn claim(&self, store: &Store, org: &Id, until: Timestamp) -> Result<bool> {
        let action = "UPDATE app_connections SET claimed_until = $4";
        let update = self.statement(org, action, "AND claimed_until < $5");
        Ok(update.bind(until).bind(Timestamp::now()).commit(store).await? > 0)
    }

    /// Ends a claim, and keeps the secret.
    pub async fn release(&self, store: &Store, org: &Id) -> Result<()> {
        let update = self.statement(org, "UPDATE app_connections SET claimed_until = 0", "");
        update.commit(store).await.map(drop)
    }

    /// Ends a claim with a new secret.
    pub async fn renew(&self, store: &Store, org: &Id, sealed: Vec<u8>) -> Result<()> {
        let action = "UPDATE app_connections SET claimed_until = 0, stamp = $4, sealed_secret = $5";
        let update = self.statement(org, action, "").bind(&Id::random("stp"));
        update.bind(sealed).commit(store).await.map(drop)
    }

    /// Ends the connection, unless it has another secret by now.
    pub async fn discard(&self, store: &Store, org: &Id) -> Result<()> {
        self.statement(org, "DELETE FROM app_connections", "").commit(store).await.map(drop)
    }
}

pub async fn put_sign_in(transaction: &Transaction, org: &Id, row: &SignIn) -> Result<()> {
    put!(transaction, "app_sign_ins", BY_ID, {
        org: org,
        id: &id(&row.app, &row.person),
        app: &row.app,
        person: &row.person,
        epoch: &row.epoch,
        state_digest: &row.state_digest,
        sealed_secret: row.sealed_secret.as_slice(),
        expires_at: row.expires_at,
    })
}

/// Deletes the sign-in that it returns, so that a `state` is good once.
pub async fn take_sign_in(
    store: &Store,
    org: &Id,
    app: &Id,
    state_digest: &str,
) -> Result<Option<SignIn>> {
    let delete = sql("DELETE FROM app_sign_ins WHERE org = $1 AND app = $2 AND state_digest = $3
         RETURNING *");
    Ok(delete.bind(org).bind(app).bind(state_digest).commit_returning(store).await?.pop())
}
