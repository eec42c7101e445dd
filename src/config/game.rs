//! `[game]`: a registered game, or a rules program.

use std::sync::{Arc, Mutex, PoisonError};

use joust_core::erased::Rules;
use joust_core::{Invalid, Options, Seed};

use super::engine::{Entry, checked_options};
use super::node::{Item, Node};
use super::program;
use super::time::allowance;
use crate::Registry;
use crate::error::Result;
use crate::plan::{EngineKind, Program, Protocol, RulesProgram, defaults};
use crate::protocol::rules::RulesProcess;

pub(super) struct Game {
    pub(super) name: String,
    pub(super) settings: Options,
    pub(super) rules: Arc<dyn Rules>,
    /// The same, but able to check the positions of a book.
    pub(super) book_rules: Arc<dyn Rules>,
    pub(super) program: Option<RulesProgram>,
}

impl Game {
    pub(super) fn read(root: &Node, registry: &Registry) -> Result<Self> {
        let game = root.require("game")?;
        match (game.get("kind"), game.get("command")) {
            (Some(kind), None) => match root.get("referee.rules_timeout") {
                Some(stray) => Err(stray
                    .key_location
                    .refuse("`rules_timeout` applies only to a game with `command`")),
                None => Self::registered(game, kind, registry),
            },
            (None, Some(command)) => Self::of_program(root, game, command, registry),
            (Some(kind), Some(_)) => Err(kind.refuse("a game has `kind` or `command`, not both")),
            (None, None) => Err(game.refuse("`game` needs `kind`, or a rules program's `command`")),
        }
    }

    fn registered(game: &Node, kind: &Node, registry: &Registry) -> Result<Self> {
        let kind = registry.game(&kind.string()).map_err(|error| kind.refuse(error))?;
        let given = game.children().iter().filter(|entry| entry.key != "kind");
        let specs = &kind.info().settings;
        let settings = checked_options(given, specs)?.resolve(specs)?;
        let rules = kind.configure(&settings).map_err(|error| game.refuse(error))?;
        let name = kind.info().name.to_owned();
        Ok(Self { name, settings, book_rules: Arc::clone(&rules), rules, program: None })
    }

    fn of_program(root: &Node, game: &Node, command: &Node, registry: &Registry) -> Result<Self> {
        let given = game.children().iter().filter(|entry| entry.key != "command");
        let options = Node {
            key: "options".to_owned(),
            item: Item::Table(given.cloned().collect()),
            ..game.clone()
        };
        // It is found and hashed as an engine with these options would be.
        let table = Node { item: Item::Table(vec![command.clone(), options]), ..game.clone() };
        let (program, settings, files) = program::locate(&table, Protocol::Jsonl)?;
        let timeout = allowance(root, "referee.rules_timeout")?.unwrap_or(defaults::RULES_TIMEOUT);
        let program = Program { startup_timeout: timeout, ..program };

        let failed = |fault| command.refuse(format!("the rules {fault}"));
        let mut process =
            RulesProcess::greet(&program, &settings, Arc::default()).map_err(failed)?;
        let seed = RulesProgram::chance_seed(Seed::default());
        // A game that is played from a book need have no standard start.
        if root.get("openings.file").is_none_or(|file| file.string() == "none") {
            process.new_game(seed, None).map_err(failed)?;
        }
        let described = process.game.clone();
        let process = Mutex::new(process);
        let check = move |line: &str| {
            let mut process = process.lock().unwrap_or_else(PoisonError::into_inner);
            let session = process.new_game(seed, Some(line));
            let session = session.map_err(|fault| Invalid::new(format!("the rules {fault}")))?;
            session.prompt().map(drop).ok_or_else(|| Invalid::new("this game is already over"))
        };
        // Its records must never be taken for those of a built-in game.
        let name = match registry.game(&described.name) {
            Ok(_) => format!("{} (program)", described.name),
            Err(_) => described.name.clone(),
        };
        Ok(Self {
            name,
            settings,
            rules: described.rules(None),
            book_rules: described.rules(Some(Arc::new(check))),
            program: Some(RulesProgram { program, files, game: described }),
        })
    }

    /// A process that played both games of a pair would know the deal from the other seat.
    pub(super) fn restart_if_hidden(&self, entries: &mut [Entry]) {
        let hidden = self.program.as_ref().is_some_and(|rules| rules.game.hidden);
        for Entry { engine, node, .. } in entries.iter_mut().filter(|_| hidden) {
            if let EngineKind::Outside(program) = &mut engine.kind {
                program.restart = node.flag("restart").unwrap_or(true);
            }
        }
    }
}
