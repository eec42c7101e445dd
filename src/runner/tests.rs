use super::Run;
use crate::Registry;
use crate::plan::Plan;

/// The format `ring` has nothing but its definition and its line in the table of formats.
#[test]
fn a_new_format_is_read_played_stored_and_grown() {
    let folder = tempfile::tempdir().unwrap();
    let play = |engines: usize| {
        let engines: Vec<String> =
            (0..engines).map(|name| format!("{{ bot = 'random', name = '{name}' }}")).collect();
        let text = format!(
            "game.kind = 'tictactoe'\nschedule = {{ format = 'ring', pairs = 3 }}\nengine = [{}]",
            engines.join(", ")
        );
        let plan = Plan::from_text(&Registry::builtin(), text, &[]).unwrap();
        let figures = Run::new(plan).folder(folder.path()).play().unwrap().figures;
        (figures.complete, figures.pairings.len(), figures.games)
    };
    assert_eq!(play(4), (true, 4, 24));
    // The newcomer plays both its neighbours, and no pair is played twice.
    assert_eq!(play(5), (true, 6, 36));
}
