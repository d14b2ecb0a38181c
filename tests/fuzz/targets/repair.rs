#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(stateward::fuzzing::mend(text)));
