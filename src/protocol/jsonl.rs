//! JSON lines: the messages, and the harness's side. Each message but `quit` gets one object back.

use std::time::{Duration, Instant};

use joust_core::text::quoted;
use joust_core::{Briefing, Clock, Decision, Limit, Opening, Options, Seed, Termination};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Number, Value};

use super::link::Link;
use super::search_info::{BadValues, from_lenient_json};
use super::{Client, Greeting};
use crate::job::PlayedSeat;
use crate::player::{Fault, MoveRequest, Player, Situation};

const VERSION: u32 = 1;
/// So that a bot which asks for no wait at all does not keep a core busy.
const SHORTEST_RETRY: Duration = Duration::from_millis(1);
pub(super) const QUIT: &str = "{\"type\":\"quit\"}\n";

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Message {
    Hello {
        protocol: u32,
        game: String,
        settings: Options,
        #[serde(default)]
        has_options: bool,
    },
    Options {
        options: Options,
    },
    NewGame {
        seat: usize,
        #[serde(default)]
        players: usize,
        seed: Seed,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        start: Option<String>,
    },
    Move {
        seat: usize,
        view: Value,
        limit: WireLimit,
    },
    GameOver {
        score: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        points: Option<f64>,
        termination: Termination,
    },
    Quit,
}

/// [`Message::Move`] as it is sent, with the keys that only a bot without rules needs.
#[derive(Serialize)]
#[serde(tag = "type", rename = "move")]
struct MoveMessage<'a> {
    seat: usize,
    view: &'a RawValue,
    legal_moves: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<Vec<&'a str>>,
    limit: WireLimit,
    #[serde(skip_serializing_if = "Option::is_none")]
    rejected: Option<&'a str>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WireLimit {
    depth: Option<u32>,
    nodes: Option<u64>,
    move_time_ms: Option<u32>,
    clock_ms: Option<u32>,
    increment_ms: Option<u32>,
    moves_to_go: Option<u32>,
}

impl From<Limit> for WireLimit {
    fn from(Limit { depth, nodes, move_time, clock }: Limit) -> Self {
        let ms = |time: Duration| time.as_millis().try_into().unwrap_or(u32::MAX);
        Self {
            depth,
            nodes,
            move_time_ms: move_time.map(ms),
            clock_ms: clock.map(|clock| ms(clock.remaining)),
            increment_ms: clock.map(|clock| ms(clock.increment)),
            moves_to_go: clock.and_then(|clock| clock.moves_to_go),
        }
    }
}

impl From<WireLimit> for Limit {
    fn from(wire: WireLimit) -> Self {
        let time = |ms: u32| Duration::from_millis(ms.into());
        let increment = time(wire.increment_ms.unwrap_or(0));
        let moves_to_go = wire.moves_to_go.filter(|&moves| moves > 0);
        let clock = wire.clock_ms.map(|ms| Clock { remaining: time(ms), increment, moves_to_go });
        Self { depth: wire.depth, nodes: wire.nodes, move_time: wire.move_time_ms.map(time), clock }
    }
}

/// Any answer. Keys that are not known are ignored.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Reply {
    error: Option<String>,
    name: Option<String>,
    #[serde(rename = "move")]
    mv: Value,
    resign: Option<bool>,
    retry: Value,
    score: Value,
    mate: Value,
    depth: Value,
    nodes: Value,
}

pub(super) struct Jsonl {
    link: Link,
    game: &'static str,
    settings: Options,
    has_options: bool,
    bad_values: BadValues,
    retries: u32,
    /// The time that has gone on moves which it put off, and on the waits after them.
    time_put_off: Duration,
}

impl Jsonl {
    pub(super) fn new(
        link: Link,
        game: &'static str,
        settings: &Options,
        has_options: bool,
    ) -> Self {
        Self {
            link,
            game,
            settings: settings.clone(),
            has_options,
            bad_values: BadValues::default(),
            retries: 0,
            time_put_off: Duration::ZERO,
        }
    }

    /// Asks for a move until the answer is not `retry`. A service that stays away is no fault of the
    /// bot's, so after the `timeout` the run stops, and can go on later.
    fn ask(&mut self, message: &MoveMessage, timeout: Option<Duration>) -> Result<Reply, Fault> {
        let (asked, put_off_before) = (Instant::now(), self.time_put_off);
        loop {
            let reply = self.exchange(message)?;
            if reply.retry.is_null() || !reply.mv.is_null() || reply.resign == Some(true) {
                return Ok(reply);
            }
            let Some(timeout) = timeout else {
                return Err(self
                    .link
                    .refusal("answered with `retry`, which a contest does not allow"));
            };
            let Some(seconds) = reply.retry.as_f64().filter(|&seconds| seconds >= 0.0) else {
                let shown = quoted(&reply.retry.to_string());
                let reason =
                    format!("sent {shown} as its `retry`, which must be a number of seconds");
                return Err(self.link.refusal(reason));
            };
            if seconds > timeout.as_secs_f64() - asked.elapsed().as_secs_f64() {
                return Err(Fault::Machine(format!(
                    "would put off one move for longer than `referee.retry_timeout` ({timeout:?}); \
                     run this again when its service answers"
                )));
            }
            self.retries = self.retries.saturating_add(1);
            self.link.start_again_after(Duration::from_secs_f64(seconds).max(SHORTEST_RETRY))?;
            self.time_put_off = put_off_before + asked.elapsed();
        }
    }

