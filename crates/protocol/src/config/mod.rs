//! A table's configuration, which its id commits to.

mod cashiers;
mod deal_mode;
mod evm;
mod options;
mod referee_variant;
mod settings;
mod table_config;

pub use self::cashiers::*;
pub use self::deal_mode::*;
pub use self::evm::*;
pub use self::options::*;
pub use self::referee_variant::*;
pub use self::settings::*;
pub use self::table_config::*;
