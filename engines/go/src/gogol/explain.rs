//! `joust explain go`: a position's groups, the paper's tables, and the best moves.

use std::sync::atomic::AtomicBool;

use joust_core::archive::RecordFile;
use joust_core::{
    Findings, Invalid, Limit, Observer, OptionSpec, Request, Table, Tool, ToolCall, ToolKind,
};
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::choice::{Budget, Choice, Thinker};
use super::groups::Group;
use super::interest::Aims;
use super::life::Attributes;
use super::search::GogolSearch;
use super::{Gogol, Style, main_line};
use crate::bits::{Bits, WIDE};
use crate::rules::MOST_MOVES;
use crate::sgf;
use crate::state::State;
use crate::tactics::{Reading, Status};
use crate::vertex::{COLUMNS, Move, Vertex, colour_name, symbol};

pub(crate) fn tool() -> Tool {
    let own = [
        OptionSpec::integer(
            "move",
            0,
            0..=MOST_MOVES,
            "The move to choose, from 1; 0 is after the last",
        ),
        OptionSpec::integer("game", 1, 1..=i64::MAX, "Which game of the file"),
        OptionSpec::integer(
            "playouts",
            0,
            0..=100_000_000,
            "Also show gogol-search's moves and main line after so many; 0 is no search",
        ),
    ];
    Tool {
        kind: ToolKind::Explain,
        name: "go",
        about: "Shows gogol's groups, their degrees of life and values, and its best moves",
        inputs: Some("An SGF file"),
        product: None,
        options: own.into_iter().chain(super::options()).collect(),
        run,
    }
}

fn run(call: &ToolCall, _: &dyn Observer) -> Result<Findings, Invalid> {
    let [path] = &call.inputs[..] else { return Err(Invalid::new("name one SGF file")) };
    let count = |name| call.options.integer(name) as usize;
    let found =
        position(&RecordFile::open(path, &[], 1 << 28)?.read(0)?, count("game"), count("move"));
    let (state, played) = found.map_err(|error| error.in_file(path))?;
    let Gogol { style, weights, wide: mut reader, .. } = Gogol::new(&call.options)?;
    let stop = AtomicBool::new(false);
    let budget = Budget { plies: style.plies, positions: u64::MAX, deadline: None, stop: &stop };
    let mut thinker = Thinker {
        reader: &mut reader,
        style: &style,
        weights: &weights,
        budget,
        thorough: true,
        positions: 0,
    };
    let choice = thinker.choose(&state);

    let analysis = &choice.analysis;
    let mut groups: Vec<&Group<WIDE>> = analysis.groups.iter().collect();
    groups
        .sort_by_key(|group| Vertex::all(state.rules.size).position(|at| holds(group.stones, at)));
    let (mover, number) = (colour_name(state.now.mover), state.moves.len() + 1);
    let komi = super::bonus(&state, state.now.mover);
    let mut notes = vec![
        format!(
            "For {mover} the evaluation is {:.1}, which is a margin of {:.1} points with komi.",
            analysis.evaluation(&style),
            f64::from(analysis.lead(&style)) + komi
        ),
        format!("For move {number} gogol chooses {}.", choice.chosen),
    ];
    notes.extend(played.map(|played| format!("The game went on with {played}.")));
    let mut tables = vec![
        moves(&choice, &style),
        diagram(&groups, state.rules.size),
        attributes(&groups),
        degrees(&groups, &style),
        tactics(analysis, &groups),
    ];
    if count("playouts") > 0 {
        let request = Request::new(Limit::nodes(count("playouts") as u64));
        let verdict = GogolSearch::new(&call.options)?.search(&state, &request);
        notes.push(main_line::summary(&verdict, mover));
        let line = main_line::table(&state, &verdict, &mut thinker);
        tables.splice(0..0, [line, main_line::first_moves(&verdict)]);
    }
    Ok(Findings { tables, notes, ..Findings::default() })
}

