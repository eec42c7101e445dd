#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| joust::check_table_reader(bytes));
