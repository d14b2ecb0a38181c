//! Adding stateward to a tool's settings.
