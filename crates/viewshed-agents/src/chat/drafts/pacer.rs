//! Shows the answers that models are writing on this node, all of one organisation's at a time. So
//! they share one barrier and one query, and their readers' requests arrive together and share more.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use itertools::Itertools;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;
use viewshed_core::Id;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result, Service};
use viewshed_store::agents::deliveries::{Delivery, Status};
use viewshed_store::agents::messages::Cited;
use viewshed_store::agents::standing;

use super::{Checked, board, pass_to_other_nodes};
use crate::Agents;
use crate::outlets::Book;
use crate::runs::authority::Authority;

const SHORTEST_BEAT: Duration = Duration::from_millis(120);
/// A crowd gets fewer drafts each, so that its answers are not late: a thousand a second in all.
const TIME_PER_DRAFT: Duration = Duration::from_millis(1);

/// How often the answers that have not grown are checked too, so that no request outlasts its
/// delivery by much, however long its model is silent.
const ROLL_CALL_EVERY: Duration = Duration::from_secs(2);

/// By organisation. Each has a task for as long as it has answers.
#[derive(Default)]
pub(crate) struct Pacers(Mutex<HashMap<Id, Pacer>>);

#[derive(Default)]
struct Pacer {
    /// By delivery.
    answers: HashMap<Id, Arc<Answer>>,
    wake: Arc<Notify>,
}

pub(crate) enum Shape {
    /// The draft is the text so far, whose numbers stand for these passages.
    AsWritten(Arc<[Cited]>),
    /// This turns the text so far into its draft.
    Rewritten(Box<dyn Fn(&str) -> String + Send + Sync>),
}

struct Answer {
    shape: Shape,
    progress: Mutex<Progress>,
    refused: CancellationToken,
}

#[derive(Default)]
struct Progress {
    text: String,
    is_unshown: bool,
    was_shown: bool,
    is_over: bool,
}

/// One answer, for as long as its model writes.
pub(crate) struct Writing {
    operator: Operator,
    delivery: Id,
    draft: Id,
    answer: Arc<Answer>,
    wake: Arc<Notify>,
}

fn pacers(operator: &Operator) -> &Mutex<HashMap<Id, Pacer>> {
    &operator.service().subject::<Agents>().pacers.0
}

/// Ends the delivery's request at once, if this node is making it.
pub(crate) fn interrupt(operator: &Operator, delivery: &Id) {
    interrupt_in(operator.service(), operator.org(), delivery);
}

pub(crate) fn interrupt_in(service: &Service, org: &Id, delivery: &Id) {
    let pacers = service.subject::<Agents>().pacers.0.lock();
    if let Some(answer) = pacers.get(org).and_then(|it| it.answers.get(delivery)) {
        answer.refused.cancel();
    }
}

impl Writing {
    pub fn begin(operator: &Operator, delivery: &Delivery, shape: Shape) -> Self {
        let (progress, refused) = Default::default();
        let answer = Arc::new(Answer { shape, progress, refused });
        let mut pacers = pacers(operator).lock();
        let pacer = pacers.entry(operator.org().clone()).or_insert_with(|| {
            let pacer = Pacer::default();
            operator.service().spawn_until_stopped(pace(operator.clone(), pacer.wake.clone()));
            pacer
        });
        pacer.answers.insert(delivery.id.clone(), answer.clone());
        let (draft, wake) = (delivery.draft.clone(), pacer.wake.clone());
        Self { operator: operator.clone(), delivery: delivery.id.clone(), draft, answer, wake }
    }

    /// Takes `withdrawn` bytes off the end of the text so far, and adds `more`.
    pub fn revise(&self, withdrawn: usize, more: &str) {
        if withdrawn == 0 && more.is_empty() {
            return;
        }
        let mut progress = self.answer.progress.lock();
        let kept = progress.text.len().saturating_sub(withdrawn);
        progress.text.truncate(kept);
        progress.text.push_str(more);
        if !std::mem::replace(&mut progress.is_unshown, true) {
            self.wake.notify_one();
        }
    }

