//! Viewshed's passage index: BM25 over a given set of knowledge bases.
