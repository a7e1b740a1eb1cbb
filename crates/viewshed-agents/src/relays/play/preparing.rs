//! Before a step's request. What it needs is fetched with no lock; one transaction then checks
//! that nothing has been lost meanwhile, and records what the model is about to be told.

use itertools::Itertools;
use viewshed_catalogue::resources::skill::Outline;
use viewshed_core::{Id, ResourceType};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::Db;
use viewshed_store::agents::approvals;
use viewshed_store::agents::apps::App;
use viewshed_store::agents::deliveries::Delivery;
use viewshed_store::agents::models::{self, Playing};
use viewshed_store::agents::sources::Source;
use viewshed_store::agents::steps::{Step, StepKind, StepState};

use super::errands::{self, Fetched, Fetcher};
use super::functions::Functions;
use super::images::Images;
use super::prompt::{Material, Prompt};
use super::transcript::{Errand, Progress, Transcript};
use super::{attachments, fit, opening};
use crate::Scope;
use crate::apps::content::with_tools;
use crate::runs::authority::Authority;
use crate::runs::calls::knowledge::{self, Drawn};
use crate::runs::calls::{attached, skills};
use crate::runs::history::History;
use crate::setup::manifest::DEFAULT_STEPS;

/// The rows that a step starts from.
pub(super) struct Basis {
    /// None if its model has gone.
    pub playing: Option<Playing>,
    pub history: History,
}

impl Basis {
    pub async fn read(db: &Db, org: &Id, delivery: &Delivery) -> Result<Self> {
        let playing = models::of_agent(db, org, &delivery.agent).await?;
        Ok(Self { playing, history: History::read(db, org, delivery).await? })
    }
}

pub(super) struct Gathered {
    transcript: Transcript,
    opening: opening::Fetched,
    /// One for each of the transcript's errands.
    results: Vec<Fetched>,
    skills: Vec<Outline>,
    apps: Vec<App>,
    images: Images,
}

/// All that one request to the model, and the handling of its answer, go on.
pub(super) struct Prepared {
    pub transcript: Transcript,
    pub prompt: Prompt,
    pub functions: Functions,
    pub images: Images,
    pub is_last_step: bool,
    /// The instructions and the people's own messages.
    pub written: Vec<String>,
}

/// None while one of the run's actions is still open.
pub(super) async fn gather(
    operator: &Operator,
    authority: &Authority,
    basis: &Basis,
) -> Result<Option<Gathered>> {
    let (db, org) = (operator.db(), operator.org());
    let (playing, history) = (basis.playing.as_ref().ok_or(Error::NotFound)?, &basis.history);
    let files = attached::all(operator, db, authority).await?;
    let images = Images::of(&files, &playing.model);
    let room = images.room_beside(fit::room(playing.model.context_tokens));
    let (transcript, opening) = match &history.own.transcript {
        Some(stored) => (Transcript::parse(stored)?, opening::Fetched::default()),
        None => {
            let question = history.own.question.as_deref().unwrap_or_default();
            // An eighth each for what a search finds, and for tools and Viewshed's own words.
            let others = playing.instructions.len() + question.len() + room / 4;
            let left = room.saturating_sub(others + history.bytes().min(room / 4)).max(room / 4);
            let texts = attachments::texts(operator, &files, question, left).await?;
            let can_search = playing.model.tools && most_steps(authority) > 1;
            let fetched = opening::fetch(operator, authority, history, texts, room, can_search);
            (Transcript::default(), fetched.await?)
        }
    };
    let mut approvals = Vec::new();
    if transcript.errands().any(|errand| matches!(errand, Errand::Approval(_))) {
        approvals = approvals::of_delivery(db, org, &authority.delivery().id).await?;
    }
    if approvals.iter().any(|row| row.state.is_open()) {
        return Ok(None);
    }

    let (skills, mut apps) = (skills::outlines(operator, authority).await?, Vec::new());
    let bound = authority.bound(ResourceType::ConnectedApp).sorted().collect_vec();
    for app in bound.into_iter().filter(|_| authority.has(Scope::ActionsRequest)) {
        apps.extend(with_tools(operator.service(), org, app).await?);
    }
    let fetcher = Fetcher { operator, authority, skills: &skills, approvals: &approvals, room };
    let mut results = Vec::new();
    for errand in transcript.errands().collect_vec() {
        results.push(fetcher.fetch(errand).await?);
    }
    Ok(Some(Gathered { transcript, opening, results, skills, apps, images }))
}

fn most_steps(authority: &Authority) -> i64 {
    authority.standing.terms.manner.max_steps.unwrap_or(DEFAULT_STEPS.into())
}

impl Gathered {
    /// Whether this is the first try at its step.
    pub fn has_new_results(&self) -> bool {
        !self.results.is_empty()
    }

    /// Whether all that the earlier steps read may still be sent. What the model wrote in them
    /// could repeat any of it, so otherwise the run cannot go on.
    pub fn may_go_on(&self, writer: &SharedWriter, authority: &Authority, basis: &Basis) -> bool {
        let sources = &authority.delivery().sources;
        self.transcript.rounds.is_empty()
            || basis.history.admits(&writer.index(), authority, sources)
                && self.transcript.relied_on.iter().all(|id| authority.usable().contains(id))
    }

