use joust_bridge::{Seat, Vulnerability};
use joust_core::{Detail, GameRecord, Opening, Place, RecordedMove, Seed, Termination};

use crate::{records, rules};

pub(crate) const DEAL: &str =
    "N:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 76.K432.AK876.K5";
pub(crate) const GAME: &str = r#"% PBN 2.1
[Event "Club night"]
[Board "2"]
[West "Wes"]
[North "Nora"]
[East "Eve"]
[South "Sam"]
[Dealer "N"]
[Vulnerable "NS"]
[Deal "N:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 76.K432.AK876.K5"]
[Declarer "S"]
[Contract "4SX"]
[Result "11"]
[Auction "N"]
Pass Pass 1S =1= Pass { a comment

with a blank line } 4S! Pass Pass X
AP
[Note "1: five or more"]
[Play "W"]
DA D2 D9 S4 ; in seat order
SK S6 S2 S8
-  -  -  HJ
*
"#;

fn games(text: &str) -> Vec<GameRecord> {
    let mut games = Vec::new();
    let read = rules(13).read("pbn", text.as_bytes(), Detail::Moves, &mut |_, game| {
        games.push(game);
        Ok(())
    });
    read.map(|()| games).unwrap()
}

#[test]
fn a_claim_keeps_its_result_and_cards_go_by_who_holds_them() {
    let record = &records(GAME).unwrap()[0];
    assert_eq!(format!("{:?}", record.cards), "[DA, D2, D9, S4, SK, S6, S2, S8, HJ]");
    let game = &games(GAME)[0];
    assert_eq!((game.margin, game.score), (Some(990.0), Some(1.0)));
    assert_eq!(game.players, ["Nora & Sam", "Eve & Wes"]);
}

#[test]
fn other_ways_of_saving_and_spelling_give_the_same_game() {
    for text in [
        format!("\u{feff}{}", GAME.replace('\n', " \r\n")),
        GAME.replace("4SX", "4sx").replace("Pass", "p").replace("DA D2", "da\td2"),
        GAME.replace("\"11\"", "\"EW 2\"")
            .replace("\"NS\"", "\"N-S\"")
            .replace("T98.T98", "1098.1098"),
        GAME.replace("[Declarer \"S\"]\n[Contract \"4SX\"]\n", ""),
        GAME.replace("]\n[", "][").replace("[Deal ", "[ DEAL  "),
        GAME.replace("Pass Pass 1S", "1S").replace("4SX", "4S"),
        GAME.replace("[Board", "\n[Board"),
    ] {
        assert_eq!(games(&text), games(GAME), "{text}");
    }
}

#[test]
fn tags_carry_over_and_each_table_keeps_its_players() {
    let other = DEAL.replace("N:", "E:");
    let text = format!(
        "{GAME}\n[South \"Sue\"]\n[Contract \"Pass\"]\n\n[Board \"3\"]\n[Deal \"{other}\"]\n\
         [Event \"#\"]\n[Contract \"1N\"]\n[Declarer \"E\"]\n\n[Contract \"2DR\"]\n[Declarer \"N\"]\n"
    );
    let found = records(text).unwrap();
    let souths: Vec<&str> = found.iter().map(|it| it.players[2].as_str()).collect();
    assert_eq!(souths, ["Sam", "Sue", "Sam", "Sue"]);
    assert!(found[1].passed_out && found[1].deal == found[0].deal && found[1].tricks.is_none());
    assert_eq!(
        (found[3].deal, found[3].vulnerability),
        (other.parse().unwrap(), Vulnerability::NorthSouth)
    );
    assert_eq!(
        (&*found[3].event, &*found[3].contract.unwrap().to_string()),
        ("Club night", "2DXX")
    );
}

#[test]
fn a_deal_that_starts_at_east_with_no_contract_has_the_right_seats_and_empty_fields() {
    let text = "[Deal \"E:T98.T98.QJT9.876 KQJ54.J76..AQJT9 76.K432.AK876.K5 A32.AQ5.5432.432\"]\n\
                [Declarer \"?\"]\n[Contract \"?\"]\n[Result \"?\"]\n";
    let record = &records(text).unwrap()[0];
    assert_eq!(record.deal.to_string(), DEAL);
    assert_eq!((record.contract, record.tricks, record.passed_out), (None, None, false));
    // To be played, it is bid by the natural system.
    let game = &games(text)[0];
    assert!(
        game.start.as_ref().unwrap().contains("; N None; Pass Pass 1S ") && game.score.is_none(),
        "{game:?}"
    );
}

