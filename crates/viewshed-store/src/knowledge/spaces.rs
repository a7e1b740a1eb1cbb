//! The models whose vectors a store holds. Each has a space of its own.

use viewshed_core::{Id, Timestamp};

use crate::{Db, Result, Store, sql};

/// Rows of `vectors` that one transaction deletes.
const DELETED_AT_A_TIME: u64 = 250;

#[derive(sqlx::FromRow)]
pub struct Space {
    pub id: Id,
    pub variant: i64,
    probes: Vec<u8>,
}

impl Space {
    pub fn new(variant: i64, probes: &[Vec<f32>]) -> Self {
        let probes = probes.iter().flatten().flat_map(|number| number.to_le_bytes()).collect();
        Self { id: Id::random("spc"), variant, probes }
    }

    pub fn probes(&self, dimensions: usize) -> Vec<Vec<f32>> {
        let vectors = self.probes.as_chunks().0.chunks(dimensions);
        vectors.map(|vector| vector.iter().copied().map(f32::from_le_bytes).collect()).collect()
    }
}

/// Oldest first.
pub async fn of_model(db: &Db, model: &str) -> Result<Vec<Space>> {
    sql("SELECT * FROM vector_spaces WHERE model = $1 ORDER BY variant").bind(model).all(db).await
}

/// Does nothing if another node has just added this variant.
pub async fn add(store: &Store, model: &str, space: Space) -> Result<()> {
    let insert = sql("INSERT INTO vector_spaces (id, model, variant, probes, used_at)
         VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING");
    let insert = insert.bind(&space.id).bind(model).bind(space.variant).bind(space.probes);
    insert.bind(Timestamp::now()).commit(store).await.map(drop)
}

/// Notes that a node uses it. False if it has been retired.
pub async fn touch(store: &Store, id: &Id) -> Result<bool> {
    let update = sql("UPDATE vector_spaces SET used_at = $2 WHERE id = $1 AND model IS NOT NULL");
    Ok(update.bind(id).bind(Timestamp::now()).commit(store).await? == 1)
}

/// Retires those that no node has used since `moment`, and returns all that are retired.
pub async fn retire(store: &Store, moment: Timestamp) -> Result<Vec<Id>> {
    let update = sql(
        "UPDATE vector_spaces SET model = NULL WHERE used_at < $1 OR model IS NULL RETURNING id",
    );
    Ok(update.bind(moment).commit_returning(store).await?.into_iter().map(|(id,)| id).collect())
}

/// Deletes a retired space a little at a time, with its jobs, which are of the kind `queue`.
pub async fn delete(store: &Store, id: &Id, queue: &str) -> Result<()> {
    sql("DELETE FROM jobs WHERE kind = $1").bind(queue).commit(store).await?;
    let some = sql(format!(
        "DELETE FROM vectors WHERE (org, position, space) IN
         (SELECT org, position, space FROM vectors WHERE space = $1 LIMIT {DELETED_AT_A_TIME})"
    ));
    while some.clone().bind(id).commit(store).await? > 0 {}
    sql("DELETE FROM vector_heads WHERE space = $1").bind(id).commit(store).await?;
    sql("DELETE FROM vector_spaces WHERE id = $1").bind(id).commit(store).await.map(drop)
}
