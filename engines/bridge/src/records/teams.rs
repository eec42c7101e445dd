//! Who meets at each table of a team match. A team sits North-South at one table of a board and
//! East-West at the other.

use std::collections::HashMap;

use super::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Room {
    /// The home team sits North-South.
    Open,
    Closed,
}

/// What a file says of a table's place in a match.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    /// The home team and the visitors.
    pub(crate) teams: Option<[String; 2]>,
    pub(crate) room: Option<Room>,
}

/// For each record, who sits North-South and who East-West: the teams where they are known, and
/// otherwise the partnerships.
pub(super) fn names(records: &[&Record]) -> Vec<[String; 2]> {
    let mut names: Vec<[String; 2]> = records.iter().map(|record| own_names(record)).collect();
    let mut tables_of_board: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, record) in records.iter().enumerate() {
        let mut teams = record.table.teams.as_ref().map(|teams| teams.each_ref());
        teams.iter_mut().for_each(|teams| teams.sort());
        tables_of_board.entry((record.deal.to_string(), teams)).or_default().push(index);
    }
    for tables in tables_of_board.into_values() {
        if let [first, second] = tables[..]
            && let Some([home, visitors]) = match_names(records[first], records[second])
        {
            names[second] = [visitors.clone(), home.clone()];
            names[first] = [home, visitors];
        }
    }
    names
}

fn own_names(record: &Record) -> [String; 2] {
    match (record.table.teams.clone(), record.table.room) {
        (Some(teams), Some(Room::Open)) => teams,
        (Some([home, visitors]), Some(Room::Closed)) => [visitors, home],
        _ => record.pair_names(),
    }
}

/// North-South and East-West at the first of a board's only two tables, if those are a match.
fn match_names(first: &Record, second: &Record) -> Option<[String; 2]> {
    let ([north, east], [other_north, other_east]) = (first.pair_names(), second.pair_names());
    let same_seats = !north.is_empty() && north == other_north && east == other_east;
    match (&first.table.teams, first.table.room, second.table.room) {
        (_, Some(room), Some(other))
            if room == other && first.table.teams == second.table.teams =>
        {
            None
        }
        (Some(_), Some(_), _) => Some(own_names(first)),
        // Without rooms, the open room comes first, or each table calls its North-South the home team.
        (Some(teams), None, _) if !same_seats => Some(teams.clone()),
        (None, Some(_), Some(_)) if !same_seats => {
            Some([team(north, other_east), team(east, other_north)])
        }
        _ => None,
    }
}

/// A team that is known only by its partnerships.
fn team(one: String, other: String) -> String {
    let mut pairs = vec![one, other];
    pairs.sort_unstable();
    pairs.dedup();
    pairs.retain(|pair| !pair.is_empty());
    pairs.join(" / ")
}
