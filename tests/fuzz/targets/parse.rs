#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| stateward::fuzzing::parse_target(text));