/// The position before a move of a game, and the move played there.
fn position(bytes: &[u8], game: usize, number: usize) -> Result<(State, Option<Move>), Invalid> {
    let (mut games, mut found) = (0, None);
    sgf::each_game(bytes, |candidate| {
        games += 1;
        if games == game {
            let candidate = candidate?;
            // What goes wrong after the move in question does not matter.
            let plies = if number == 0 { usize::MAX } else { number };
            let end = candidate.own_rules().and_then(|rules| candidate.replay(rules, plies));
            found = Some(end.map_err(|error| error.at(candidate.place))?);
        }
        Ok(())
    })?;
    let end = found
        .ok_or_else(|| Invalid::new(format!("there is no game {game}: the file has {games}")))?;
    let length = end.moves.len();
    let before = end.moves.get(..number.checked_sub(1).unwrap_or(length));
    let before = before
        .ok_or_else(|| Invalid::new(format!("there is no move {number}: the game has {length}")))?;
    let mut state = end.restarted();
    for &mv in before {
        state.play(mv).expect("the game has been replayed before");
    }
    Ok((state, end.moves.get(before.len()).copied()))
}

fn holds(points: Bits<WIDE>, vertex: Vertex) -> bool {
    points.has(Bits::<WIDE>::point(vertex))
}

pub(super) fn rounded(figure: f32, scale: f64) -> Value {
    // Adding zero turns -0 into 0.
    json!((f64::from(figure) * scale).round() / scale + 0.0)
}

fn listed(points: Bits<WIDE>) -> String {
    points.vertices().map(|it| it.to_string()).collect::<Vec<_>>().join(" ")
}

fn label(groups: &[&Group<WIDE>], stones: Bits<WIDE>) -> String {
    let found = (1..).zip(groups).find(|(_, group)| group.stones.meets(stones));
    found.map(|(number, it)| format!("{}{number}", symbol(Some(it.side)))).unwrap_or_default()
}

/// The tactical goals that a move decides, in words.
pub(super) fn aims(analysis: &Analysis<WIDE>, mv: Move) -> String {
    let aims = Aims::new(analysis);
    let named = [
        ("saves", aims.strings[0].into_iter().collect()),
        ("captures", aims.strings[1].into_iter().collect()),
        ("connects", aims.links[0]),
        ("cuts", aims.links[1]),
        ("makes an eye", aims.eyes[0][0]),
        ("kills an eye", aims.eyes[1][0]),
        ("lives", aims.eyes[0][1]),
        ("kills", aims.eyes[1][1]),
    ];
    let served =
        named.iter().filter(|(_, points)| mv.vertex().is_some_and(|it| holds(*points, it)));
    let served: Vec<&str> = served.map(|&(name, _)| name).collect();
    served.join(", ")
}

fn moves(choice: &Choice<WIDE>, style: &Style) -> Table {
    let columns = ["move", "change", "gain", "surprise", "merit", "aims"];
    let mut table = Table::new("Best moves, in points", &columns);
    let stones = choice
        .moves
        .iter()
        .map(|it| (Move::Stone(it.vertex), Some(it.change), it.gain, it.surprise));
    let pass = choice.pass_gain.map(|gain| (Move::Pass, None, Some(gain), 0.0));
    let mut rows: Vec<_> = (stones.chain(pass))
        .map(|(mv, change, gain, surprise)| {
            (mv, [change, gain, Some(surprise), gain.map(|it| it - style.habit * surprise)])
        })
        .collect();
    let order = |(mv, figures): &(Move, [Option<f32>; 4])| match *mv == choice.chosen {
        true => f32::INFINITY,
        false => figures[3].unwrap_or(f32::NEG_INFINITY),
    };
    rows.sort_by(|a, b| order(b).total_cmp(&order(a)));
    for (mv, figures) in rows {
        let mut row = vec![json!(mv.to_string())];
        row.extend(figures.map(|figure| figure.map_or(Value::Null, |it| rounded(it, 10.0))));
        row.push(json!(aims(&choice.analysis, mv)));
        table.rows.push(row);
    }
    table
}

