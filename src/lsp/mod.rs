//! The language server.

pub fn serve() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
