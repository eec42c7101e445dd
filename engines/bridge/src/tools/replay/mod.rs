//! `joust study bridge-replay`: real players' games, with and without a model of the defenders.

mod findings;
mod history;

use joust_core::archive::BadRecords;
use joust_core::study::trials;
use joust_core::{Findings, Invalid, Observer, OptionSpec, Tool, ToolCall, ToolKind};

use self::history::{Game, Prepared};
use crate::bots::{Defence, Style, replay};
use crate::play::TRICKS;
use crate::{Solver, imps};

/// The declarers that take over. The first has no model, and the rest have those of [`Prepared`].
const DECLARERS: [&str; 4] = ["no model", "class's rules", "no styles", "own notebook"];

pub(super) fn tool() -> Tool {
    let defence = "Who defends once the play has left the record";
    let earlier = "The earlier boards that a player needs before it is modelled";
    Tool {
        kind: ToolKind::Study,
        name: "bridge-replay",
        about: "Replays real players' last tricks with and without a model of the defenders",
        inputs: Some("PBN or LIN files, or folders of them, with names and play records"),
        product: None,
        options: vec![
            OptionSpec::integer(
                "tricks",
                7,
                2..=TRICKS as i64,
                "The last tricks, which are replayed",
            ),
            OptionSpec::integer(
                "games",
                2000,
                2..=1_000_000,
                "The most games to replay, evenly spread",
            ),
            OptionSpec::integer("earlier", 5, 0..=1_000_000, earlier),
            OptionSpec::integer("samples", 32, 1..=10_000, "The most deals solved for each card"),
            OptionSpec::choice("defence", "monte-carlo", &["monte-carlo", "double-dummy"], defence),
            OptionSpec::seed(),
            BadRecords::option(),
        ],
        run,
    }
}

/// How a result differs from the real declarer's.
#[derive(Clone, Copy)]
struct Change {
    tricks: f64,
    imps: f64,
}

/// One game's results.
struct Replayed {
    /// The deal's number, which all its tables share.
    deal: usize,
    by_declarer: [Change; DECLARERS.len()],
    /// If both sides had played double dummy from there.
    at_best: Change,
    /// The class that both defenders have, if they share one.
    class: Option<Style>,
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let number = |name: &str| call.options.integer(name) as usize;
    let (prelude, earlier) = (4 * (TRICKS - number("tricks")), number("earlier"));
    let (mut records, mut games) = (0, Vec::new());
    super::each_board(call, observer, |record| {
        records += 1;
        games.extend(Game::of(&record));
    })?;
    if games.is_empty() {
        return Err(Invalid::new(format!("none of the {records} records has both names and play")));
    }
    history::put_in_order(&mut games);

    let fit: Vec<usize> = (0..games.len()).filter(|&at| games[at].fits(prelude, earlier)).collect();
    if fit.len() < 2 {
        return Err(Invalid::new(format!(
            "{} of the {} games with names and play can be replayed, and it takes two: a game \
             needs a result, play into the last {} tricks (--tricks), and {earlier} earlier boards \
             for each defender (--earlier)",
            fit.len(),
            games.len(),
            number("tricks"),
        )));
    }
    let count = number("games").min(fit.len());
    let chosen: Vec<usize> = (0..count).map(|nth| fit[nth * fit.len() / count]).collect();
    let (foresight, prepared) = history::follow(&games, &chosen, earlier, observer);

    let defence = match call.options.text("defence") {
        "double-dummy" => Defence::DoubleDummy,
        _ => Defence::MonteCarlo,
    };
    let trial = |Prepared { at, deal, beliefs, class }: &Prepared| {
        let (game, seed) = (&games[*at], call.seed().numbered(*at as u64));
        let models = std::array::from_fn(|nth| nth.checked_sub(1).map(|nth| &beliefs[nth]));
        let tricks =
            models.map(|it| replay(&game.state, prelude, it, defence, number("samples"), seed));
        Replayed {
            deal: *deal,
            by_declarer: tricks.map(|tricks| change(game, tricks)),
            at_best: change(game, at_best(game, prelude)),
            class: *class,
        }
    };
    let replayed = trials("games replayed", &prepared, call.threads, observer, trial);
    let scope = format!(
        "{records} records: {} with names and play, {} fit to replay, and {count} replayed over \
         the last {} tricks.",
        games.len(),
        fit.len(),
        number("tricks"),
    );
    Ok(findings::of(scope, &replayed, &foresight))
}

fn change(game: &Game, tricks: u8) -> Change {
    let real = game.tricks.unwrap_or(tricks);
    let score = |tricks| game.state.play.contract.score(tricks, game.state.vulnerability);
    let imps = imps(score(tricks) - score(real)).into();
    Change { tricks: f64::from(tricks) - f64::from(real), imps }
}

fn at_best(game: &Game, prelude: usize) -> u8 {
    let (play, _) = game.state.play.history().nth(prelude).expect("the game fits");
    let position = play.position(&game.state.deal.0);
    play.declarer_tricks + Solver::new().tricks(&position, play.contract.declarer, None)
}
