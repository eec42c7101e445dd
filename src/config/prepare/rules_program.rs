//! Finding and greeting a rules program.

use std::sync::{Arc, Mutex, PoisonError};

use joust_core::erased::Rules;
use joust_core::{Invalid, Options, Seed};

use super::files::{Found, Search};
use super::{book, program};
use crate::Registry;
use crate::config::spec::engine::Entry;
use crate::config::spec::game::{Game, RulesCommand};
use crate::config::spec::play::Play;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Description, EngineKind, Program, RulesProgram};
use crate::player::build_bot;
use crate::protocol::rules::RulesProcess;

pub(super) struct Greeted {
    pub(super) program: RulesProgram,
    /// Rules that ask the running program whether each position of a book is valid.
    pub(super) book_rules: Arc<dyn Rules>,
}

pub(super) fn greet(root: &Node, command: RulesCommand, settings: &Options) -> Result<Greeted> {
    let RulesCommand { mut program, node, play } = command;
    program::locate(&mut program, &node)?;
    if let Some(play) = play {
        return referee(program, &node, play);
    }
    let failed = |fault| node.refuse_at("command", format!("the rules {fault}"));
    let start = || RulesProcess::greet(&program, settings, Arc::default()).map_err(failed);
    let (process, Found { files, left_out, layout, .. }) =
        Search::new(&node, Some(&program)).run_around(start)?;
    program.layout = layout.into();
    let adjudication = root.first_of(&["referee.resign", "referee.draw"]);
    if let Some(rule) = adjudication.filter(|_| !process.game.players.is_head_to_head()) {
        return Err(rule.refuse_key("only a game of two opposed seats can be adjudicated"));
    }
    let seed = RulesProgram::chance_seed(Seed::default());
    // A game that is played from a book need have no standard start.
    if root.get("openings.file").is_none_or(book::means_no_book) {
        process.new_game(seed, None).map_err(failed)?;
    }
    let game = process.game.clone();
    let process = Mutex::new(process);
    let check = move |line: &str| {
        let process = process.lock().unwrap_or_else(PoisonError::into_inner);
        let session = process.new_game(seed, Some(line));
        let session = session.map_err(|fault| Invalid::new(format!("the rules {fault}")))?;
        session.next_prompt().map(drop).ok_or_else(|| Invalid::new("this game is already over"))
    };
    let book_rules = Arc::new(game.rules().checking_starts(check));
    Ok(Greeted {
        program: RulesProgram { program, files, left_out, game, whole_games: None },
        book_rules,
    })
}

/// A referee is not greeted, as it does nothing but play. So it takes every line of a book on trust.
fn referee(mut program: Program, node: &Node, play: Play) -> Result<Greeted> {
    let Found { files, left_out, layout, .. } = Search::new(node, Some(&program)).run()?;
    program.layout = layout.into();
    let Play { name, players, whole_games } = play;
    let game = Description {
        name,
        hidden: false,
        sides: players.usual_names(),
        margin_unit: Some("points".to_owned()),
        measure: None,
        players,
        protocols: Vec::new(),
    };
    let book_rules = Arc::new(game.rules());
    let program = RulesProgram { program, files, left_out, game, whole_games: Some(whole_games) };
    Ok(Greeted { program, book_rules })
}

/// Refuses a built-in bot that cannot play the game which the program has turned out to have.
pub(super) fn check_bot(Entry { engine, node, .. }: &Entry, rules: &dyn Rules) -> Result<()> {
    if let EngineKind::Builtin { bot, .. } = &engine.kind {
        build_bot(rules, bot, &engine.options).map_err(|error| node.refuse_at("bot", error))?;
    }
    Ok(())
}

/// The rules program of a `game` table outside any tournament, with its settings.
pub(crate) fn rules_alone(
    registry: &Registry,
    game: Node,
) -> Result<Option<(RulesProgram, Options)>> {
    let mut root = Node::default();
    root.set("game", game);
    let Game { settings, program: Some(command), .. } = Game::read(&root, registry)? else {
        return Ok(None);
    };
    Ok(Some((greet(&root, command, &settings)?.program, settings)))
}
