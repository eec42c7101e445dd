//! The files that hold a tuning run's winner.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use joust_core::{Limit, Options};
use serde_json::json;

use crate::config::look_up;
use crate::error::{Error, Result};
use crate::plan::{Engine, EngineKind, LeftOut, Program, Protocol};
use crate::report::site::svg;
use crate::standings::Tuning;
use crate::system::files::{self, path_text};
use crate::system::time::format_duration;

/// Writes the curves and the recommended values, and gives the path of the winner's engine file.
pub(crate) fn write(tuning: &Tuning, engine: &Engine, folder: &Path) -> Result<PathBuf> {
    let mut taken = HashSet::new();
    let plots = super::charts(tuning);
    for (plot, drawing) in plots.iter().zip(svg::draw(&plots)) {
        let name = files::unused_name(&format!("score-{}", plot.chart.x_label), "svg", &mut taken);
        files::write(&folder.join(name), drawing)?;
    }
    let list = options_list(tuning);
    if !list.is_empty() {
        files::write(&folder.join("best.txt"), list)?;
    }
    let winner = folder.join("best.toml");
    let text = toml::to_string(&engine_file(engine, &tuning.recommended));
    files::write(&winner, text.map_err(|cause| Error::writing(&winner, cause))?)?;
    Ok(winner)
}

/// The lines of an `options_file`, with the recommended values. Empty without one.
pub(crate) fn options_list(tuning: &Tuning) -> String {
    let line = |option: &crate::plan::Dimension| {
        let (name, rest) = (&option.name, option.rest_of_line.as_ref()?);
        let kind = if option.integer { "int" } else { "float" };
        Some(format!("{name}, {kind}, {}, {rest}\n", tuning.recommended.get(name)?))
    };
    tuning.tune.options.iter().filter_map(line).collect()
}

fn engine_file(engine: &Engine, best: &Options) -> serde_json::Value {
    let mut file = match &engine.kind {
        EngineKind::Builtin { bot, .. } => json!({"bot": bot}),
        EngineKind::Outside(program) => program_keys(program, &engine.left_out),
        EngineKind::Object { .. } => json!({}),
    };
    file["options"] = json!(engine.options_with(best));
    // A shared limit is left to the tournament that uses the file, unless the protocol needs it.
    if let Some(limit) = &engine.own_limit {
        file["limit"] = limit.clone();
    } else if let (EngineKind::Outside(program), Limit { depth: Some(depth), .. }) =
        (&engine.kind, engine.limit)
        && program.protocol == Protocol::Nboard
    {
        file["limit"] = json!({"depth": depth});
    }
    file
}

fn program_keys(program: &Program, left_out: &LeftOut) -> serde_json::Value {
    // A checkout is made again wherever it is needed, so its paths are given from its top.
    let build = program.git.as_deref().filter(|build| build.repo.is_some());
    let path = |path: &Path| match build.and_then(|it| path.strip_prefix(&it.checkout).ok()) {
        Some(inner) => path_text(&Path::new(".").join(inner)),
        None => path_text(path),
    };
    // Another machine that builds the commit has its own interpreter.
    let name = path_text(Path::new(program.path.file_name().unwrap_or_default()));
    let is_installed = build.is_some() && look_up(&name).as_ref() == Some(&program.path);
    let executable = if is_installed { name } else { path(&program.path) };
    let mut keys = json!({
        "command": ([&[executable], &program.arguments[..]].concat()),
        "dir": path(&program.dir),
        "env": program.env,
    });
    if program.protocol != Protocol::Plain {
        keys["protocol"] = json!(program.protocol);
        keys["startup_timeout"] = json!(format_duration(program.startup_timeout));
        keys["move_timeout"] = json!(format_duration(program.move_timeout));
        // Without the key, a hidden game gets its default again.
        if !program.stays_for_new_deals {
            keys["restart"] = json!(program.restart);
        }
    }
    for (key, paths) in [("files", &program.listed), ("writes", &left_out.outputs)] {
        if !paths.is_empty() {
            keys[key] = paths.iter().map(|text| path(Path::new(text))).collect();
        }
    }
    if let Some(build) = build {
        keys["git"] = json!({"repo": build.repo, "revision": build.commit});
        if !build.command.is_empty() {
            keys["build"] = json!(build.command);
        }
    }
    if let Some(notation) = program.notation.as_ref().filter(|it| it.name != program.protocol) {
        keys["notation"] = json!(notation.name);
    }
    if let Some(bench) = &program.bench {
        keys["bench"] = json!([&[path(&bench.path)], &bench.arguments[..]].concat());
    }
    if program.white_pov {
        keys["white_pov"] = true.into();
    }
    keys
}
