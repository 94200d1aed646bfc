//! Player names that a host does not admit.

use crate::primitives::Name;

/// The hex digits of an identity in a label: 64 bits, where the usual 32 could be brute-forced.
pub(crate) const LABEL_DIGIT_COUNT: usize = 16;

/// Why a host does not admit a name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    /// The name has no visible character.
    #[error("the name has no visible character; choose another")]
    Blank,
    /// The name ends like the label that tells look-alike names apart.
    #[error("a name cannot end in # and {LABEL_DIGIT_COUNT} or more characters; choose another")]
    ImitatesLabel,
    /// Another player's name looks the same.
    #[error("the name {name} is taken: it looks like {existing}")]
    LookAlike {
        /// The requested name.
        name: Name,
        /// The other player's name.
        existing: Name,
    },
}
