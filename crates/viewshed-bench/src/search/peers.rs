//! The same passages in plain tantivy and in PostgreSQL's full-text search.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, Searcher, Term, doc};

use super::corpus::{Corpus, TOP};
use crate::database::Scratch;
use crate::report::preparing;

/// One merged segment, and no filter: tantivy at its quickest.
pub struct Tantivy {
    searcher: Searcher,
    text: Field,
}

impl Tantivy {
    pub fn load(corpus: &Corpus, directory: &Path) -> Result<Self> {
        let _spinner = preparing("Loading plain tantivy");
        let indexing = TextFieldIndexing::default().set_index_option(IndexRecordOption::WithFreqs);
        let mut schema = Schema::builder();
        let text =
            schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
        let index = Index::create_in_dir(directory, schema.build())?;
        let mut writer = index.writer_with_num_threads(1, 1 << 30)?;
        for words in &corpus.passages {
            writer.add_document(doc!(text => corpus.text(words)))?;
        }
        writer.commit()?;
        let segments = index.searchable_segment_ids()?;
        if segments.len() > 1 {
            writer.merge(&segments).wait()?;
        }
        writer.wait_merging_threads()?;
        Ok(Self { searcher: index.reader()?.searcher(), text })
    }

    pub fn best_scores(&self, query: &str) -> Result<Vec<f32>> {
        let terms = query.split(' ').map(|word| Term::from_field_text(self.text, word));
        let query = BooleanQuery::new_multiterms_query(terms.collect());
        let hits = self.searcher.search(&query, &TopDocs::with_limit(TOP).order_by_score())?;
        Ok(hits.into_iter().map(|(score, _)| score).collect())
    }
}

pub struct Postgres<'a>(Scratch<'a>);

impl<'a> Postgres<'a> {
    pub fn load(mut database: Scratch<'a>, corpus: &Corpus) -> Result<Self> {
        let _spinner = preparing("Loading PostgreSQL");
        database
            .execute("CREATE UNLOGGED TABLE passages (key bigint, base bigint, words tsvector)")?;
        let rows = corpus.passages.iter().enumerate().map(|(number, words)| {
            let mut words = corpus.spell(words).zip(1..).map(|(word, at)| format!("{word}:{at}"));
            format!("{number}\t{}\t{}", corpus.base_of(number), words.join(" "))
        });
        database.copy("passages", rows)?;
        database.execute(
            "SET maintenance_work_mem = '1GB';
            CREATE INDEX ON passages USING gin (words);
            CREATE INDEX ON passages (base);
            SET jit = off;
            SET work_mem = '64MB';
            SET random_page_cost = 1.1;
            -- The best plan depends on how common the words are.
            SET plan_cache_mode = force_custom_plan;",
        )?;
        database.execute("VACUUM ANALYZE")?;
        Ok(Self(database))
    }

    /// How many hits there are, up to a page. PostgreSQL does not rank by BM25, so they differ.
    pub fn hits(&mut self, query: &str, bases: &[i64]) -> Result<usize> {
        let Scratch { connection, runtime, .. } = &mut self.0;
        let search = sqlx::query(
            "SELECT key FROM passages WHERE words @@ $1::tsquery AND base = ANY ($2)
            ORDER BY ts_rank(words, $1::tsquery) DESC, key LIMIT 10",
        );
        let search = search.bind(query.replace(' ', " | ")).bind(bases);
        Ok(runtime.block_on(search.fetch_all(connection))?.len())
    }
}