    /// Nothing of the result may leave before `writer` commits. The caller saves the delivery.
    pub async fn hand_over(
        mut self,
        writer: &SharedWriter,
        authority: &mut Authority,
        (playing, history): (&Playing, &History),
    ) -> Result<Prepared> {
        let (model, mut drawn) = (&playing.model, Drawn::new());
        let room = self.images.room_beside(fit::room(model.context_tokens));
        let mut is_shortened = self.take_in(writer, authority, &mut drawn, room)?;
        let Self { mut transcript, mut skills, apps, images, .. } = self;
        drawn.extend((images.count() > 0).then_some((Source::Attachment, None)));

        let is_last_step = transcript.rounds.len() as i64 + 1 >= most_steps(authority);
        let mut functions = Functions::of(authority, !skills.is_empty(), &apps);
        let untaken = if model.tools { 0 } else { functions.app_tools().count() + skills.len() };
        if is_last_step || !model.tools {
            (functions, skills) = (Functions::default(), Vec::new());
        }

        let person = authority.delivery().person.clone();
        let timezone = writer.index().person(&person).map(|it| it.timezone_or_default().to_owned());
        let (earlier, is_partial) = history.sendable(&writer.index(), authority);
        let material = Material {
            instructions: &playing.instructions,
            timezone: &timezone.ok_or(Error::NotFound)?,
            skills: &skills,
            history: &earlier,
            question: history.own.question.as_deref().unwrap_or_default(),
            attached: history.own.attached(),
            unseen: &images.left_out,
            transcript: &transcript,
            takes_tools: model.tools,
            is_last_step: is_last_step && !transcript.rounds.is_empty(),
            room,
        };
        let prompt = material.compose(&mut functions)?;
        let questions = earlier.iter().filter_map(|exchange| exchange.question);
        let written =
            questions.chain([material.instructions, material.question]).map_into().collect();
        is_shortened |= prompt.is_shortened;
        let has_unseen = !images.left_out.is_empty();

        let sent = earlier.iter().take(prompt.exchanges).filter_map(|exchange| exchange.sources);
        drawn.extend(sent.flatten().map(|source| (source.clone(), None)));
        let offered = functions.app_tools().chain(skills.iter().map(|skill| &skill.id)).dedup();
        drawn.extend(offered.map(|id| (Source::Offered(id.clone(), person.clone()), None)));
        authority.add_sources(writer, drawn).await?;
        let sources = &authority.delivery().sources;
        let is_read = |id: &&Id| sources.contains(&Source::Resource((*id).clone()));
        transcript.relied_on.extend(authority.usable().filter(is_read).cloned());

        let history_left_out = is_partial || has_unseen || prompt.exchanges < earlier.len();
        let tools_left_out = untaken + prompt.functions_left_out;
        let unlisted = apps.iter().filter(|app| app.tools.is_empty() && app.tools_error.is_some());
        let notes = [
            history_left_out.then(|| Step::done(StepKind::HistoryLeftOut)),
            is_shortened.then(|| Step::done(StepKind::Shortened)),
            (tools_left_out > 0).then(|| Step {
                detail: Some(tools_left_out.to_string()),
                ..Step::done(StepKind::ToolsLeftOut)
            }),
        ];
        let failures = unlisted.map(|app| Step {
            state: StepState::Failed,
            ..Step::done(StepKind::ToolsLeftOut).of(&app.id, None)
        });
        notes.into_iter().flatten().chain(failures).for_each(|step| authority.add_step(step));
        Ok(Prepared { transcript, prompt, functions, images, is_last_step, written })
    }

    /// Moves what was fetched into the transcript, and says whether any of it had to be cut.
    fn take_in(
        &mut self,
        writer: &SharedWriter,
        authority: &mut Authority,
        drawn: &mut Drawn,
        room: usize,
    ) -> Result<bool> {
        let Transcript { opening, rounds, .. } = &mut self.transcript;
        opening.found_nothing |= self.opening.found_nothing;
        opening.notes.append(&mut self.opening.notes);
        for ungiven in self.opening.ungiven.drain(..) {
            let (given, sources) = knowledge::give(writer, authority, ungiven)?;
            let all = opening.passages.drain(..).chain(given);
            opening.passages = all.unique_by(|given| given.cited.passage.clone()).collect();
            drawn.extend(sources);
        }
        let calls = rounds.iter_mut().flat_map(|round| &mut round.calls);
        let open = calls.filter(|call| matches!(call.progress, Progress::Open(_)));
        let mut is_cut = self.opening.is_partial;
        for (call, fetched) in open.zip(self.results.drain(..)) {
            let mut told = errands::tell(writer, authority, fetched, drawn)?;
            is_cut |= fit::cut(&mut told.content, room);
            call.progress = Progress::Told(told);
        }
        Ok(is_cut)
    }
}
