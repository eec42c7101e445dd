//! `joust list`.

use clap::Args;
use joust_core::OptionSpec;
use joust_core::erased::GameKind;
use serde_json::{Value, json};

use crate::Registry;
use crate::config::bundle;
use crate::error::Result;

/// List the games, their bots with their options, and the bundled tournaments
#[derive(Args)]
#[command(after_help = "Examples:\n  joust list\n  joust list othello")]
pub(super) struct List {
    /// Only this game
    game: Option<String>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

/// The headings of the bundled tournaments, each with its names.
const GROUPS: [(&str, &str); 6] = [
    ("Tournaments to begin with (`joust run NAME` plays one)", "probcut tictactoe tune-t-model"),
    (
        "Tournaments against programs that you install",
        "stockfish-sprt chess-vs-fairymax go-vs-gnugo othello-vs-rhino",
    ),
    (
        "Othello matches",
        "probcut-vs-full-width mpc-vs-full-width mpc-vs-probcut mpc-time-odds endcut-vs-mpc \
         sigma-by-position",
    ),
    ("Othello tuning", "tune-t tune-t-deep tune-t-round-robin tune-mpc"),
    (
        "Chess tournaments",
        "chess-null-move-vs-full-width chess-probcut-vs-full-width chess-mpc-vs-full-width \
         chess-tune-probcut chess-tune-mpc krk-noise",
    ),
    (
        "Go and bridge tournaments",
        "go go-search go-curves bridge bridge-full bridge-alpha-mu bridge-modelling",
    ),
];

fn group_text(heading: &str, names: &str, tournaments: &[(&str, &str)]) -> Option<String> {
    let members = names.split(' ').filter_map(|name| tournaments.iter().find(|it| it.0 == name));
    let lines = members.map(|(name, about)| format!("  {name}: {about}\n"));
    lines.reduce(|all, line| all + &line).map(|lines| format!("{heading}:\n{lines}"))
}

fn option_lines(specs: &[OptionSpec], indent: &str) -> String {
    let line = |spec: &OptionSpec| {
        format!("{indent}{} = {}: {} ({})\n", spec.name, json!(spec.default), spec.help, spec.kind)
    };
    specs.iter().map(line).collect()
}

fn game_text(kind: &GameKind) -> String {
    let game = kind.info();
    let mut text =
        format!("{}: {}\n{}", game.name, game.about, option_lines(&game.settings, "  setting "));
    let extensions: Vec<&str> =
        game.formats.iter().flat_map(|format| format.extensions).copied().collect();
    if !extensions.is_empty() {
        text += &format!("  reads .{}\n", extensions.join(" ."));
    }
    for bot in &game.bots {
        let mark = if bot.oracle { " (oracle)" } else { "" };
        text += &format!("  bot {}{mark}: {}\n", bot.name, bot.about);
        text += &option_lines(&bot.options, "      ");
    }
    text
}

fn options_json(specs: &[OptionSpec]) -> Value {
    specs.iter().map(|spec| json!({"name": spec.name, "default": spec.default, "takes": spec.kind.to_string(), "help": spec.help})).collect()
}

fn game_json(kind: &GameKind) -> Value {
    let game = kind.info();
    let bots = game.bots.iter().map(|bot| json!({"name": bot.name, "about": bot.about, "oracle": bot.oracle, "options": options_json(&bot.options)}));
    let formats: Vec<&str> = game.formats.iter().map(|format| format.name).collect();
    json!({"name": game.name, "about": game.about, "settings": options_json(&game.settings), "formats": formats, "bots": bots.collect::<Value>()})
}

impl List {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let (games, tournaments) = match &self.game {
            Some(name) => (std::slice::from_ref(registry.game(name)?), Vec::new()),
            None => (registry.games(), bundle::tournaments()),
        };
        if self.json {
            let tournaments: Value = tournaments
                .iter()
                .map(|(name, about)| json!({"name": name, "about": about}))
                .collect();
            return super::print_json(
                &json!({"games": games.iter().map(game_json).collect::<Value>(), "tournaments": tournaments}),
            );
        }
        let groups =
            GROUPS.iter().filter_map(|(heading, names)| group_text(heading, names, &tournaments));
        super::print(Vec::from_iter(games.iter().map(game_text).chain(groups)).join("\n"))
    }
}
