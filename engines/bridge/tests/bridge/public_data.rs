use joust_bridge::pbn::Record;
use joust_bridge::{Card, STRAINS, Seat, Solver};
use joust_core::Seed;

use crate::dds::{Driver, lines_of, numbers, read_list, shared};
use crate::{records, rules};

const USUAL_DEALS: (&str, usize) = ("dds-list100.txt", 100);
const HARDEST_DEALS: (&str, usize) = ("dds-largest.txt", 21);

#[test]
#[ignore = "needs ../shared/data"]
fn every_table_of_dds_agrees() {
    check_tables(USUAL_DEALS);
}

#[test]
#[ignore = "needs ../shared/data"]
fn every_lead_score_of_dds_agrees() {
    check_leads(USUAL_DEALS);
}

#[test]
#[ignore = "needs ../shared/data"]
fn slow_tables_of_the_hardest_deals_agree() {
    check_tables(HARDEST_DEALS);
}

#[test]
#[ignore = "needs ../shared/data"]
fn slow_lead_scores_of_the_hardest_deals_agree() {
    check_leads(HARDEST_DEALS);
}

fn check_tables((name, count): (&str, usize)) {
    let mut solver = Solver::new();
    let cases = read_list(&shared(name));
    assert_eq!(cases.len(), count);
    cases.iter().for_each(|case| assert_eq!(solver.table(&case.deal), case.table, "{}", case.deal));
}

/// A `FUT` line has a count, and then so many suits, ranks, sets of equal ranks and tricks.
fn leads_in(line: &str) -> Vec<(Card, u8)> {
    let figures = numbers(line);
    let mut leads = Vec::new();
    for lead in 0..figures[0] {
        let [suit, rank, equals, tricks] =
            [0, 1, 2, 3].map(|part| figures[1 + part * figures[0] + lead]);
        for rank in (2..=14).filter(|&it| it == rank || equals >> it & 1 == 1) {
            let text = format!("{}{}", &"SHDC"[suit..=suit], &"  23456789TJQKA"[rank..=rank]);
            leads.push((Card::parse(&text).unwrap(), tricks as u8));
        }
    }
    leads.sort_by_key(|(card, _)| (card.suit() as u8, 14 - card.rank()));
    leads
}

fn check_leads((name, count): (&str, usize)) {
    let path = shared(name);
    let (cases, terms, leads) =
        (read_list(&path), lines_of(&path, "PBN "), lines_of(&path, "FUT "));
    assert_eq!(leads.len(), count);
    for ((case, terms), leads) in cases.iter().zip(terms).zip(leads) {
        let (strain, leader) = (STRAINS[numbers(&terms)[2]], Seat::ALL[numbers(&terms)[3]]);
        assert_eq!(Solver::new().leads(&case.deal, strain, leader), leads_in(&leads), "{terms}");
    }
}

#[test]
#[ignore = "needs libdds-dev"]
fn tables_of_new_deals_agree_with_the_dds_library() {
    let (mut driver, mut solver, rules) = (Driver::start(), Solver::new(), rules(13));
    for number in 0..10 {
        let start = rules.deal(Seed(number)).unwrap().start.unwrap();
        let deal = start.split(';').next().unwrap().parse().unwrap();
        assert_eq!(solver.table(&deal), driver.table(&deal).0, "{deal}");
    }
}

/// Reads a file, and checks that every card that it lists is replayed.
fn load(name: &str) -> Vec<Record> {
    let text = std::fs::read_to_string(shared(name)).unwrap();
    let found = records(&text).unwrap();
    let words = text.lines().filter(|line| !line.starts_with('[')).flat_map(str::split_whitespace);
    let listed = words.filter_map(Card::parse).count();
    assert_eq!(found.iter().map(|it| it.cards.len()).sum::<usize>(), listed);
    found
}

fn counts(records: &[Record]) -> [usize; 3] {
    let count = |holds: fn(&&Record) -> bool| records.iter().filter(holds).count();
    [records.len(), count(|it| it.passed_out), count(|it| !it.cards.is_empty())]
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_championships_load_and_replay() {
    let found = load("championships-pavlicek.pbn");
    assert_eq!(counts(&found), [7632, 20, 7485]);
    assert!(found.chunks(2).all(|it| it[0].deal == it[1].deal && it[0].players != it[1].players));
    assert_eq!([&found[2].players[0], &found[3].players[0]], ["Balicki", "Ahlesved"]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_qualifier_loads_and_its_scores_agree() {
    let found = load("online-qualifier-2021.pbn");
    assert_eq!(counts(&found), [299, 21, 278]);
    for record in found.iter().filter(|it| !it.passed_out) {
        let contract = record.contract.unwrap();
        let score = contract.score(record.tricks.unwrap(), record.vulnerability);
        let sign = if matches!(contract.declarer, Seat::North | Seat::South) { 1 } else { -1 };
        assert_eq!(Some(sign * score), record.score, "{:?}", record.place);
    }
}
