//! Reading PGN: books, and the games of other programs.

use std::mem;
use std::time::Duration;

use joust_core::text::{self, quoted};
use joust_core::{
    Detail, GameRecord, Invalid, Place, RecordedMove, Score, Sink, Termination, Turn,
};

use super::lexer::{Lexer, Token};
use super::termination_tag;
use crate::replay::{self, OnChessboard};

pub(super) fn read<G: OnChessboard>(
    game: &G,
    bytes: &[u8],
    detail: Detail,
    sink: &mut Sink,
) -> Result<(), Invalid> {
    let text = text::decode(bytes)?;
    let mut lexer = Lexer::new(&text);
    let mut draft = Draft::new(game, detail);
    while let Some((place, token)) = lexer.next()? {
        if draft.is_ended_by(&token) {
            draft.finish(sink)?;
        }
        match token {
            Token::Comment(comment) => draft.comment(comment),
            Token::Tag(name, value) => {
                draft.place.get_or_insert(place);
                draft.tag(name, value.into_owned()).map_err(|error| error.at(place))?;
            }
            Token::Word(word) => {
                draft.place.get_or_insert(place);
                if let Some(score) = replay::result(word) {
                    draft.result(score).map_err(|error| error.at(place))?;
                    draft.finish(sink)?;
                } else {
                    draft.word(word).map_err(|error| error.at(place))?;
                }
            }
        }
    }
    draft.finish(sink)
}

/// The game being read.
struct Draft<'a, G: OnChessboard> {
    game: &'a G,
    detail: Detail,
    place: Option<Place>,
    record: GameRecord,
    state: Option<G::State>,
    tags: Vec<&'a str>,
    words: usize,
}

impl<'a, G: OnChessboard> Draft<'a, G> {
    fn new(game: &'a G, detail: Detail) -> Self {
        let record = GameRecord::default();
        Self { game, detail, place: None, record, state: None, tags: Vec::new(), words: 0 }
    }

    /// Whether a token begins the next game although this one has had no result, as in books.
    fn is_ended_by(&self, token: &Token) -> bool {
        match token {
            Token::Tag(name, _) => {
                self.words > 0
                    || (["Event", "White", "FEN"].contains(name) && self.tags.contains(name))
            }
            Token::Word(word) => {
                let first_move = word.strip_prefix("1.").is_some_and(|it| !it.starts_with('.'));
                first_move && self.tags.is_empty() && self.record.moves.len() > 1
            }
            Token::Comment(_) => false,
        }
    }

    fn tag(&mut self, name: &'a str, value: String) -> Result<(), Invalid> {
        let known = |value: String| if value == "?" { String::new() } else { value };
        let needs_moves = self.detail == Detail::Moves;
        match name.to_ascii_lowercase().as_str() {
            "event" => self.record.event = known(value),
            "round" => self.record.round = known(value),
            "white" => self.record.players[0] = known(value),
            "black" => self.record.players[1] = known(value),
            "result" => self.record.score = result_tag(value.trim())?,
            "termination" => self.record.termination = termination(&value),
            "fen" if needs_moves => {
                let state = self.game.start(Some(&value))?;
                self.record.start = Some(self.game.position(&state));
                self.state = Some(state);
            }
            "variant" if needs_moves && !is_standard(&value) => {
                return Err(Invalid::new(format!("{} is not standard chess", quoted(&value))));
            }
            _ => {}
        }
        self.tags.push(name);
        Ok(())
    }

    fn word(&mut self, word: &str) -> Result<(), Invalid> {
        self.words += 1;
        if self.detail == Detail::Results {
            return Ok(());
        }
        let text = replay::without_number(word);
        if is_annotation(text) {
            return Ok(());
        }
        let state = match &mut self.state {
            Some(state) => state,
            unset => unset.insert(self.game.start(None)?),
        };
        let mv = replay::play(self.game, state, text)?;
        self.record.moves.push(RecordedMove::bare(mv.to_string()));
        Ok(())
    }

