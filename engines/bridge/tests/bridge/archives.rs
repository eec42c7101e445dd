//! PBN as clubs and dealing programs write it, LIN, and team matches.

use joust_core::archive::{Entry, Reading};
use joust_core::conformance::{check_reader_on_garbled, entries};
use joust_core::{GameRecord, Side};

use crate::files::{DEAL, GAME};
use crate::{records, rules};

const HANDS: &str = "3SKQJ54HJ76DCAQJT9,S76HK432DAK876CK5,SA32HAQ5D5432C432,";
const PLAY: &str = "mb|p|mb|p|mb|1S|an|five | or more|mb|p|mb|4S!|mb|p|mb|p|mb|d|mb|p|mb|p|mb|p|pg||\n\
                    pc|dA|pc|D2|pc|D9|pc|S4|pg||pc|SK|pc|S6|pc|S2|pc|S8|pg||pc|HJ|";

fn all(format: &str, text: &str, reading: Reading) -> Vec<Result<Entry, String>> {
    entries(&*rules(13), format, text.as_bytes(), reading)
}

fn games(format: &str, text: &str) -> Vec<GameRecord> {
    let game =
        |entry: Result<Entry, _>| GameRecord { event: String::new(), ..entry.unwrap().record };
    all(format, text, Reading::GAMES).into_iter().map(game).collect()
}

fn hand_record() -> String {
    format!("pn|Sam,Wes,Nora,Eve|st||md|{HANDS}|rh||ah|Board 2|sv|n|{PLAY}mc|11|\n")
}

fn vugraph() -> String {
    format!(
        "vg|Final,Set 1,I,2,3,Reds,10,Blues,0|\nrs|4SSx+1,3NW-2,PASS,|\npn|Sam,Wes,Nora,Eve,a,b,c,d|pg||\n\
         qx|o2|st||md|{HANDS}|sv|n|nt|hello|pg||\n{PLAY}pg||\nqx|c2|st||md|{HANDS}|sv|n|pg||\n"
    )
}

/// Who is North-South and East-West in each record, and North-South's score.
fn tables(format: &str, text: &str) -> Vec<([String; 2], f64)> {
    let table = |entry: Result<Entry, _>| {
        let Entry {
            record: GameRecord { players: [first, second], margin, .. }, seated_first, ..
        } = entry.unwrap();
        match seated_first {
            Side::First => ([first, second], margin.unwrap()),
            Side::Second => ([second, first], -margin.unwrap()),
        }
    };
    all(format, text, Reading::RESULTS).into_iter().map(table).collect()
}

fn table(north: &str, east: &str, score: f64) -> ([String; 2], f64) {
    ([north.to_owned(), east.to_owned()], score)
}

