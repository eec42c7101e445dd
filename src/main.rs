//! The `joust` command.

fn main() -> std::process::ExitCode {
    joust::main(joust::Registry::builtin())
}
