//! The rules, against published counts and known games.

use joust_core::{Limit, Options, conformance};

#[test]
fn the_game_and_its_bots_conform() {
    conformance::check(joust_othello::package(), &Options::default(), Limit::nodes(2000));
}
