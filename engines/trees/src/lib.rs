//! Studies of minimax on synthetic game trees.
//!
//! ```
//! use joust_core::conformance::{column, run_tool};
//!
//! let tree_bias = &joust_trees::tools()[0];
//! let findings = run_tool(tree_bias, "experiment=branching branchings=20 trees=1000", 1)?;
//! assert!(column(&findings.tables[0], "optimistic")[0] > 60.0);
//! # Ok::<(), joust_core::Invalid>(())
//! ```

mod bias;
mod quiescence;

use joust_core::{OptionSpec, Tool};

/// The studies `tree-bias` and `quiescence`.
pub fn tools() -> Vec<Tool> {
    vec![bias::tool(), quiescence::tool()]
}

/// An option that picks one of some names, or `all` of them.
fn selection(name: &str, names: &[&str], help: &str) -> OptionSpec {
    OptionSpec::choice(name, "all", &[&["all"], names].concat(), help)
}

fn is_selected(selection: &str, name: &str) -> bool {
    selection == "all" || selection == name
}
