//! Finding an outside program, and hashing the files that it names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use joust_core::text::quoted;

use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Engine, Program};
use crate::system::hash::{HashedFile, hashed};

/// Where Debian puts engines. It is often missing from `PATH`.
const GAME_FOLDERS: &str = "/usr/games:/usr/local/games";

/// Finds a program's executable and its folder, and gives the files that it depends on.
pub(super) fn locate(program: &mut Program, node: &Node) -> Result<BTreeMap<String, HashedFile>> {
    let command = node.each("command");
    let executable = &command[0];
    // The paths of a program that was built from a commit start at its checkout.
    let checkout = program.git.as_ref().map(|build| build.checkout.as_path());
    let home = checkout.unwrap_or(executable.folder());
    let dir = match node.get("dir") {
        Some(dir) => checkout.unwrap_or(dir.folder()).join(dir.string()),
        None => home.join("."),
    };
    let Some(dir) = std::path::absolute(&dir).ok().filter(|dir| dir.is_dir()) else {
        return Err(node.refuse_at("dir", format!("{} is not a folder", dir.display())));
    };
    let path = find(executable, home)?;
    let hashed_program = hashed(&path).map_err(|error| executable.refuse(error))?;
    let mut files = BTreeMap::from([(Engine::PROGRAM_ROLE.to_owned(), hashed_program)]);

    // A script or a network is as much the engine as the program that loads it. A log is not.
    let arguments = command.iter().enumerate().skip(1);
    let arguments = arguments.map(|(index, argument)| (format!("argument {index}"), argument));
    let options =
        node.each("options").iter().map(|option| (Engine::file_role(&option.key), option));
    for (role, given) in arguments.chain(options) {
        let file = dir.join(given.string());
        if file.is_file() && !is_log(&given.key, &file) {
            files.insert(role, hashed(&file).map_err(|error| given.refuse(error))?);
        }
    }
    program.path = path;
    program.dir = dir;
    Ok(files)
}

pub(super) fn is_log(key: &str, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let words = format!("{key} {name}").to_ascii_lowercase();
    words.split(|c: char| !c.is_ascii_alphabetic()).any(|word| matches!(word, "log" | "logfile"))
}

/// The installed program of this name.
pub(crate) fn look_up(name: &str) -> Option<PathBuf> {
    let installed =
        || which::which(name).or_else(|_| which::which_in(name, Some(GAME_FOLDERS), "/"));
    own_python(name).or_else(|| installed().ok())
}

/// The Python of the virtual environment that joust is installed in. It has joust's package, even
/// if that environment is not the active one.
fn own_python(name: &str) -> Option<PathBuf> {
    if !["python", "python3"].contains(&name) {
        return None;
    }
    let joust = std::env::current_exe().ok()?;
    let python = joust.with_file_name(name);
    (joust.ancestors().nth(2)?.join("pyvenv.cfg").is_file() && python.is_file()).then_some(python)
}

/// A word with a slash is a path from `home`. Any other is looked up on `PATH`.
fn find(word: &Node, home: &Path) -> Result<PathBuf> {
    let text = word.string();
    let beside = home.join(&text);
    let found = if text.contains('/') {
        std::path::absolute(&beside).ok().and_then(|path| which::which(path).ok())
    } else {
        look_up(&text)
    };
    found.and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
        let advice = match (text.contains('/'), beside.is_file()) {
            (true, true) => format!("{} is not executable", beside.display()),
            (false, true) => format!("for the one beside this file, write `./{text}`"),
            _ if text.contains(' ') => {
                "list its arguments one by one, as no shell is used".to_owned()
            }
            (true, false) => format!("there is no file {}", beside.display()),
            (false, false) => {
                "it is neither on PATH nor in /usr/games or /usr/local/games; is it installed? \
                 A built-in bot is named with `bot`, not with `command`"
                    .to_owned()
            }
        };
        word.refuse(format!("the program {} was not found: {advice}", quoted(&text)))
    })
}
