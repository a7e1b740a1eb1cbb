//! Knowledge bases and memory. `{kb}` is a base's id, or `me`.

pub(crate) mod documents;
mod outlets;
mod passages;
mod recall;
mod sources;

pub(super) fn routes() -> super::Routes {
    documents::routes()
        .merge(passages::routes())
        .merge(sources::routes())
        .merge(outlets::routes())
        .merge(recall::routes())
}
