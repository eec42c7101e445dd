//! The engines of a run.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use joust_core::text::quoted;
use joust_core::{Clock, Dialects, Limit, Memory, Options, Value};
use serde::{Deserialize, Serialize};

use super::definition::is_default;
use super::{Files, Layout, LeftOut, Notation, Overtime, Role, SandboxPaths};
use crate::system::files::serialize_path;
use crate::system::hash::HashedFile;
use crate::system::sandbox::Confinement;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Engine {
    pub(crate) name: String,
    /// Its name in the file, where a league or a contest has made it a later version of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) version_of: Option<String>,
    #[serde(flatten)]
    pub(crate) kind: EngineKind,
    pub(crate) options: Options,
    /// A clock's `remaining` and `moves_to_go` are those of one whole period.
    pub(crate) limit: Limit,
    /// With it, the limit has a clock, if only one with no time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) overtime: Option<Overtime>,
    /// The periods that follow the limit's clock, in order. The last period of all is repeated.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) later_periods: Vec<Clock>,
    /// The `limit` of its own table, as it was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) own_limit: Option<serde_json::Value>,
    pub(crate) files: Files,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) left_out: LeftOut,
    /// What it knows of each opponent before the first game.
    pub(crate) memories: BTreeMap<String, Memory>,
}

/// The name that `dev#2` is a version of, and its number. Any other name is its own first version.
pub(crate) fn split_version(name: &str) -> (&str, u32) {
    let later = name.rsplit_once('#').and_then(|(first, number)| {
        Some((first, number.parse().ok().filter(|&number| number > 1)?))
    });
    later.unwrap_or((name, 1))
}

impl Engine {
    /// The role of an outside engine's executable among its files.
    pub(crate) const PROGRAM_ROLE: &str = "program";

    /// An engine with no limit, files or memories.
    pub(crate) fn new(name: String, kind: EngineKind, options: Options) -> Self {
        Self {
            name,
            version_of: None,
            kind,
            options,
            limit: Limit::default(),
            overtime: None,
            later_periods: Vec::new(),
            own_limit: None,
            files: Files::new(),
            left_out: LeftOut::default(),
            memories: BTreeMap::new(),
        }
    }

    /// The role of the file that an option names.
    pub(crate) fn file_role(option: &str) -> String {
        Role::Option.of(option.to_lowercase())
    }

    pub(crate) fn name_in_file(&self) -> &str {
        self.version_of.as_ref().unwrap_or(&self.name)
    }

    pub(crate) fn program(&self) -> Option<&Program> {
        if let EngineKind::Outside(program) = &self.kind { Some(program) } else { None }
    }

    pub(crate) fn build(&self) -> Option<&Build> {
        self.program()?.git.as_deref()
    }

    /// A commit stands for the files of its checkout, since building it again need not give the same bytes.
    pub(crate) fn files_apart_from_commit(&self) -> impl Iterator<Item = (&String, &HashedFile)> {
        self.files.iter().filter(|(_, file)| {
            self.build().is_none_or(|build| !file.path.starts_with(&build.checkout))
        })
    }

    /// Whether an option names a file outside its commit, to which each machine has its own path.
    pub(crate) fn names_local_file(&self, option: &str) -> bool {
        self.files_apart_from_commit().any(|(role, _)| *role == Self::file_role(option))
    }

    pub(crate) fn has_bench(&self) -> bool {
        self.program().is_some_and(|program| program.bench.is_some())
    }

    /// Whether its memory changes during the run.
    pub(crate) fn learns(&self) -> bool {
        matches!(self.kind, EngineKind::Builtin { learns: true, frozen: false, .. })
    }

    pub(crate) fn is_oracle(&self) -> bool {
        matches!(self.kind, EngineKind::Builtin { oracle: true, .. })
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.limit.clock.is_some() || self.limit.move_time.is_some()
    }

    /// Its limit, unless that is a default which its protocol does not pass on.
    pub(crate) fn limit_in_force(&self) -> Limit {
        match &self.kind {
            EngineKind::Outside(Program {
                protocol: Protocol::Gtp, limit_is_given: false, ..
            }) if !self.is_timed() => Limit::default(),
            _ => self.limit,
        }
    }

    pub(crate) fn with_limit_of(&self, other: &Self) -> Self {
        let later_periods = other.later_periods.clone();
        Self { limit: other.limit, overtime: other.overtime, later_periods, ..self.clone() }
    }

