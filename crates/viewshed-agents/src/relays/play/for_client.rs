//! The drafts of a run that a person's own client waits for. It cannot take text back, so a draft
//! holds only what the reply will begin with: marks renumbered, and addresses defused.

use itertools::Itertools;

use super::preparing::Prepared;
use super::{citations, links};
use crate::chat::drafts::Shape;
use crate::client_calls::defuse::{defuse, settled};
use crate::runs::authority::Authority;

pub(super) fn shape(authority: &Authority, prepared: &Prepared) -> Shape {
    let Prepared { transcript, written, .. } = prepared;
    let (given, written) = (transcript.passages().len(), written.iter().map(String::as_str));
    let allowed =
        authority.has_read().then(|| links::given(&written.collect_vec(), transcript, |_| true));
    Shape::Rewritten(Box::new(move |draft| {
        defuse(settled(&citations::settled(draft, given)), allowed.as_deref())
    }))
}
