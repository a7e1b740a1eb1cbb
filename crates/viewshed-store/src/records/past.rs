//! The part of migration 0007 that SQL cannot do, since it needs a hash.

use viewshed_core::{AddressHash, Id, Past, Person};

use crate::{Json, Result, Store, sql};

/// Gives each person who was removed without a past the one that the audit trail shows.
pub(crate) async fn fill_in(store: &Store) -> Result<()> {
    // `|| ''` keeps SQLite on the index by subject.
    let query = sql("SELECT org, id, (SELECT state_before FROM audit_entries a
             WHERE a.org = p.org AND a.subject = p.id AND a.action || '' = 'person.deleted'
             ORDER BY position DESC LIMIT 1)
         FROM people p WHERE removed AND past IS NULL ORDER BY org");
    let removed: Vec<(Id, Id, Option<Json<Person>>)> = query.all(store.db()).await?;
    for of_org in removed.chunk_by(|a, b| a.0 == b.0) {
        let (transaction, key) = (store.begin().await?, rand::random());
        for (org, id, before) in of_org {
            let past = before.as_ref().map_or_else(Past::default, |Json(person)| Past {
                addresses: vec![AddressHash::new(key, &person.email)],
                units: person.units().collect(),
            });
            let update = sql("UPDATE people SET past = $3
                 WHERE org = $1 AND id = $2 AND removed AND past IS NULL");
            update.bind(org).bind(id).bind(Json(past)).execute(&transaction).await?;
        }
        transaction.commit().await?;
    }
    Ok(())
}