    fn comment(&mut self, comment: &str) {
        let count = self.record.moves.len();
        let Some(mv) = self.record.moves.last_mut() else { return };
        if comment.trim() == "book" && self.record.opening_length + 1 == count {
            self.record.opening_length = count;
        }
        read_figures(comment, mv);
    }

    fn result(&mut self, score: Option<f64>) -> Result<(), Invalid> {
        if self.record.score.zip(score).is_some_and(|(tagged, score)| tagged != score) {
            return Err(Invalid::new("the result after the moves contradicts the Result tag"));
        }
        self.record.score = self.record.score.or(score);
        Ok(())
    }

    fn finish(&mut self, sink: &mut Sink) -> Result<(), Invalid> {
        let Draft { place, mut record, state, tags, .. } =
            mem::replace(self, Self::new(self.game, self.detail));
        let Some(place) = place else { return Ok(()) };
        if self.detail == Detail::Results && tags.is_empty() && record.score.is_none() {
            // Nothing was checked, so this could be any text at all.
            return Err(Invalid::new("expected a game's tags, such as [White \"name\"]").at(place));
        }
        if self.detail == Detail::Moves {
            let state = state.map_or_else(|| self.game.start(None), Ok);
            if let Turn::Over(outcome) = self.game.turn(&state.map_err(|error| error.at(place))?) {
                record.margin = outcome.margin;
                record.reason = outcome.reason.to_owned();
            }
        }
        sink(place, record)
    }
}

fn result_tag(value: &str) -> Result<Option<f64>, Invalid> {
    // Databases mark a double forfeit as 0-0.
    let unknown = matches!(value, "" | "?" | "0-0").then_some(None);
    replay::result(value).or(unknown).ok_or_else(|| {
        Invalid::new(format!("a result is 1-0, 0-1, 1/2-1/2 or *, not {}", quoted(value)))
    })
}

fn termination(value: &str) -> Termination {
    match value.to_ascii_lowercase().as_str() {
        "illegal move" => Termination::Illegal,
        "stalled connection" => Termination::Crash,
        value => {
            let known = Termination::ALL.into_iter().find(|&it| termination_tag(it) == value);
            known.unwrap_or_default()
        }
    }
}

fn is_standard(variant: &str) -> bool {
    let names = ["", "standard", "normal", "chess", "from position"];
    names.iter().any(|name| name.eq_ignore_ascii_case(variant.trim()))
}

/// Whether a word only remarks on a move or a position, as `!?`, `+-` and `e.p.` do.
/// `--` is a null move, which is no part of a game.
fn is_annotation(word: &str) -> bool {
    word == "e.p." || (word != "--" && word.chars().all(|c| "!?+-=/#±∓⩲⩱∞".contains(c)))
}

/// Reads the figures that match runners put first in a comment: `+0.31/12 0.250s`.
fn read_figures(comment: &str, mv: &mut RecordedMove) {
    for word in comment.split([' ', ',', '\n']).filter(|word| !word.is_empty()).take(2) {
        if let Some(seconds) = word.strip_suffix('s').and_then(|it| it.parse().ok()) {
            mv.time = Duration::try_from_secs_f64(seconds).ok();
        } else if word.starts_with(['+', '-', '/']) || word.contains('.') {
            let (score, depth) = word.split_once('/').unwrap_or((word, ""));
            mv.thought.score = mv.thought.score.or(read_score(score));
            mv.thought.depth = mv.thought.depth.or(depth.parse().ok());
        }
    }
}

fn read_score(text: &str) -> Option<Score> {
    match text.split_once('M') {
        Some((sign, plies)) => {
            let moves = i32::from(plies.parse::<u16>().ok()?.div_ceil(2));
            Some(Score::Mate(if sign == "-" { -moves } else { moves }))
        }
        None => text.parse().ok().filter(|pawns: &f64| pawns.is_finite()).map(Score::Value),
    }
}
