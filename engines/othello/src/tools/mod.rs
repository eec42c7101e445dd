//! What `joust train`, `calibrate`, `openings` and `solve` do for Othello.

mod calibrate;
mod openings;
mod solve;
mod train;

use joust_core::{Invalid, OptionSpec, Options, Seed, Tool, ToolCall};

pub(crate) fn all() -> [Tool; 4] {
    [train::tool(), calibrate::tool(), openings::tool(), solve::tool()]
}

fn seed_option() -> OptionSpec {
    OptionSpec::integer("seed", 1, 0..=i64::MAX, "The source of all randomness")
}

fn seed(options: &Options) -> Seed {
    Seed(options.integer("seed").cast_unsigned())
}

/// Runs `work` with as many of rayon's threads as the call allows.
fn on_threads<T: Send>(
    call: &ToolCall,
    work: impl FnOnce() -> Result<T, Invalid> + Send,
) -> Result<T, Invalid> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(call.threads.max(1)).build();
    pool.map_err(|error| Invalid::new(format!("cannot start {} threads: {error}", call.threads)))?
        .install(work)
}

/// A figure for a table, to so many decimals.
fn rounded(figure: impl Into<f64>, decimals: i32) -> serde_json::Value {
    let scale = 10_f64.powi(decimals);
    ((figure.into() * scale).round() / scale).into()
}
