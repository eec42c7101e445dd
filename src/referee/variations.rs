//! Checking the variations that a UCI engine prints. Fishtest looks for these very words.

use joust_core::erased::Board;
use joust_core::{Score, Turn};

use super::details::Search;
use crate::plan::VariationCheck;
use crate::protocol::uci::Info;

/// The first thing wrong with a search's output, to be followed by the engine's name, and the
/// line that shows it.
pub(super) fn fault<'a>(
    check: VariationCheck,
    board: &dyn Board,
    output: &'a str,
    search: &Search,
) -> Option<(String, &'a str)> {
    let chosen = search.chosen;
    let infos = || output.lines().filter_map(Info::parse);
    let last = || infos().rfind(|info| info.moves().next().is_some() && info.is_best());
    let in_line = |info: Info<'a>| Some((line_fault(check, board, info, search)?, info.line));
    match check {
        VariationCheck::None => None,
        // The move itself is about to be judged anyway.
        VariationCheck::Last => last().filter(|info| info.moves().ne([chosen])).and_then(in_line),
        VariationCheck::All | VariationCheck::Mates => infos().find_map(in_line).or_else(|| {
            let Some(last) = last() else {
                let missing = "No info line available to extract score from engine".to_owned();
                return infos().all(|info| info.score().is_none()).then_some((missing, ""));
            };
            let fault =
                format!("Bestmove does not match beginning of last PV - move {chosen} from");
            (!last.is_bound() && last.moves().next() != Some(chosen)).then_some((fault, last.line))
        }),
    }
}

fn line_fault(
    check: VariationCheck,
    board: &dyn Board,
    info: Info,
    search: &Search,
) -> Option<String> {
    info.moves().next()?;
    let followed = board.follow(&mut info.moves());
    if let Some(next) = info.moves().nth(followed.plies) {
        return match followed.turn {
            Turn::Seat(_) => Some(format!("Illegal PV move - move {next} from")),
            // Engines are not expected to see that the material is too little.
            Turn::Over(_) if check == VariationCheck::Last || followed.is_dead => None,
            Turn::Over(end) => {
                Some(format!("PV continues after {} - move {next} from", end.reason))
            }
        };
    }
    let (VariationCheck::Mates, Some(Score::Mate(moves))) = (check, info.score()) else {
        return None;
    };
    let is_mating = if search.has_own_scores { moves > 0 } else { moves < 0 };
    let plies = 2 * moves.unsigned_abs() as usize - usize::from(is_mating);
    let fault = match followed.turn {
        _ if info.is_bound() => return None,
        _ if followed.plies < plies => "Incomplete mating PV",
        _ if followed.plies > plies => "Too long mating PV",
        Turn::Over(end) if end.winner.is_some() => return None,
        _ => "Mating PV does not end with checkmate",
    };
    Some(format!("{fault} - from"))
}
