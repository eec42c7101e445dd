//! `[game]`: a registered game, a rules program, or a referee.

use std::sync::Arc;

use joust_core::Options;
use joust_core::erased::Rules;

use super::engine::checked_options;
use super::play::{self, Play};
use super::program;
use super::time::allowance;
use crate::Registry;
use crate::config::tree::{Item, Node};
use crate::error::Result;
use crate::plan::{Description, Program, Protocol, defaults};

pub(crate) struct Game {
    pub(crate) settings: Options,
    /// Until a rules program is greeted, these are what the rules of all such programs share.
    pub(crate) rules: Arc<dyn Rules>,
    pub(crate) program: Option<RulesCommand>,
    /// If the calling program plays it.
    pub(crate) of_caller: Option<Description>,
}

/// A rules program that is not yet found or greeted.
pub(crate) struct RulesCommand {
    pub(crate) program: Program,
    /// The table that an engine with its command and options would have.
    pub(crate) node: Node,
    /// If it is a referee.
    pub(crate) play: Option<Play>,
}

impl Game {
    pub(crate) fn read(root: &Node, registry: &Registry) -> Result<Self> {
        let game = root.require("game")?;
        if play::is_refereed(root) {
            return Self::of_program(root, game, game.require("play")?);
        }
        // Any other game may have settings of these names, but no setting is a list.
        let mut strays = play::KEYS.iter().filter_map(|key| game.get(key));
        if let Some(stray) = strays.find(|stray| stray.value().is_none()) {
            let reason = "is for a referee, whose game has `play` in place of `kind` or `command`";
            return Err(stray.refuse_key(format!("`{}` {reason}", stray.key)));
        }
        match (game.get("kind"), game.get("command")) {
            (Some(kind), None) => match root.get("referee.rules_timeout") {
                Some(stray) => Err(stray
                    .refuse_key("`rules_timeout` applies only to a game with `command` or `play`")),
                None => Self::registered(game, kind, registry),
            },
            (None, Some(command)) => Self::of_program(root, game, command),
            (Some(kind), Some(_)) => Err(kind.refuse("a game has `kind` or `command`, not both")),
            (None, None) => Err(game
                .refuse("`game` needs `kind`, a rules program's `command`, or a referee's `play`")),
        }
    }

    pub(super) fn of_caller(game: Description) -> Self {
        let rules = Arc::new(game.rules());
        Self { settings: Options::default(), rules, program: None, of_caller: Some(game) }
    }

    fn registered(game: &Node, kind: &Node, registry: &Registry) -> Result<Self> {
        let kind = registry.game(&kind.string()).map_err(|error| kind.refuse(error))?;
        let given = game.children().iter().filter(|entry| entry.key != "kind");
        let specs = &kind.info().settings;
        let settings = checked_options(given, specs)?.resolve(specs)?;
        let rules = kind.configure(&settings).map_err(|error| game.refuse(error))?;
        Ok(Self { settings, rules, program: None, of_caller: None })
    }

    fn of_program(root: &Node, game: &Node, command: &Node) -> Result<Self> {
        let mut options = Node { key: "options".to_owned(), ..game.clone() };
        let is_referee = play::is_refereed(root);
        for key in if is_referee { &play::KEYS[..] } else { &["command"] } {
            options.remove(key);
        }
        let mut keys = vec![Node { key: "command".to_owned(), ..command.clone() }];
        // A single value is a setting, as in a board of eight files.
        for key in ["files", "writes"] {
            if game.get(key).is_some_and(|given| given.value().is_none()) {
                keys.extend(options.remove(key));
            }
        }
        keys.push(options);
        let node = Node { item: Item::Table(keys), ..game.clone() };
        let (protocol, timeout) = if is_referee {
            (Protocol::Plain, defaults::GAME_TIMEOUT)
        } else {
            (Protocol::Jsonl, defaults::RULES_TIMEOUT)
        };
        let mut program = program::read(&node, protocol)?;
        let play = is_referee.then(|| play::read(root, &node, &program)).transpose()?;
        program.startup_timeout = allowance(root, "referee.rules_timeout")?.unwrap_or(timeout);
        let unknown = Description {
            name: "this game".to_owned(),
            hidden: false,
            sides: Default::default(),
            margin_unit: None,
            measure: None,
            players: Default::default(),
            protocols: Vec::new(),
        };
        Ok(Self {
            settings: node.values("options").collect(),
            rules: Arc::new(unknown.rules()),
            program: Some(RulesCommand { program, node, play }),
            of_caller: None,
        })
    }
}
