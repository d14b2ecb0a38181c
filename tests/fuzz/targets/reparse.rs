#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| stateward::fuzzing::reparse_target(input));
