//! The other end of the protocol: what it can do, how it names files and places, and how it is reached.

mod abilities;
mod outbox;
mod positions;
pub mod transport;
mod uri;

pub use abilities::Abilities;
pub use outbox::Outbox;
pub use positions::Positions;
pub use uri::{path_of, uri_of};

use ropey::Rope;

/// The editor, or whichever program started us.
pub struct Editor {
    pub abilities: Abilities,
    pub outbox: Outbox,
}

impl Editor {
    pub fn positions<'a>(&self, text: &'a Rope) -> Positions<'a> {
        Positions { text, unit: self.abilities.unit, skipped: 0 }
    }
}