#[test]
fn alerts_suit_letters_and_statistics_change_nothing() {
    let statistics = "\nFrequency hcp:\n   10\t  5\nGenerated 29 hands\nTime needed    0.001 sec\n";
    for text in [
        GAME.replace("1S =1=", "1S*").replace("4S!", "4S * "),
        GAME.replace("A32.AQ5.5432.432", "SA32.HAQ5.D5432.C432"),
        GAME.replace("KQJ54.J76..AQJT9", "CAQJ109sKQJ54♥J76"),
        format!("{GAME}{statistics}"),
    ] {
        assert_eq!(games("pbn", &text.repeat(2)), games("pbn", &GAME.repeat(2)), "{text}");
    }
    for (text, cause) in [
        (GAME.replace("AP\n", "\nAP\n"), "expected a tag, not `AP`"),
        (GAME.replace("A32.AQ5", "SA32.AQ5"), "`.` in North's hand"),
        (GAME.replace(DEAL, "N:A... K... Q... J..."), "an ending is only for `joust solve bridge`"),
    ] {
        let error = all("pbn", &text, Reading::GAMES).into_iter().find_map(Result::err).unwrap();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_deal_that_is_turned_by_a_seat_draws_a_warning() {
    let board = |first: &str| {
        let deal = DEAL.replace("N:", first);
        let text = format!(
            "[Deal \"{deal}\"][Declarer \"S\"][Contract \"3NT\"][Play \"W\"]\nH2 HA H8 H6\n*"
        );
        all("pbn", &text, Reading::GAMES).remove(0).unwrap().warning
    };
    assert_eq!(board("N:"), None);
    assert!(board("E:").unwrap().contains("North holds the first card in West's column"));
}

#[test]
fn a_bad_board_spoils_no_other() {
    let lin = hand_record();
    for (format, good, right, wrong) in [
        ("pbn", GAME, "A32.AQ5", "AK2.AQ5"),
        ("pbn", GAME, "[Board \"2\"]", "[Board 2]"),
        ("pbn", GAME, "SK S6 S2", "SK H2 S2"),
        ("pbn", GAME, "Club night", &"x".repeat(1001)),
        ("lin", &lin, "pc|S6", "pc|H2"),
        ("lin", &lin, "mb|4S!", "mb|1C"),
        ("lin", &lin, "mc|11", "mc|14"),
        ("lin", &lin, "rh||", "rh||oops|"),
    ] {
        let found =
            all(format, &[good, &good.replace(right, wrong), good].join("\n"), Reading::GAMES);
        let [Ok(first), Err(_), Ok(last)] = &found[..] else { panic!("{wrong}: {found:?}") };
        assert_eq!(first.record, last.record);
    }
}

#[test]
fn nothing_after_the_cut_is_a_fault() {
    for (format, text) in
        [("pbn", GAME.replace("S6", "H2")), ("lin", hand_record().replace("S6", "H2"))]
    {
        assert_eq!(
            all(format, &text, Reading::openings(4)).remove(0).unwrap().record.moves.len(),
            4
        );
    }
}

#[test]
fn a_hand_record_in_lin_is_the_same_game_as_in_pbn() {
    let lin = hand_record();
    for text in [
        lin.clone(),
        lin.to_uppercase().replace("SAM,WES,NORA,EVE", "Sam,Wes,Nora,Eve"),
        lin.replace("C432,|", "C432,ST98HT98DQJT9C876|").replace('\n', ""),
        lin.replace("mb|p|mb|p|mb|1S", "mb|-pp1S").replace("pc|HJ|", "pc|H6|up|1|pc|HJ|"),
    ] {
        assert_eq!(games("lin", &text.repeat(2)), games("pbn", &GAME.repeat(2)), "{text}");
    }
}

#[test]
fn a_vugraph_file_has_both_rooms_and_lists_their_results() {
    let found = games("lin", &vugraph());
    assert_eq!(
        (&found[0].moves, &found[0].players),
        (&games("pbn", GAME)[0].moves, &games("pbn", GAME)[0].players)
    );
    assert_eq!(found[1].players, ["b & d", "a & c"]);
    assert_eq!(
        tables("lin", &vugraph()),
        [table("Reds", "Blues", 990.0), table("Blues", "Reds", 100.0)]
    );
}

#[test]
fn the_tables_of_a_board_show_who_the_teams_are() {
    let board = |north: &str, east: &str, more: &str| {
        format!(
            "[North \"{north}\"][South \"{north}\"][East \"{east}\"][West \"{east}\"]{more}\
                 [Deal \"{DEAL}\"][Contract \"Pass\"]\n\n"
        )
    };
    let teams =
        |home: &str, visitors: &str| format!("[HomeTeam \"{home}\"][VisitTeam \"{visitors}\"]");
    let (open, closed) = ("[Room \"Open\"]", "[Room \"Closed\"]");
    for (first, second, [home, visitors]) in [
        (teams("X", "Y"), String::new(), ["X", "Y"]),
        (teams("X", "Y"), teams("Y", "X"), ["X", "Y"]),
        (teams("X", "Y") + closed, teams("X", "Y") + open, ["Y", "X"]),
        (open.to_owned(), closed.to_owned(), ["a / d", "b / c"]),
    ] {
        let found = tables("pbn", &(board("a", "b", &first) + &board("c", "d", &second)));
        assert_eq!(found, [table(home, visitors, 0.0), table(visitors, home, 0.0)]);
    }
    let pairs_event = tables("pbn", &(board("a", "b", "") + &board("c", "d", "")));
    assert_eq!(pairs_event, [table("a", "b", 0.0), table("c", "d", 0.0)]);
}

#[test]
fn a_record_may_have_very_many_tags() {
    let tags: String = (0..50_000).map(|number| format!("[Tag{number} \"x\"] y ")).collect();
    assert_eq!(records(tags + GAME).unwrap()[0].deal.to_string(), DEAL);
}

#[test]
fn a_garbled_file_gives_errors_or_legal_games() {
    check_reader_on_garbled(&*rules(13), "pbn", GAME.repeat(2).as_bytes(), 2000);
    check_reader_on_garbled(&*rules(13), "lin", (vugraph() + &hand_record()).as_bytes(), 2000);
}
