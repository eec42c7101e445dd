use joust_core::Side;

use super::{Goal, Reader, Reading, Status, Survey};
use crate::bits::{Bits, WIDE};
use crate::board::Board;
use crate::vertex::Vertex;

const AMPLE: usize = 20_000;

struct Case {
    name: &'static str,
    board: Board<WIDE>,
    goal: Goal<WIDE>,
    status: Status,
    moves: Option<(&'static str, &'static str)>,
}

fn cases() -> Vec<Case> {
    include_str!("positions.txt").split("\n\n").skip(1).map(case).collect()
}

fn case(text: &'static str) -> Case {
    let (heading, diagram) = text.split_once('\n').unwrap();
    let (name, expected) = heading.split_once(": ").unwrap();
    let fields: Vec<&str> = expected.split(", ").collect();
    let marked = |marks: &str| -> Bits<WIDE> {
        let rows = diagram.lines().rev().enumerate();
        let cells =
            rows.flat_map(|(row, line)| line.char_indices().map(move |(at, mark)| (at, row, mark)));
        let found = cells.filter(|&(_, _, mark)| marks.contains(mark));
        found.map(|(column, row, _)| Bits::<WIDE>::point(Vertex::new(column, row))).collect()
    };
    let mut board = Board::new(diagram.find('\n').unwrap().max(9));
    board.set(marked("Xx"), Some(Side::First));
    board.set(marked("Oo"), Some(Side::Second));
    assert!(Side::BOTH.iter().all(|&side| board.smothered(side, board.area).is_empty()), "{name}");
    let strings: Vec<_> = board.stones(Side::Second).parts_at(marked("o")).collect();
    let eyes = |wanted| Goal::Eyes { string: strings[0], space: marked(",x"), wanted };
    let goal = match fields[0] {
        "save" => Goal::Save(strings[0]),
        "connect" => Goal::Connect(strings[0], strings[1]),
        "eye" => eyes(1),
        _ => eyes(2),
    };
    let status = match fields[1] {
        "won" => Status::Won,
        "lost" => Status::Lost,
        _ => Status::Unsettled,
    };
    Case { name, board, goal, status, moves: fields.get(2).and_then(|it| it.split_once(" / ")) }
}

fn read(reader: &mut Reader<WIDE>, board: &Board<WIDE>, goal: Goal<WIDE>) -> Reading<WIDE> {
    reader.read(&Survey::new(board), Side::Second, goal)
}

fn points(list: &str) -> Bits<WIDE> {
    list.split(' ').filter_map(|it| Vertex::parse(it, 19).ok()).map(Bits::<WIDE>::point).collect()
}

#[test]
fn the_standard_positions_are_proved_rightly() {
    let (cases, mut wrong) = (cases(), Vec::new());
    assert!(cases.len() >= 40);
    for case in cases {
        let reading = read(&mut Reader::new(AMPLE), &case.board, case.goal);
        let fits = |found: Bits<WIDE>, list: &str| {
            points(list) == if list.ends_with("...") { found & points(list) } else { found }
        };
        let (achieving, preventing) = case.moves.unwrap_or_default();
        let moves_fit = fits(reading.achieving, achieving) && fits(reading.preventing, preventing);
        if reading.status != case.status || !moves_fit {
            let found = [reading.achieving, reading.preventing]
                .map(|it| it.vertices().map(|at| at.to_string()).collect::<Vec<_>>().join(" "));
            wrong.push(format!("{}: {:?} {found:?}", case.name, reading.status));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_small_budget_gives_the_same_status_or_none() {
    let mut unknown = 0;
    for case in cases() {
        match read(&mut Reader::new(12), &case.board, case.goal).status {
            Status::Unknown => unknown += 1,
            status => assert_eq!(status, case.status, "{}", case.name),
        }
    }
    assert!(unknown > 5);
}

#[test]
fn a_result_is_reused_until_a_move_touches_it() {
    let ladder = cases().into_iter().find(|it| it.name == "ladder across a whole board").unwrap();
    let mut reader = Reader::new(AMPLE);
    let mut after = |stones: &str| {
        let (mut board, before) = (ladder.board, reader.nodes);
        board.set(points(stones), Some(Side::Second));
        (read(&mut reader, &board, ladder.goal).status, reader.nodes > before)
    };
    assert_eq!(after(""), (Status::Lost, true));
    assert_eq!(after("D16 Q4"), (Status::Lost, false));
    assert_eq!(after("Q16"), (Status::Unsettled, true));
    assert_eq!(after(""), (Status::Lost, false));
}
