//! A reply as one piece of Markdown, which is all that a client can show.

use itertools::Itertools;
use viewshed_core::Id;
use viewshed_kernel::Service;
use viewshed_store::agents::messages::{Cited, Ending, Message};
use viewshed_store::agents::steps::StepKind;

use super::defuse::defuse;

pub(super) fn of_reply(reply: &Message) -> String {
    defuse(&reply.text, reply.links.as_ref().map(|links| &links.0[..]))
}

/// The paragraphs that follow it. `listed` is its conversation, if that goes on in the portal.
pub(super) fn notes(
    service: &Service,
    reply: Option<&Message>,
    listed: Option<&Id>,
) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(Message { citations, steps, ending, .. }) = reply {
        if !citations.is_empty() {
            let lines = (1..).zip(citations).map(|(number, cited)| source(service, number, cited));
            notes.push(format!("Sources:\n\n{}", lines.format("\n")));
        }
        let left_out = steps.iter().filter_map(|step| match step.kind {
            StepKind::HistoryLeftOut => Some("Some earlier messages were left out."),
            StepKind::Shortened => Some("Some text was shortened to fit the model."),
            _ => None,
        });
        let ending = ending.and_then(|ending| match ending.0 {
            Ending::Steps => Some("The agent ran out of steps."),
            Ending::Budget => Some("The budget ran out before the answer was finished."),
            _ => None,
        });
        notes.extend(left_out.chain(ending).map(|note| format!("({note})")));
    }
    notes.extend(listed.map(|conversation| {
        let link = service.link(&format!("/chat/{conversation}"));
        format!("This needs your approval. Decide, and read the rest, at {link}")
    }));
    notes
}

fn source(
    service: &Service,
    number: usize,
    Cited { passage, document, location }: &Cited,
) -> String {
    let name = document.as_ref().map_or("A statement", |(_, name)| name);
    let place = [name].into_iter().chain(location.as_deref()).join(", ");
    // Anyone who can add a document chooses its name and its headings.
    let label = defuse(&place.split_whitespace().join(" "), Some(&[])).replace('\\', "\\\\");
    let label = label.replace('[', "\\[").replace(']', "\\]").replace('`', "\\`");
    format!("{number}. [{label}]({})", service.link(&format!("/passages/{passage}")))
}
