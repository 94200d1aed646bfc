//! Values that every other layer uses: hashes, identities, text, time and errors.

mod address;
mod encoding;
mod format_version;
mod hash;
mod identity;
mod parties;
mod step;
mod text;
mod time;
mod verdict;
mod violation;

pub use self::address::*;
pub use self::encoding::*;
pub use self::format_version::*;
pub use self::hash::*;
pub use self::identity::*;
pub use self::parties::*;
pub use self::step::*;
pub use self::text::*;
pub use self::time::*;
pub use self::verdict::*;
pub use self::violation::*;
