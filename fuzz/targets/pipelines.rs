#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| foldwright_fuzz::pipelines(input));
