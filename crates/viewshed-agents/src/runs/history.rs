//! The earlier exchanges that an agent may be sent with a delivery.

use foldhash::HashSet;
use itertools::Itertools;
use viewshed_core::{Id, Index, Timestamp};
use viewshed_kernel::{Error, Result};
use viewshed_store::Db;
use viewshed_store::agents::attachments::Attached;
use viewshed_store::agents::client_calls::Told;
use viewshed_store::agents::deliveries::{Delivery, Status};
use viewshed_store::agents::runs::{self, Exchange};
use viewshed_store::agents::sources::{Source, Sources};
use viewshed_store::knowledge::lookups;

use super::authority::Authority;

pub(crate) const EXCHANGES: usize = 40;

pub(crate) struct History {
    pub own: Exchange,
    /// Newest first, and one more than are ever sent if there are that many.
    earlier: Vec<Exchange>,
    /// Of the statements that any of them drew on.
    remembered: HashSet<Id>,
}

/// What may be sent of one exchange.
pub(crate) struct Earlier<'a> {
    pub question: Option<&'a str>,
    pub attached: &'a [Attached],
    pub reply: Option<&'a str>,
    pub transcript: Option<&'a str>,
    /// Of the reply and the transcript.
    pub sources: Option<&'a Sources>,
}

impl History {
    pub async fn read(db: &Db, org: &Id, delivery: &Delivery) -> Result<Self> {
        let mut earlier = runs::up_to(db, org, delivery, EXCHANGES + 2).await?;
        let sources = earlier.iter().flat_map(|exchange| &exchange.sources);
        let statements = sources.filter_map(Source::statement).unique().collect_vec();
        let mut remembered = HashSet::default();
        if !statements.is_empty() {
            remembered.extend(lookups::remembered(db, org, &statements, Timestamp::now()).await?);
        }
        let mut own = (!earlier.is_empty()).then(|| earlier.remove(0)).ok_or(Error::NotFound)?;
        let epoch = earlier.last().unwrap_or(&own).epoch;
        let told = own.told.take().into_iter().flat_map(|told| told.0);
        earlier.extend(told.map(|Told { question, reply }| Exchange {
            person: own.person.clone(),
            epoch,
            status: Status::Answered,
            question,
            attachments: None,
            reply,
            transcript: None,
            sources: Sources::new(),
            told: None,
        }));
        earlier.truncate(EXCHANGES + 1);
        Ok(Self { own, earlier, remembered })
    }

    /// Whether what was made from `sources` may be sent again.
    pub fn admits(&self, index: &Index, authority: &Authority, sources: &Sources) -> bool {
        authority.may_send_all(index, sources)
            && sources.iter().filter_map(Source::statement).all(|id| self.remembered.contains(id))
    }

    pub fn draws_on(&self, resource: &Id) -> bool {
        let source = Source::Resource(resource.clone());
        self.earlier.iter().any(|exchange| exchange.sources.contains(&source))
    }

    /// The questions that were asked before this one at the same address, newest first.
    pub fn questions(&self) -> impl Iterator<Item = &str> {
        let asked = self.earlier.iter().filter(|exchange| exchange.epoch == self.own.epoch);
        asked.filter_map(|exchange| exchange.question.as_deref())
    }

    /// About how much of a prompt the earlier exchanges would take.
    pub fn bytes(&self) -> usize {
        let texts = self.earlier.iter().flat_map(|it| [&it.question, &it.reply, &it.transcript]);
        texts.flatten().map(String::len).sum()
    }

    /// Newest first, and whether anything that was said has been left out.
    pub fn sendable(&self, index: &Index, authority: &Authority) -> (Vec<Earlier<'_>>, bool) {
        let (mut sendable, mut is_partial) = (Vec::new(), self.earlier.len() > EXCHANGES);
        let mut next_question = self.own.question.as_deref();
        for exchange in self.earlier.iter().take(EXCHANGES) {
            let question = exchange.question.as_deref();
            let attached = exchange.attached();
            let reply = exchange.reply.as_deref().filter(|reply| !reply.is_empty());
            // Only the person who asked is shown a call's arguments and result.
            let transcript = exchange.transcript.as_deref();
            let transcript = transcript.filter(|_| exchange.person == self.own.person);
            let has_output = reply.or(transcript).is_some();
            // The one was not to reach the agent, and the other would reach it twice.
            let is_void = exchange.status == Status::Cancelled
                || exchange.status == Status::Failed && question == next_question;
            if is_void && !has_output {
                continue;
            }
            next_question = question.or(next_question);
            if exchange.epoch != self.own.epoch {
                is_partial = true;
            } else if has_output && self.admits(index, authority, &exchange.sources) {
                let sources = Some(&exchange.sources);
                sendable.push(Earlier { question, attached, reply, transcript, sources });
            } else {
                is_partial |= has_output;
                let (reply, transcript, sources) = (None, None, None);
                sendable.push(Earlier { question, attached, reply, transcript, sources });
            }
        }
        (sendable, is_partial)
    }
}
