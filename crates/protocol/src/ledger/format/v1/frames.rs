//! Format 1's layouts of the frame payloads.

use std::sync::Arc;

use crate::config::SignedTableConfig;
use crate::entry::Entry;
use crate::ledger::{Header, OpenPage, Page, SignedLogHash, Trailer};
use crate::primitives::{Hash, Signature};
use crate::state::TableState;
use crate::table::LogPosition;

impl_borsh!(Header, Page, OpenPage, SignedLogHash, Trailer);

define_struct!(Header { config: SignedTableConfig, first_page: u64 });
define_struct!(Page { initial_state: Arc<TableState>, entries: Vec<Entry> });
define_struct!(OpenPage { page: Page, signed_log_hash: SignedLogHash });
define_struct!(SignedLogHash { position: LogPosition, log_hash: Hash, signature: Signature });
define_struct!(LogPosition { page: u64, entries: u32 });
define_struct!(Trailer { pages: u64, head: Hash, signature: Signature });
