//! Finding an outside program.

use std::path::{Path, PathBuf};

use joust_core::text::quoted;

use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::Program;
use crate::system::files::path_text;

/// Where Debian puts engines. It is often missing from `PATH`.
const GAME_FOLDERS: &str = "/usr/games:/usr/local/games";

/// Finds a program's executable and its folder.
pub(super) fn locate(program: &mut Program, node: &Node) -> Result<()> {
    let executable = &node.each("command")[0];
    let tree = program.tree.as_deref();
    let whole_path = |given: &Node| tree.unwrap_or(given.folder()).join(".").join(given.string());
    let home = tree.unwrap_or(executable.folder());
    let dir = node.get("dir").map_or_else(|| home.join("."), whole_path);
    let Some(dir) = std::path::absolute(&dir).ok().filter(|dir| dir.is_dir()) else {
        return Err(node.refuse_at("dir", format!("{} is not a folder", dir.display())));
    };
    let listed = node.each("files").iter().flat_map(|it| std::path::absolute(whole_path(it)));
    program.listed = listed.map(|path| path_text(&path)).collect();
    program.path = find(executable, home)?;
    program.dir = dir;
    Ok(())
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
pub(super) fn find(word: &Node, home: &Path) -> Result<PathBuf> {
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
