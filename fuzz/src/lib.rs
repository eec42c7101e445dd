//! What the fuzz targets share.

/// A target that gives any bytes to one reader of a game, and checks what comes out.
#[macro_export]
macro_rules! reader {
    ($package:expr, $format:literal) => {
        use std::sync::{Arc, LazyLock};

        use joust_core::erased::{GameKind, Rules};

        static RULES: LazyLock<Arc<dyn Rules>> = LazyLock::new(|| {
            GameKind::from($package).configure(&Default::default()).expect("the defaults are valid")
        });

        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
            joust_core::conformance::check_reader(&**RULES, $format, bytes);
        });
    };
}
