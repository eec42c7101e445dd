//! The Smart Game Format, for books and exports. Only the main line of each game is read.

mod split;
mod write;

use joust_core::text::{decode, quoted};
use joust_core::{
    Detail, Format, Game, GameRecord, Invalid, Options, Place, RecordedMove, Side, Sink,
    Termination, Value,
};
use sgf_parse::go::{Move as SgfMove, Point as SgfPoint, Prop};
use sgf_parse::{Color, SgfNode, SgfParseError};

use crate::bits::{Bits, WIDE};
use crate::board::Board;
use crate::rules::{Go, MOST_MOVES};
use crate::state::State;
use crate::vertex::{Move, Vertex, colour_name};

pub(crate) const FORMAT: Format<Go> =
    Format { name: "sgf", extensions: &["sgf"], read, write: Some(write::write) };

fn read(rules: &Go, bytes: &[u8], detail: Detail, sink: &mut Sink) -> Result<(), Invalid> {
    each_game(bytes, |place, game| {
        let mut record = game.heading();
        if detail == Detail::Moves {
            let state = game.replay(*rules)?;
            let start = Some(state.start).filter(|&it| it != rules.standard_start().start);
            record.start = start.map(|start| start.to_string());
            record.moves =
                state.moves.iter().map(|it| RecordedMove::bare(it.to_string())).collect();
        }
        sink(place, record)
    })
}

/// Calls `visit` with each game of a file. An error gets the line on which its game begins.
pub(crate) fn each_game(
    bytes: &[u8],
    mut visit: impl FnMut(Place, SgfGame) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    for (place, text) in split::games(&decode(bytes)?)? {
        let parsed = sgf_parse::go::parse(text).map_err(|error| match error {
            SgfParseError::UnexpectedGameType => Invalid::new("`GM` says that this is not Go"),
            _ => Invalid::new(format!("not SGF: {}", error.to_string().to_lowercase())),
        });
        let visited = parsed
            .and_then(|mut roots| roots.drain(..).try_for_each(|root| visit(place, SgfGame(root))));
        visited.map_err(|error| error.at(place))?;
    }
    Ok(())
}

/// One game of a file, not yet checked against any rules.
pub(crate) struct SgfGame(SgfNode<Prop>);

impl SgfGame {
    fn property(&self, name: &str) -> Option<&Prop> {
        self.0.main_variation().find_map(|node| node.get_property(name))
    }

    fn text(&self, name: &str) -> String {
        use Prop::{EV, PB, PW, RE, RO, RU};
        match self.property(name) {
            Some(EV(it) | PB(it) | PW(it) | RE(it) | RO(it) | RU(it)) => it.text.trim().to_owned(),
            _ => String::new(),
        }
    }