    fn exchange(&mut self, message: &impl Serialize) -> Result<Reply, Fault> {
        let text =
            serde_json::to_string(message).map_err(|error| Fault::Machine(error.to_string()))?;
        self.link.send(&(text + "\n"))?;
        // A print with no line break of its own ends up in front of the answer.
        let mut spoilt = None;
        let reply = loop {
            let line = self.link.line().map_err(|fault| with_hint(fault, spoilt.as_deref()))?;
            if line.starts_with('{') {
                break from_lenient_json::<Reply>(line)
                    .map_err(|error| format!("sent {}: {error}", quoted(line)));
            }
            if line.contains('{') {
                spoilt = Some(quoted(line));
            }
        };
        match reply {
            Ok(Reply { error: Some(error), .. }) => {
                Err(self.link.refusal(format!("answered with the error {}", quoted(&error))))
            }
            Ok(reply) => Ok(reply),
            Err(reason) => Err(self.link.refusal(reason)),
        }
    }
}

/// Adds to a forfeit the line that may have been meant as the answer.
fn with_hint(mut fault: Fault, line: Option<&str>) -> Fault {
    if let (Fault::Forfeit(forfeit), Some(line)) = (&mut fault, line) {
        forfeit.message += &format!("; it printed {line}, but an answer must begin its line");
    }
    fault
}

/// An opening on one line, unless it is the standard start.
fn line_of(Opening { start, moves }: &Opening) -> Option<String> {
    match (start, moves.join(" ")) {
        (start, moves) if moves.is_empty() => start.clone(),
        (Some(start), moves) => Some(format!("{start} moves {moves}")),
        (None, moves) => Some(moves),
    }
}

/// The move that a number stands for. JSON libraries differ in whether they write 2 or 2.0.
fn move_numbered(number: &Number, legal_moves: &[String]) -> String {
    let text = number.to_string();
    let mut equal = legal_moves.iter().filter(|mv| mv.parse().ok() == number.as_f64());
    match (equal.next(), equal.next()) {
        (Some(only), None) => only.clone(),
        _ => text,
    }
}

impl Client for Jsonl {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn greet(&mut self) -> Result<Greeting, Fault> {
        let hello = Message::Hello {
            protocol: VERSION,
            game: self.game.to_owned(),
            settings: self.settings.clone(),
            has_options: self.has_options,
        };
        let name = self.exchange(&hello)?.name.unwrap_or_default();
        Ok(Greeting { name, ..Greeting::default() })
    }

    fn set_options(&mut self, options: &Options) -> Result<(), Fault> {
        self.exchange(&Message::Options { options: options.clone() }).map(drop)
    }

    fn takes_all_options(&self) -> bool {
        true
    }

    fn quit_command(&self) -> &'static str {
        QUIT
    }
}

impl Player for Jsonl {
    fn new_game(&mut self, briefing: &Briefing, _: &Limit) -> Result<(), Fault> {
        let start = briefing.opening.and_then(line_of);
        let Briefing { seat, players, seed, .. } = *briefing;
        self.exchange(&Message::NewGame { seat, players, seed, start }).map(drop)
    }

    fn choose(&mut self, request: &MoveRequest) -> Result<Decision<String>, Fault> {
        let prompt = request.situation.position.prompt(request.seat);
        let played = request.situation.record.moves.iter().map(|mv| mv.text.as_str());
        let message = MoveMessage {
            seat: request.seat,
            view: &prompt.view,
            legal_moves: &prompt.legal_moves,
            history: prompt.history.map(|count| played.take(count).collect()),
            limit: request.limit.into(),
            rejected: request.rejected,
        };
        let Reply { mv, resign, score, mate, depth, nodes, .. } =
            self.ask(&message, request.retry_timeout)?;
        if resign == Some(true) {
            return Ok(Decision::resign());
        }
        let mv = match mv {
            Value::String(text) => text,
            Value::Number(number) => move_numbered(&number, &prompt.legal_moves),
            Value::Null => {
                return Err(self.link.refusal("answered with neither `move` nor `resign`"));
            }
            other => {
                let shown = quoted(&other.to_string());
                return Err(self.link.refusal(format!(
                    "sent {shown} as its `move`, which must be text or a number"
                )));
            }
        };
        let thought = self.bad_values.read(&[score, mate, depth, nodes]);
        Ok(Decision { choice: Some(mv), thought })
    }

    fn game_over(&mut self, situation: &Situation, seat: &PlayedSeat) -> Result<(), Fault> {
        let PlayedSeat { score, points, .. } = *seat;
        let termination = situation.record.termination;
        self.exchange(&Message::GameOver { score, points, termination }).map(drop)
    }

    fn takes_rejections(&self) -> bool {
        true
    }

    fn take_retries(&mut self) -> u32 {
        std::mem::take(&mut self.retries)
    }

    fn time_held_up(&mut self) -> Duration {
        self.time_put_off
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.bad_values.take_warnings()
    }
}