    /// Every period of its clock, in order.
    pub(crate) fn periods(&self) -> impl Iterator<Item = &Clock> {
        self.limit.clock.iter().chain(&self.later_periods)
    }

    /// Whether it takes an opening's moves to be among those of its clock's period.
    pub(crate) fn counts_opening_moves(&self) -> bool {
        matches!(self.kind, EngineKind::Outside(Program { protocol: Protocol::Xboard, .. }))
    }

    /// Whether it may play differently when an opening comes round again.
    pub(crate) fn is_known_to_vary(&self) -> bool {
        self.learns() || matches!(self.kind, EngineKind::Builtin { randomised: true, .. })
    }

    pub(crate) fn bot_revision(&self) -> Option<(&str, u32)> {
        match &self.kind {
            EngineKind::Builtin { bot, revision, .. } => Some((bot, *revision)),
            EngineKind::Outside(_) | EngineKind::Object { .. } => None,
        }
    }

    pub(crate) fn unset_options(&self) -> &[String] {
        match &self.kind {
            EngineKind::Builtin { unset, .. } => unset,
            _ => &[],
        }
    }

    /// Its options with some changed.
    pub(crate) fn options_with(&self, changes: &Options) -> Options {
        self.options
            .iter()
            .chain(changes.iter())
            .map(|(name, value)| (name, value.clone()))
            .collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "a run has few engines")]
pub(crate) enum EngineKind {
    Builtin {
        bot: String,
        oracle: bool,
        randomised: bool,
        learns: bool,
        frozen: bool,
        revision: u32,
        /// The options that the file left unset.
        #[serde(default)]
        unset: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        move_timeout: Option<Duration>,
    },
    Outside(Program),
    /// An object of the calling program, with the version that its user has given it.
    Object {
        // With this the key must be there, or any damaged engine would be read as an object.
        #[serde(deserialize_with = "Option::deserialize")]
        object: Option<String>,
        /// Without a version, this tells it from the objects of every other call.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        call: Option<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Program {
    /// The executable that the command's first word was found to mean.
    #[serde(serialize_with = "serialize_path")]
    pub(crate) path: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) protocol: Protocol,
    /// How it is told the game of a rules program, unless it speaks JSON lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) notation: Option<Notation>,
    #[serde(serialize_with = "serialize_path")]
    pub(crate) dir: PathBuf,
    /// The command that builds it from an entrant's files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) build: Vec<String>,
    /// The folder that it was built in, at which the paths in its table start.
    #[serde(skip)]
    pub(crate) tree: Option<PathBuf>,
    /// The whole paths of what `files` names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) listed: Vec<String>,
    #[serde(skip)]
    pub(crate) layout: Arc<Layout>,
    pub(crate) env: BTreeMap<String, String>,
    /// Whether a game gets a new process.
    pub(crate) restart: bool,
    /// Whether `restart` is only to hide deals, so that a process will do if it has not seen this one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) stays_for_new_deals: bool,
    /// Whether its scores are the first side's, whichever side it has.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) white_pov: bool,
    pub(crate) startup_timeout: Duration,
    pub(crate) move_timeout: Duration,
    /// Whether the file gives it a limit, as opposed to the game's default for its own bots.
    #[serde(default)]
    pub(crate) limit_is_given: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) git: Option<Box<Build>>,
    /// It changes no game, and so is not stored.
    #[serde(skip)]
    pub(crate) bench: Option<Bench>,
    /// In a contest. It follows from where files lie, and so is not stored.
    #[serde(skip)]
    pub(crate) confinement: Option<Arc<Confinement>>,
    /// What its confinement is made from, so that a pair can be played again without the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) sandbox_paths: SandboxPaths,
    /// What it called itself in the handshake.
    pub(crate) identity: String,
}

/// The command that runs a program's own benchmark.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bench {
    pub(crate) path: PathBuf,
    pub(crate) arguments: Vec<String>,
}

/// The commit that a program was built from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Build {
    /// The repository's whole path, or its address without a login. Formats 1 and 2 lack it.
    #[serde(default)]
    pub(crate) repo: Option<String>,
    pub(crate) commit: String,
    #[serde(skip)]
    pub(crate) message: String,
    pub(crate) command: Vec<String>,
    #[serde(serialize_with = "serialize_path")]
    pub(crate) checkout: PathBuf,
    /// While this is open, no other launch is given the checkout.
    #[serde(skip)]
    pub(crate) _lease: Option<Arc<File>>,
}