    /// Cancelled once the delivery is found to have lost its authority.
    pub fn refused(&self) -> &CancellationToken {
        &self.answer.refused
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        self.answer.progress.lock().is_over = true;
        board(self.operator.service()).end_play(self.operator.org(), &self.draft);
        if let Some(pacer) = pacers(&self.operator).lock().get_mut(self.operator.org()) {
            pacer.answers.remove(&self.delivery);
        }
        self.wake.notify_one();
    }
}

/// By delivery, each answer that is to be checked, and its text if that has grown.
type Due = HashMap<Id, (Arc<Answer>, Option<Arc<str>>)>;

async fn pace(operator: Operator, wake: Arc<Notify>) {
    let mut roll_call = Instant::now() + ROLL_CALL_EVERY;
    loop {
        let is_roll_call = roll_call <= Instant::now();
        if is_roll_call {
            roll_call = Instant::now() + ROLL_CALL_EVERY;
        }
        let Some(due) = take_due(&operator, is_roll_call) else { return };
        if due.is_empty() {
            let _ = timeout_at(roll_call, wake.notified()).await;
            continue;
        }
        let grown = || due.values().filter(|(_, text)| text.is_some());
        let next_beat = Instant::now() + SHORTEST_BEAT.max(TIME_PER_DRAFT * grown().count() as u32);
        let shown = show(&operator, &due).await;
        let shown = shown.inspect_err(|error| tracing::debug!(%error, "drafts were not shown"));
        for (answer, _) in grown() {
            let mut progress = answer.progress.lock();
            progress.is_unshown |= shown.is_err();
            progress.was_shown |= shown.is_ok();
        }
        sleep_until(next_beat).await;
    }
}

/// None once there are no answers left, which ends the organisation's pacer.
fn take_due(operator: &Operator, is_roll_call: bool) -> Option<Due> {
    let mut pacers = pacers(operator).lock();
    let answers = &pacers.get(operator.org())?.answers;
    if answers.is_empty() {
        pacers.remove(operator.org());
        return None;
    }
    let take = |(delivery, answer): (&Id, &Arc<Answer>)| {
        let mut progress = answer.progress.lock();
        let text = std::mem::take(&mut progress.is_unshown).then(|| progress.text.as_str().into());
        (text.is_some() || is_roll_call).then(|| (delivery.clone(), (answer.clone(), text)))
    };
    Some(answers.iter().filter_map(take).collect())
}

async fn show(operator: &Operator, due: &Due) -> Result<()> {
    operator.refresh().await?;
    let (service, org, version) = (operator.service(), operator.org(), operator.access_version());
    let found = standing::of_each(operator.db(), org, &due.keys().collect_vec()).await?;
    let outlets = Book::of(operator, operator.db()).await?;
    let mut standing: HashMap<Id, Authority> = (found.into_iter())
        .filter_map(|standing| Authority::of(operator, standing, outlets.clone()).ok())
        .filter(|authority| {
            authority.delivery().is_live() && authority.delivery().status != Status::Answered
        })
        .map(|authority| (authority.delivery().id.clone(), authority))
        .collect();
    let mut shown = Vec::new();
    for (delivery, (answer, text)) in due {
        let Some(authority) = standing.remove(delivery) else {
            answer.refused.cancel();
            continue;
        };
        let Some(text) = text else { continue };
        let (text, citable) = match &answer.shape {
            Shape::AsWritten(citable) => (text.clone(), citable.clone()),
            Shape::Rewritten(rewrite) => (rewrite(text).into(), Arc::default()),
        };
        // Held meanwhile, so that no draft is announced here after its reply.
        let progress = answer.progress.lock();
        if !progress.is_over {
            let (is_first, standing) = (!progress.was_shown, authority.standing.into());
            let draft = Checked { text, citable, is_first, standing, version };
            board(service).put(org, &draft, true);
            draft.announcement(org).offer(service);
            shown.push(draft);
        }
    }
    pass_to_other_nodes(operator, &shown).await
}
