use super::*;

#[test]
fn every_bundled_tournament_is_read_with_no_file_or_program() {
    for (name, _) in bundle::tournaments() {
        let spec = Spec::from_file(&Registry::builtin(), Path::new(name), &[]).unwrap();
        assert_eq!(spec.name.as_deref(), Some(name));
    }
}

#[test]
fn a_spec_needs_none_of_the_programs_books_and_runs_that_it_names() {
    let text = "
        game.command = './no-rules'
        openings.file = 'no-book.txt'
        tune.options.t = { from = 1, to = 2 }
        [[engine]]
        command = './no-engine'
        git.repo = 'no-repository'
        build = './no-build'
    ";
    let spec = Spec::from_text(&Registry::builtin(), text.to_owned(), &[]).unwrap();
    assert_eq!(spec.entries[0].engine.name, "no-engine");
    assert!(spec.prepare(&Registry::builtin()).err().unwrap().to_string().contains("no-book.txt"));
}

#[test]
fn the_text_of_flags_is_a_file_with_the_same_keys() {
    let mut flags = Node::default();
    flags.set("game.kind", "othello");
    flags.set("limit.depth", 3);
    flags.set_optional("limit.depth", None::<i64>);
    flags.set("engine", vec![toml::toml!(bot = "random"), toml::toml!(bot = "mpc")]);
    let settings = ["sprt={}".to_owned(), "engine.mpc.name=a \"b\"".to_owned()];
    let spec = Spec::read(&Registry::builtin(), flags, None, &settings).unwrap();
    let expected = toml::toml! {
        game.kind = "othello"
        engine = [{ bot = "random" }, { bot = "mpc", name = "a \"b\"" }]
        sprt = {}
    };
    assert_eq!(spec.text().parse::<toml::Table>().unwrap(), expected);
}
