//! The life cycle of a vault.

use cutcard_protocol::funding::Checkpoint;

use super::Vault;

/// A stage of a vault's life cycle. Times are block timestamps, in Unix seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "stage", rename_all = "snake_case")]
pub enum Stage {
    /// The vault has not been opened.
    Unopened,
    /// The vault accepts deposits and checkpoints.
    Open {
        /// Earliest time at which an exit may start. A checkpoint postpones it.
        exit_from: u64,
    },
    /// An exit has started: only a newer checkpoint keeps the vault open.
    Exiting {
        /// Time at which the vault closes.
        closes_at: u64,
    },
    /// Every account can withdraw its whole claim.
    Closed,
}

impl Vault {
    /// Returns whether a checkpoint with `page` and `closing` is newer than the vault's last one.
    pub fn is_behind(&self, page: u64, closing: bool) -> bool {
        !self.checkpointed || page > self.page || (closing && page == self.page)
    }

    /// Returns whether the contract would accept `checkpoint` at the chain time `now`.
    pub fn would_accept(&self, checkpoint: &Checkpoint, now: u64) -> bool {
        matches!(self.get_stage(now), Stage::Open { .. } | Stage::Exiting { .. })
            && self.is_behind(checkpoint.page, checkpoint.closing)
    }

    /// Returns the stage at `now`, the timestamp of the block in which the vault was read.
    pub fn get_stage(&self, now: u64) -> Stage {
        match self.closesAt.to::<u64>() {
            _ if self.quorum == 0 => Stage::Unopened,
            0 => Stage::Open { exit_from: self.heardAt.to::<u64>() + u64::from(self.timeout) },
            closes_at if now < closes_at => Stage::Exiting { closes_at },
            _ => Stage::Closed,
        }
    }
}

impl Stage {
    /// Describes the stage to a player, at the chain time `now`.
    pub fn format_description(self, now: u64) -> String {
        match self {
            Self::Unopened => "The vault has had no deposit yet.".into(),
            Self::Open { exit_from } if exit_from <= now => {
                "The vault is open, and an exit may start.".into()
            }
            Self::Open { exit_from } => {
                format!("The vault is open. An exit may start in {} s.", exit_from - now)
            }
            Self::Exiting { closes_at } => format!(
                "An exit is under way. The vault closes in {} s, unless a newer checkpoint is \
                brought.",
                closes_at.saturating_sub(now)
            ),
            Self::Closed => {
                "The vault has closed, and everyone may withdraw all that is theirs.".into()
            }
        }
    }
}
