#![no_main]

use joust_core::archive::read_files;

const MAX_BYTES: u64 = 1 << 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.pgn.gz", "a.pgn.zst", "a.zip"] {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        let mut total = 0;
        // A refusal is fine here.
        let _ = read_files(&path, &["pgn"], MAX_BYTES, |_, part| {
            total += part.len() as u64;
            Ok(())
        });
        assert!(total <= MAX_BYTES);
    }
});