/// The usual programs that run another, by their names without a version.
const INTERPRETERS: &[&str] = &[
    "bash", "bun", "dash", "deno", "dotnet", "env", "java", "julia", "lua", "luajit", "mono",
    "node", "perl", "php", "pypy", "python", "Rscript", "ruby", "sh", "uv", "zsh",
];

impl Program {
    /// Whether a process of it may play more than one game.
    pub(crate) fn is_reused(&self) -> bool {
        !self.restart || self.stays_for_new_deals
    }

    pub(crate) fn is_interpreter(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        INTERPRETERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
    }

    /// Whether a file in this role, if it is a binary, is compiled from the engine's own source.
    pub(crate) fn may_be_compiled(&self, role: &str) -> bool {
        // An argument is the engine itself where the program is a wrapper, such as `nice`.
        [Role::Module, Role::Argument].iter().any(|kind| kind.is_kind_of(role))
            || role == Engine::PROGRAM_ROLE && !self.is_interpreter()
    }

    /// Whether each machine of a cluster may have its own of this file.
    pub(crate) fn may_differ_in(&self, role: &str, file: &HashedFile) -> bool {
        let is_interpreter = role == Engine::PROGRAM_ROLE && self.is_interpreter();
        let may_be_own_build = self.may_be_compiled(role) || Role::Within.is_kind_of(role);
        is_interpreter || file.is_binary && may_be_own_build
    }

    /// Whether the option stands in an argument as `{name}`, instead of being sent by protocol.
    pub(crate) fn takes_as_argument(&self, option: &str) -> bool {
        self.arguments.iter().any(|argument| argument.contains(&format!("{{{option}}}")))
    }

    /// Says why an option cannot reach the program, if it has no protocol to be sent by.
    pub(crate) fn check_takes(&self, option: &str) -> Result<(), String> {
        if self.protocol != Protocol::Plain || self.takes_as_argument(option) {
            return Ok(());
        }
        let placeholder = quoted(&format!("{{{option}}}"));
        Err(format!("a referee's player gets an option only where its `command` has {placeholder}"))
    }

    /// The program as one of the games at once starts it, with that game's number for `{slot}`.
    /// In the arguments, an option of that name comes first.
    pub(crate) fn in_slot(&self, slot: usize, options: &Options) -> Self {
        let mut program = self.clone();
        let arguments = program.arguments.iter_mut().filter(|_| options.get("slot").is_none());
        for text in arguments.chain(program.env.values_mut()) {
            *text = text.replace("{slot}", &slot.to_string());
        }
        program
    }

    /// The arguments with the options' values put in.
    pub(crate) fn arguments_with(&self, options: &Options) -> Vec<String> {
        let fill = |text: String, (name, value): (&str, &Value)| {
            text.replace(&format!("{{{name}}}"), &value.to_string())
        };
        self.arguments.iter().map(|argument| options.iter().fold(argument.clone(), fill)).collect()
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protocol {
    Uci,
    #[value(skip)]
    Usi,
    #[value(skip)]
    Uai,
    #[value(skip)]
    Ucci,
    #[value(skip)]
    Xboard,
    Gtp,
    Nboard,
    Jsonl,
    /// It is only a command line, which a referee starts and talks to.
    #[value(skip)]
    Plain,
}

impl Protocol {
    /// Those that may fit the game of a rules program.
    pub(crate) const FOR_RULES_PROGRAMS: [Self; 7] =
        [Self::Jsonl, Self::Uci, Self::Usi, Self::Uai, Self::Ucci, Self::Xboard, Self::Gtp];

    /// Those that fit a game, the most usual first.
    pub(crate) fn offered(dialects: &Dialects) -> Vec<Self> {
        let all = [
            (Self::Uci, dialects.uci),
            (Self::Xboard, dialects.uci),
            (Self::Gtp, dialects.gtp.is_some()),
            (Self::Nboard, dialects.nboard),
            (Self::Jsonl, true),
        ];
        all.into_iter().filter_map(|(protocol, fits)| fits.then_some(protocol)).collect()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Uci => "uci",
            Self::Usi => "usi",
            Self::Uai => "uai",
            Self::Ucci => "ucci",
            Self::Xboard => "xboard",
            Self::Gtp => "gtp",
            Self::Nboard => "nboard",
            Self::Jsonl => "jsonl",
            Self::Plain => "plain",
        }
    }
}