#[test]
fn what_cannot_have_happened_is_refused_with_its_line() {
    for (right, wrong, line, cause) in [
        ("A32.AQ5", "AK2.AQ5", 10, "SK is dealt twice, to North and South"),
        ("A32.AQ5", "A3.AQ5", 10, "the deal lacks S2"),
        ("A32.AQ5", "A31.AQ5", 10, "`1` in North's hand is not a rank"),
        ("\"NS\"", "\"Some\"", 9, "the vulnerability `Some`"),
        ("4SX", "8S", 12, "the contract `8S` is impossible"),
        ("4SX", "4SXXX", 12, "the contract `4SXXX` is impossible"),
        ("4SX", "4H", 12, "4H by South is impossible: the auction ends in 4SX by South"),
        ("Declarer \"S\"", "Declarer \"N\"", 12, "4SX by North is impossible"),
        ("\"11\"", "\"14\"", 13, "the result `14` is not 0 to 13 tricks"),
        ("4S!", "1H", 17, "North cannot call 1H over 1S by South"),
        ("Pass Pass X", "Pass X", 17, "South cannot call X"),
        ("SK S6 S2", "SK H2 S2", 22, "a revoke: West plays H2 while holding spades"),
        ("SK S6 S2", "SK SQ S2", 22, "South plays both SK and SQ to a trick"),
        ("SK S6 S2", "S4 S6 S2", 22, "S4 is played twice"),
        ("-  -  -  HJ", "-  D3  -  HJ", 23, "a revoke: North plays D3 while holding hearts"),
        ("line }", "line", 15, "no closing }"),
        ("[Board \"2\"]", "[Board 2]", 3, "is not a tag"),
    ] {
        let error = records(GAME.replace(right, wrong)).expect_err(wrong);
        assert!(error.reason.contains(cause) && error.place == Some(Place::Line(line)), "{error}");
    }
    let error = records(format!("{GAME}\n[Board \"3\"]\n[Contract \"Pass\"]\n")).unwrap_err();
    assert_eq!(error.to_string(), "line 26: this game has no Deal tag");
}

#[test]
fn a_record_as_an_opening_keeps_only_the_play_that_tricks_leaves_out() {
    let game = games(GAME).remove(0);
    let recorded =
        Opening { start: game.start, moves: game.moves.into_iter().map(|it| it.text).collect() };
    let moves = |tricks| rules(tricks).opening_from(recorded.clone()).unwrap().moves;
    assert_eq!((moves(13), moves(12)), (Vec::new(), recorded.moves[..4].to_vec()));
    assert!(moves(7).len() == 24 && moves(7).starts_with(&recorded.moves));
}

#[test]
fn odd_names_stay_text_and_a_forfeit_keeps_its_winner() {
    let rules = rules(7);
    let Opening { start, moves } = rules.deal(Seed(1)).unwrap();
    for name in
        ["<b>\"a\"]", "=1+1", "../x", "a\\", "#", "##a", "?", "{ ; %", "\"] [Deal \"x", "Kościuk"]
    {
        let game = GameRecord {
            event: name.to_owned(),
            players: [name.to_owned(), "other".to_owned()],
            start: start.clone(),
            moves: moves.iter().cloned().map(RecordedMove::bare).collect(),
            score: Some(0.0),
            termination: Termination::Crash,
            ..GameRecord::default()
        };
        let text = rules.write("pbn", &game).unwrap();
        assert_eq!(games(&text.repeat(2)), [game.clone(), game], "{text}");
        let record = &records(text).unwrap()[0];
        assert_eq!(record.players[record.contract.unwrap().declarer as usize], name);
        assert_eq!(record.players[Seat::North as usize], record.players[Seat::South as usize]);
    }
}
