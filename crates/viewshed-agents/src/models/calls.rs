//! A model's tool calls, put together from the pieces in which servers stream them.

use rand::distr::{Alphanumeric, SampleString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use viewshed_kernel::check_json_values;
use viewshed_store::agents::approvals::Arguments;
use viewshed_store::agents::trouble::Trouble;

use super::reading::MAX_VALUES;
use crate::relays::failure::Failure;

/// In one completion.
const MAX_CALLS: usize = 64;
const MAX_BYTES: usize = 4 << 20;
/// The one form of id that every server takes back.
const ID_LENGTH: usize = 9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, so perhaps garbled.
    pub arguments: String,
    /// What else came with it, such as a thought signature, which its server wants back.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    extras: Map<String, Value>,
}

impl ToolCall {
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into(), extras: Map::new() }
    }

    /// None if they are garbled.
    pub fn arguments(&self) -> Option<Arguments> {
        let json = self.arguments.trim();
        check_json_values(json.as_bytes(), MAX_VALUES).ok()?;
        serde_json::from_str(if json.is_empty() { "{}" } else { json }).ok()
    }

    /// As it goes back in an assistant message. Servers refuse garbled arguments there.
    pub fn to_json(&self) -> Value {
        let is_sound = !self.arguments.trim().is_empty() && self.arguments().is_some();
        let arguments = if is_sound { self.arguments.as_str() } else { "{}" };
        let name = if self.name.is_empty() { "unnamed" } else { self.name.as_str() };
        let mut call = Value::Object(self.extras.clone());
        call["id"] = json!(self.id);
        call["type"] = json!("function");
        call["function"] = json!({"name": name, "arguments": arguments});
        call
    }
}

#[derive(Deserialize)]
pub(super) struct CallPiece {
    index: Option<i64>,
    id: Option<String>,
    function: Option<FunctionPiece>,
    #[serde(flatten)]
    extras: Map<String, Value>,
}

#[derive(Default, Deserialize)]
struct FunctionPiece {
    name: Option<String>,
    /// A piece of JSON text, or the whole object.
    #[serde(default)]
    arguments: Value,
}

#[derive(Default)]
pub(super) struct Calls {
    /// Each with the `index` that it came under.
    begun: Vec<(Option<i64>, ToolCall)>,
    bytes: usize,
}

impl Calls {
    pub fn is_empty(&self) -> bool {
        self.begun.is_empty()
    }

    /// Of all the pieces so far.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes the pieces of one event.
    pub fn add(&mut self, pieces: Vec<CallPiece>) -> Result<(), Failure> {
        for (place, piece) in pieces.into_iter().enumerate() {
            let (index, piece) = (piece.index, ToolCall::from(piece));
            let extras = piece.extras.iter().map(|(name, it)| name.len() + it.to_string().len());
            let bytes = piece.id.len() + piece.name.len() + piece.arguments.len();
            let bytes = bytes + extras.sum::<usize>();
            self.bytes += bytes;
            match self.continued_by(index, &piece, place > 0) {
                Some(call) => call.extend(piece),
                None if bytes > 0 => self.begun.push((index, piece)),
                None => {}
            }
            if self.begun.len() > MAX_CALLS || self.bytes > MAX_BYTES {
                let megabytes = MAX_BYTES >> 20;
                let cause = format!(
                    "the model made over {MAX_CALLS} calls, or {megabytes} MB of them, at once"
                );
                return Err(Failure::lasting(cause).of(Trouble::NoAnswer));
            }
        }
        Ok(())
    }

    /// Neither `index` nor `id` can be relied on: servers leave either out, or give all calls the same.
    fn continued_by(
        &mut self,
        index: Option<i64>,
        piece: &ToolCall,
        follows_in_event: bool,
    ) -> Option<&mut ToolCall> {
        let latest = |by_id: bool| {
            self.begun.iter().rposition(|(at, call)| {
                (index.is_none() || at.is_none() || *at == index) && (!by_id || call.id == piece.id)
            })
        };
        let is_fragment = piece.name.is_empty() && !piece.arguments.is_empty();
        let place =
            latest(!piece.id.is_empty()).or_else(|| latest(false).filter(|_| is_fragment))?;
        let call = &mut self.begun[place].1;
        let both_named = !piece.name.is_empty() && !call.name.is_empty();
        let starts_anew = (follows_in_event && piece.id.is_empty())
            || (piece.name != call.name && !call.arguments.is_empty())
            || (call.arguments.trim_end().ends_with('}') && piece.arguments.starts_with('{'));
        (!(both_named && starts_anew)).then_some(call)
    }

    /// `was_cut` if the model did not get to finish.
    pub fn finish(self, was_cut: bool) -> Vec<ToolCall> {
        let mut calls: Vec<ToolCall> = Vec::new();
        for (_, mut call) in self.begun {
            if call.id.is_empty() || calls.iter().any(|earlier| earlier.id == call.id) {
                call.id = Alphanumeric.sample_string(&mut rand::rng(), ID_LENGTH);
            }
            calls.push(call);
        }
        // Arguments that never came are not the same as none.
        if let Some(last) = calls.last_mut().filter(|last| was_cut && last.arguments.is_empty()) {
            last.arguments.push('{');
        }
        calls
    }
}

impl ToolCall {
    fn extend(&mut self, piece: Self) {
        // Some servers repeat the name with each piece.
        if piece.name != self.name {
            self.name.push_str(&piece.name);
        }
        self.arguments.push_str(&piece.arguments);
        self.extras.extend(piece.extras);
    }
}

impl From<CallPiece> for ToolCall {
    fn from(CallPiece { id, function, mut extras, .. }: CallPiece) -> Self {
        let FunctionPiece { name, arguments } = function.unwrap_or_default();
        let arguments = match arguments {
            Value::Null => String::new(),
            Value::String(text) => text,
            whole => whole.to_string(),
        };
        let plain = |text: Option<String>| text.unwrap_or_default().replace('\0', "");
        extras.retain(|name, value| name != "type" && !value.is_null());
        Self { extras, ..Self::new(plain(id), plain(name), arguments) }
    }
}
