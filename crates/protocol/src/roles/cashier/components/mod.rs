//! The components of a [`Cashier`](super::Cashier). Each has private state, and none refers to the
//! cashier.

mod attestation_pool;
mod claim_registry;
mod closing_state;
mod dispute_registry;
mod host_link;
mod interval_monitor;
mod log_replica;
mod payout_record;
mod timeout_monitor;
mod vault;

pub(super) use self::attestation_pool::{AttestationPool, get_checkpoint_digest, get_vote_page};
pub(super) use self::claim_registry::ClaimRegistry;
pub(super) use self::closing_state::ClosingState;
pub(super) use self::dispute_registry::DisputeRegistry;
pub(super) use self::host_link::HostLink;
pub use self::interval_monitor::TimeViolation;
pub(super) use self::interval_monitor::{IntervalMonitor, is_time_dependent};
pub use self::log_replica::ClosedPage;
pub(super) use self::log_replica::{LogReplica, PageHistory};
pub(super) use self::payout_record::PayoutRecord;
pub(super) use self::timeout_monitor::{Source, TimeoutMonitor};
pub(super) use self::vault::VaultView;
pub use self::vault::{Vault, VaultStage};
