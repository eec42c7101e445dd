//! A tournament harness for game engines.