    /// The players and the result.
    pub(crate) fn heading(&self) -> GameRecord {
        let result = self.text("RE").to_ascii_lowercase();
        let (winner, how) = result.split_once('+').unwrap_or((&result, ""));
        let (score, sign) = match winner.trim() {
            "b" | "black" => (Some(1.0), 1.0),
            "w" | "white" => (Some(0.0), -1.0),
            "0" | "draw" | "jigo" => (Some(0.5), 0.0),
            _ => (None, 0.0),
        };
        let points = how.trim().replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite());
        GameRecord {
            event: self.text("EV"),
            round: self.text("RO"),
            players: [self.text("PB"), self.text("PW")],
            score,
            margin: if score == Some(0.5) {
                Some(0.0)
            } else {
                score.and(points).map(|it| sign * it)
            },
            termination: match how.trim().chars().next() {
                Some('r') => Termination::Resign,
                Some('t') => Termination::Time,
                Some('f') => Termination::Illegal,
                _ => Termination::Normal,
            },
            ..GameRecord::default()
        }
    }

    fn size(&self) -> Result<usize, Invalid> {
        match self.property("SZ") {
            None => Ok(19),
            Some(&Prop::SZ((width, height))) if width == height => Ok(usize::from(width)),
            Some(_) => Err(Invalid::new("`SZ` must be the one side of a square board")),
        }
    }

    /// The rules that the game names: its size and komi, and suicide where its rules have that.
    /// Only the simple ko is forbidden, since all rules agree on it.
    pub(crate) fn own_rules(&self) -> Result<Go, Invalid> {
        let komi = match self.property("KM") {
            Some(&Prop::KM(komi)) => Value::Real(komi),
            Some(Prop::Invalid(_, values)) if !values.concat().trim().is_empty() => {
                Value::Text(values.concat().replace(',', "."))
            }
            _ => Value::Real(0.0),
        };
        let name = self.text("RU").to_ascii_lowercase();
        let suicide = ["nz", "new zealand", "goe", "ing", "tromp-taylor"].contains(&name.as_str());
        Go::with(&Options::from_iter([
            ("size", Value::Integer(self.size()? as i64)),
            ("komi", komi),
            ("ko", Value::Text("simple".to_owned())),
            ("suicide", Value::Flag(suicide)),
            ("max_moves", Value::Integer(MOST_MOVES)),
        ]))
    }

    /// The game after its last move.
    pub(crate) fn replay(&self, rules: Go) -> Result<State, Invalid> {
        let size = self.size()?;
        if size != rules.size {
            let reason = format!("the board is {size}x{size}, but `size` is {}", rules.size);
            return Err(Invalid::new(reason));
        }
        let (mut board, mut mover, mut moves) = (Board::new(size), None, Vec::new());
        for node in self.0.main_variation() {
            let played = moves.len();
            let refuse = |reason: &str| match played {
                0 => Invalid::new(format!("before move 1: {reason}")),
                _ => Invalid::new(format!("after move {played}: {reason}")),
            };
            for property in node.properties() {
                let (points, stone) = match property {
                    Prop::AB(points) => (points, Some(Side::First)),
                    Prop::AW(points) => (points, Some(Side::Second)),
                    Prop::AE(points) => (points, None),
                    Prop::PL(colour) if played == 0 => {
                        mover = Some(Side::BOTH[usize::from(*colour == Color::White)]);
                        continue;
                    }
                    Prop::Invalid(name, _) if ["AB", "AW", "AE", "PL"].contains(&name.as_str()) => {
                        return Err(refuse(&format!("`{name}` has a value that cannot be read")));
                    }
                    _ => {
                        moves.extend(written_move(property, size));
                        continue;
                    }
                };
                if played > 0 {
                    return Err(refuse("stones can be set up only before the first move"));
                }
                let points = points.iter().map(|&it| vertex(it, size).map(Bits::<WIDE>::point));
                let points: Option<Bits<WIDE>> = points.collect();
                board.set(points.ok_or_else(|| refuse("a stone is off the board"))?, stone);
            }
        }
        let handicapped = self.property("AB").is_some() && board.stones(Side::Second).is_empty();
        let usual = Side::BOTH[usize::from(handicapped)];
        let mover = moves.first().map(|(side, _)| *side).or(mover).unwrap_or(usual);
        let mut state = State::set_up(rules, board, mover)
            .map_err(|error| Invalid::new(format!("before move 1: {}", error.reason)))?;
        for (number, (side, written)) in (1..).zip(moves) {
            let played = written.and_then(|mv| {
                if side != state.now.mover {
                    return Err(format!("{mv}, is illegal: {} moves twice", colour_name(side)));
                }
                rules.play(&mut state, mv).map_err(|error| format!("{mv}, is {error}"))
            });
            played.map_err(|reason| Invalid::new(format!("move {number}, {reason}")))?;
        }
        Ok(state)
    }
}

/// The mover and the move, or what is wrong with it, if the property is a move.
fn written_move(property: &Prop, size: usize) -> Option<(Side, Result<Move, String>)> {
    let resolve = |mv| match mv {
        SgfMove::Pass | SgfMove::Move(SgfPoint { x: 19, y: 19 } | SgfPoint { x: 45, y: 45 }) => {
            Ok(Move::Pass)
        }
        SgfMove::Move(point) => vertex(point, size).map(Move::Stone).ok_or_else(|| {
            let letters = [point.x, point.y].map(|it| match it {
                ..26 => char::from(b'a' + it),
                _ => char::from(b'A' + it - 26),
            });
            format!("`{}`, is illegal: the point is off the board", String::from_iter(letters))
        }),
    };
    match property {
        Prop::B(mv) => Some((Side::First, resolve(*mv))),
        Prop::W(mv) => Some((Side::Second, resolve(*mv))),
        Prop::Invalid(name, values) if name == "B" || name == "W" => {
            let reason = format!("{}, is not a move", quoted(&values.join("][")));
            Some((Side::BOTH[usize::from(name == "W")], Err(reason)))
        }
        _ => None,
    }
}

fn vertex(point: SgfPoint, size: usize) -> Option<Vertex> {
    // Capitals are the lines from 27 up, which no board here has, so they are read as small letters.
    let [column, from_top] = [point.x, point.y].map(|line| usize::from(line % 26));
    (column.max(from_top) < size).then(|| Vertex::new(column, size - 1 - from_top))
}
