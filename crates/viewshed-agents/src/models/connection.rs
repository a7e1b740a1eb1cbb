//! Making a request as one registered model wants it.

use std::collections::BTreeMap;
use std::time::Duration;

use http::header::{AUTHORIZATION, HeaderMap};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use url::Url;
use viewshed_core::Id;
use viewshed_egress::{Egress, Error as EgressError, Response, secret_header};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service};
use viewshed_store::agents::models::{self, Habits, Model};
use viewshed_store::agents::trouble::Trouble;
use viewshed_store::sealed::Place;

use super::complaint::Complaint;
use super::completion::Request;
use super::echoes::Private;
use super::meter::Meter;
use super::reading::{self, Answer, BEFORE_WORDS, Broken, unless_silent};
use crate::chat::drafts::Writing;
use crate::relays::failure::Failure;
use crate::runs::clearance::Clearance;

const WHOLE_ANSWER: Duration = Duration::from_mins(15);
const MAX_STREAM_BYTES: usize = 64 << 20;

pub(super) struct Connection {
    egress: Egress,
    model: Model,
    url: Url,
    headers: HeaderMap,
    secrets: Vec<String>,
    /// As they are stored, and as they have been seen since.
    habits: Mutex<(Habits, Habits)>,
}

/// What a run's request has, and a test's has not.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub clearance: &'a Clearance,
    pub so_far: &'a Writing,
    pub meter: &'a Meter,
}

impl Connection {
    pub async fn to(service: &Service, org: &Id, model: &Model) -> Result<Self, Failure> {
        let vault = service.vault().await?;
        let key =
            vault.open_text(&Place::model_key(org, &model.id), model.sealed_key.as_deref())?;
        let place = Place::model_headers(org, &model.id);
        let added: BTreeMap<String, String> =
            match vault.open_text(&place, model.sealed_headers.as_deref())? {
                Some(json) => serde_json::from_str(&json).or(Err(EgressError::InvalidRequest))?,
                None => BTreeMap::new(),
            };
        let bearer =
            key.iter().map(|key| secret_header(AUTHORIZATION.as_str(), &format!("Bearer {key}")));
        let mut headers = HeaderMap::new();
        for pair in bearer.chain(added.iter().map(|(name, value)| secret_header(name, value))) {
            let (name, value) = pair.ok_or(EgressError::InvalidRequest)?;
            headers.insert(name, value);
        }
        let egress = service.config().egress.clone();
        let url = endpoint(egress.check(&model.url)?);
        let in_query = url.query_pairs().filter(|(name, _)| name != "api-version");
        let in_query = in_query.map(|(_, value)| value.into_owned());
        let secrets = key.into_iter().chain(added.into_values()).chain(in_query).collect();
        let habits = Mutex::new((model.habits, model.habits));
        Ok(Self { egress, model: model.clone(), url, headers, secrets, habits })
    }

    pub async fn ask(
        &self,
        request: Request<'_>,
        step: Option<Step<'_>>,
    ) -> Result<Answer, Failure> {
        let mut body = self.body(request);
        let mut answer = self.exchange(&body, step).await;
        while let Err(Broken::Complained(complaint)) = &answer
            && self.leave_out_refused(&mut body, complaint)
        {
            answer = self.exchange(&body, step).await;
        }
        let answer = answer.map_err(|broken| match broken {
            Broken::Failed(failure) => failure,
            Broken::Complained(complaint) => {
                // A test sends only our own words, and the one who reads its error set the address.
                let sent = step.map(|_| (&body, &self.url));
                complaint.failure(&Private::new(&self.secrets, sent))
            }
        })?;
        if let Some(opens) = answer.opened_in_reasoning {
            self.habits.lock().1.opens_in_reasoning = opens;
        }
        Ok(answer)
    }

    /// Takes out those of our own additions that the server refuses. Returns whether there were any.
    fn leave_out_refused(&self, body: &mut Map<String, Value>, complaint: &Complaint) -> bool {
        let user = complaint.refuses_user() && body.remove("user").is_some();
        let options = complaint.refuses_stream_options() && body.remove("stream_options").is_some();
        let seen = &mut self.habits.lock().1;
        seen.refuses_user |= user;
        seen.refuses_stream_options |= options;
        user || options
    }

