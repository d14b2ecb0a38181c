fn main() -> std::process::ExitCode {
    stateward::main()
}
