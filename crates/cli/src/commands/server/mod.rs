//! Commands that run or administer a host, a cashier or a directory.

pub mod cashier;
pub mod directory;
pub mod serve;
pub mod store;