fn diagram(groups: &[&Group<WIDE>], size: usize) -> Table {
    let width = 1 + groups.len().to_string().len();
    let line = |cells: Vec<String>| {
        cells.iter().map(|it| format!("{it:width$}")).collect::<Vec<_>>().join(" ")
    };
    let letters = line(COLUMNS[..size].iter().map(|&it| char::from(it).to_string()).collect());
    let title = "Groups (X black, O white), friend intersections (x, o) and shared ones (+)";
    let mut table = Table::new(title, &["row", letters.trim_end()]);
    let cell = |vertex: Vertex| {
        let stone = label(groups, Bits::single(Bits::<WIDE>::point(vertex)));
        let owner = groups.iter().find(|it| holds(it.zone.room | it.zone.shared(), vertex));
        match owner {
            _ if !stone.is_empty() => stone,
            Some(it) if holds(it.zone.room, vertex) && !it.in_danger => {
                symbol(Some(it.side)).to_lowercase().to_string()
            }
            Some(_) => "+".to_owned(),
            None => ".".to_owned(),
        }
    };
    for row in (0..size).rev() {
        let cells = line((0..size).map(|column| cell(Vertex::new(column, row))).collect());
        table.rows.push(vec![json!(row + 1), json!(cells.trim_end())]);
    }
    table
}

/// A row for each group, since a large board has too many for the paper's columns.
fn by_group(
    title: &str,
    columns: &[&str],
    groups: &[&Group<WIDE>],
    figures: impl Fn(&Group<WIDE>) -> Vec<Value>,
) -> Table {
    let mut table = Table::new(title, &[&["group"], columns].concat());
    let row = |it: &&Group<WIDE>| [vec![json!(label(groups, it.stones))], figures(it)].concat();
    table.rows = groups.iter().map(row).collect();
    table
}

fn attributes(groups: &[&Group<WIDE>]) -> Table {
    let columns = [&Attributes::NAMES[..6], &["stones", "shared"]].concat();
    by_group("Attributes", &columns, groups, |group| {
        let it = &group.attributes;
        let counts = [
            it.won_life_bases,
            it.unsettled_life_bases,
            it.won_eyes,
            it.unsettled_eyes,
            it.friend_intersections,
            it.living_friends,
            it.stones,
        ];
        counts
            .map(Value::from)
            .into_iter()
            .chain([rounded(it.shared_intersections, 10.0)])
            .collect()
    })
}

fn degrees(groups: &[&Group<WIDE>], style: &Style) -> Table {
    let columns = [&Attributes::NAMES[..], &["degree", "value"]].concat();
    by_group("Degrees of life and values", &columns, groups, |group| {
        let degrees = group.attributes.degrees(&style.curves).into_iter().chain([group.degree]);
        degrees
            .map(|it| rounded(it, 100.0))
            .chain([rounded(group.attributes.value(), 10.0)])
            .collect()
    })
}

fn tactics(analysis: &Analysis<WIDE>, groups: &[&Group<WIDE>]) -> Table {
    let columns = ["goal", "status", "reached by", "prevented by"];
    let mut table = Table::new("Tactical games that are not won", &columns);
    let mut add = |goal: String, reading: &Reading<WIDE>| {
        let status = match reading.status {
            Status::Won => return,
            Status::Unsettled => "unsettled",
            Status::Lost => "lost",
            Status::Unknown => "over budget",
        };
        let cells =
            [goal, status.to_owned(), listed(reading.achieving), listed(reading.preventing)];
        table.rows.push(cells.map(Value::from).to_vec());
    };
    let name = |group: usize| label(groups, analysis.groups[group].stones);
    for (string, reading) in analysis.survey.strings.iter().zip(&analysis.safety) {
        let stone = listed(string.stones.first().into_iter().collect());
        add(format!("save {} at {stone}", label(groups, string.stones)), reading);
    }
    for link in &analysis.links {
        add(
            format!("connect {} and {}", name(link.groups[0]), name(link.groups[1])),
            &link.reading,
        );
    }
    for fight in &analysis.eye_fights {
        let what = ["an eye", "a life base"][fight.wanted - 1];
        add(format!("make {what} for {}", name(fight.group)), &fight.reading);
    }
    table
}
