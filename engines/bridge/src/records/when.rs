//! The order in which boards were played. Archives often list the final first.

/// The stages of a knockout after its rounds of so many, by the start of their names.
const LAST_STAGES: [&[&str]; 3] =
    [&["qtr", "quarter", "qf"], &["semi", "sf"], &["final", "poff", "playoff"]];

/// Sorts by date, then from a qualifier through the rounds to the final, then by segment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct When {
    date: [u32; 3],
    stage: u32,
    segment: u32,
}

impl When {
    /// From PBN's tags, such as `2012.08.??` and `R16:3`. What is not known counts as earliest.
    pub(crate) fn new(date: &str, stage: &str) -> Self {
        let mut parts = date.split(['.', '-']).map(|part| part.parse().unwrap_or(0));
        let date: [u32; 3] = std::array::from_fn(|_| parts.next().unwrap_or(0));
        let stage = stage.to_ascii_lowercase();
        let (name, segment) = stage.split_once(':').unwrap_or((&stage, ""));
        let last = LAST_STAGES.iter().position(|it| it.iter().any(|start| name.starts_with(start)));
        let teams = name.strip_prefix('r').and_then(|teams| teams.parse::<u8>().ok());
        let teams = last.map(|at| 8 >> at).or(teams.filter(|&it| it >= 16 && it.is_power_of_two()));
        Self {
            date: if date[0] >= 1000 { date } else { [0; 3] },
            stage: teams.map_or(0, |teams| 256 - u32::from(teams)),
            segment: segment.trim().parse().unwrap_or(0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_come_before_stages_and_stages_before_segments() {
        let stages = ["", "Qual:2", "Qual:10", "R32:4", "R16:1", "QtrF:6", "SemiF:1", "Final:1"];
        let dates = ["31.12.2020", "2012.03.??", "2012.08.??", "2012-08-09"];
        let all = dates.map(|date| stages.map(|stage| When::new(date, stage)));
        assert!(all.as_flattened().is_sorted_by(|a, b| a < b));
    }
}
