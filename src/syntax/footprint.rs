//! What the reading of an entry depended on, so that a reparse knows when it can take the entry over.

/// Everything that the reading of an entry, or of a run of them, depended on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    /// How many bytes from its start were looked at.
    pub reach: u32,
    /// The kind and indentation of its container.
    pub frame: u32,
    /// A hash of all the containers around it if recovery consulted them, else [`Footprint::ANYWHERE`].
    pub stack: u32,
    /// The least indentation of what follows an entry, which may put that outside another container.
    pub column: u16,
    /// Whether trusting indentation over brackets could have given another reading.
    pub layout_matters: bool,
}

impl Footprint {
    pub const ANYWHERE: u32 = 0;
    pub const NOWHERE: u32 = 1;
    pub const NEVER: Footprint =
        Footprint { reach: 0, frame: 0, stack: Self::NOWHERE, column: 0, layout_matters: false };

    /// The footprint of this part and `next`, which starts `distance` bytes later.
    pub fn followed_by(self, next: Footprint, distance: u32) -> Footprint {
        let stack = match (self.stack, next.stack) {
            (Self::ANYWHERE, stack) | (stack, Self::ANYWHERE) => stack,
            (left, right) if left == right => left,
            _ => Self::NOWHERE,
        };
        Footprint {
            reach: self.reach.max(distance + next.reach),
            frame: self.frame,
            stack,
            column: self.column.min(next.column),
            layout_matters: self.layout_matters || next.layout_matters,
        }
    }
}
