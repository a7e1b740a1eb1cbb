//! What is kept on disk about a passage.

use tantivy::schema::{
    FAST, Field, IndexRecordOption, STRING, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{IndexSettings, IndexSortByField, Order, TantivyDocument};

use crate::words::{TermKind, for_each_term};
use crate::{Conditions, Error, Passage};

/// Leads every checkpoint. An index of another format is rebuilt.
pub(crate) const FORMAT: &str = "3:";

pub(crate) const KEY: &str = "key";
pub(crate) const BASE: &str = "base";
pub(crate) const LENGTH: &str = "length";
pub(crate) const CONDITIONS: &str = "conditions";

#[derive(Clone, Copy)]
pub(crate) struct Fields {
    key: Field,
    pub base: Field,
    pub item: Field,
    pub terms: Field,
    length: Field,
    conditions: Field,
}

impl Fields {
    pub fn with_schema() -> (Self, Schema) {
        // Exact lengths have their own column; tantivy's norms are rounded to one byte.
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqs)
            .set_fieldnorms(false);
        let mut schema = Schema::builder();
        let fields = Self {
            key: schema.add_u64_field(KEY, FAST),
            base: schema.add_text_field(BASE, STRING | FAST),
            item: schema.add_text_field("item", STRING),
            terms: schema
                .add_text_field("terms", TextOptions::default().set_indexing_options(indexing)),
            length: schema.add_u64_field(LENGTH, FAST),
            conditions: schema.add_text_field(CONDITIONS, FAST),
        };
        (fields, schema.build())
    }

    pub fn document(&self, passage: &Passage<'_>) -> Result<TantivyDocument, Error> {
        let mut terms = String::with_capacity(passage.text.len());
        let mut length = 0;
        for text in [passage.context, passage.text] {
            for_each_term(text, true, |term, kind| {
                terms.extend([term, " "]);
                length += u64::from(kind == TermKind::Word);
            });
        }
        let mut document = TantivyDocument::new();
        document.add_u64(self.key, passage.key);
        document.add_text(self.base, passage.base);
        document.add_text(self.item, passage.item);
        document.add_text(self.terms, terms);
        document.add_u64(self.length, length);
        if passage.conditions != Conditions::default() {
            document.add_text(self.conditions, serde_json::to_string(&passage.conditions)?);
        }
        Ok(document)
    }
}

/// Sorting by base keeps each base's passages together, so a search skips the others in one step.
pub(crate) fn settings() -> IndexSettings {
    IndexSettings {
        sort_by_field: Some(IndexSortByField { field: BASE.to_owned(), order: Order::Asc }),
        docstore_compress_dedicated_thread: false,
        ..IndexSettings::default()
    }
}