    /// Stores what has been learnt of the server, so that no later request has to find it out.
    pub async fn keep_habits(&self, through: &(impl Writes + Sync)) {
        let (stored, seen) = *self.habits.lock();
        if stored == seen {
            return;
        }
        let storing = async {
            let writer = through.write_shared(&[]).await?;
            models::set_habits(writer.db(), writer.org(), &self.model, seen).await?;
            writer.commit().await
        };
        match storing.await {
            Ok(()) => self.habits.lock().0 = seen,
            Err(error) => tracing::warn!(%error, "a model's habits were not stored"),
        }
    }

    fn body(&self, Request { messages, tools, user }: Request<'_>) -> Map<String, Value> {
        let mut body = Map::new();
        body.extend([("model".into(), json!(self.model.model)), ("stream".into(), json!(true))]);
        body.insert("user".into(), json!(user));
        body.insert("stream_options".into(), json!({"include_usage": true}));
        body.extend(self.model.body.0.clone());
        body.retain(|_, value| !value.is_null());
        if self.habits.lock().1.refuses_user {
            body.remove("user");
        }
        if self.habits.lock().1.refuses_stream_options || body.get("stream") != Some(&json!(true)) {
            body.remove("stream_options");
        }
        body.insert("messages".into(), messages.into());
        if tools.is_empty() {
            // Servers refuse these where there are no tools.
            body.remove("tool_choice");
            body.remove("parallel_tool_calls");
        } else {
            body.insert("tools".into(), tools.into());
        }
        body
    }

    async fn exchange(
        &self,
        body: &Map<String, Value>,
        step: Option<Step<'_>>,
    ) -> Result<Answer, Broken> {
        let unbilled = Meter::new([], 0);
        let meter = step.map_or(&unbilled, |step| step.meter);
        meter.set_running(true);
        let sent = self.send(body, step).await;
        meter.set_running(match &sent {
            Ok(response) => response.status().is_success(),
            Err(failure) => failure.trouble == Trouble::Stalled,
        });
        let response = sent?;
        if !response.status().is_success() {
            return Err(Broken::Complained(Complaint::of_response(response).await));
        }
        let opens_in_reasoning = self.habits.lock().1.opens_in_reasoning;
        reading::read(response, opens_in_reasoning, step.map(|step| step.so_far), meter).await
    }

    async fn send(
        &self,
        body: &Map<String, Value>,
        step: Option<Step<'_>>,
    ) -> Result<Response, Failure> {
        let json = serde_json::to_vec(body).map_err(Failure::lasting)?;
        let post = self.egress.post(self.url.as_str())?.headers(self.headers.clone());
        let post = match step {
            Some(step) => step.clearance.guard(post, json),
            None => post.json(json),
        };
        let sending = post.timeout(WHOLE_ANSWER).limit(MAX_STREAM_BYTES).send();
        let sent = unless_silent(BEFORE_WORDS, sending).await;
        // Any time-out of the client's own that comes this early is the connection's.
        sent.ok_or_else(reading::stalled)?.map_err(|it| Failure::from(it).of(Trouble::Unreachable))
    }
}

/// People give the base URL, the whole endpoint, or just the host.
fn endpoint(mut url: Url) -> Url {
    let path = url.path().trim_end_matches('/');
    let base = path.strip_suffix("/chat/completions").unwrap_or(if path.is_empty() {
        "/v1"
    } else {
        path
    });
    let path = format!("{base}/chat/completions");
    url.set_path(&path);
    url
}

#[cfg(test)]
mod tests {
    use super::endpoint;

    #[test]
    fn the_endpoint_is_found_however_the_address_was_typed() {
        for (typed, path) in [
            ("", "/v1/chat/completions"),
            ("/v1/", "/v1/chat/completions"),
            ("/v1/chat/completions", "/v1/chat/completions"),
            ("/chat/completions", "/chat/completions"),
            ("/openai/x?api-version=1", "/openai/x/chat/completions?api-version=1"),
        ] {
            let url = format!("https://models.example{typed}").parse().unwrap();
            assert_eq!(endpoint(url).as_str(), format!("https://models.example{path}"));
        }
    }
}
