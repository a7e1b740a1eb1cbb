//! What the outlets of an agent's bases mean for it, for its editor.

use viewshed_core::{Flow, Id, Outlet, ResourceType, flow};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Named, Result};

use super::{Book, Target};
use crate::setup::manifest::{Manifest, Relay};
use crate::setup::profile::visible_bindings;

/// It names only what the editor can see.
#[derive(Default)]
pub struct Advice {
    /// Bases that add nothing, since their text may not go to the agent's model or server.
    pub closed: Vec<Named>,
    /// Each app, with the bases after reading which a call to it asks the person.
    pub asking: Vec<(Named, Vec<Named>)>,
    /// Each app, with the bases after reading which a call to it is refused.
    pub refusing: Vec<(Named, Vec<Named>)>,
}

/// `manifest` is the agent's, as this caller was given it.
pub async fn advise(caller: &Caller, agent: &Id, manifest: &Manifest) -> Result<Advice> {
    let server = match &manifest.relay {
        Some(Relay::Model { model, .. }) => Target::Model(model.clone()),
        Some(Relay::Webhook { .. }) => Target::Resource(agent.clone()),
        None => return Ok(Advice::default()),
    };
    let book = Book::for_caller(caller).await?;
    let index = caller.index();
    let named = |ids, kind| visible_bindings(&index, caller.person(), ids, kind);
    let answer =
        |base: &Named, to: &Target, outlet| flow([book.origin(&index, &base.id, to)], outlet);
    let (closed, open): (Vec<_>, Vec<_>) =
        (named(&manifest.knowledge_bases.named, ResourceType::KnowledgeBase).into_iter())
            .partition(|base| answer(base, &server, Outlet::Server) == Flow::Refused);
    let apps = named(&manifest.connected_apps, ResourceType::ConnectedApp);
    let apps_where = |wanted| {
        let with_bases = apps.iter().map(|app| {
            let to = Target::Resource(app.id.clone());
            let bases = open.iter().filter(|base| answer(base, &to, Outlet::App) == wanted);
            (app.clone(), bases.cloned().collect::<Vec<_>>())
        });
        with_bases.filter(|(_, bases)| !bases.is_empty()).collect()
    };
    Ok(Advice { closed, asking: apps_where(Flow::Asks), refusing: apps_where(Flow::Refused) })
}
