//! The encoding of a cashier's durable state.
//!
//! It is the concatenation of the components' Borsh encodings, so their order here and the order of
//! their fields are part of the stored format. The open page is omitted, because no checkpoint
//! depends on it.

use std::io;

use borsh::BorshDeserialize;

use super::Cashier;
use super::components::{
    AttestationPool, ClosingState, DisputeRegistry, IntervalMonitor, PageHistory, PayoutRecord,
};
use crate::config::VerifiedTableConfig;
use crate::primitives::{Millis, decode, encode};

pub(super) struct CashierSnapshot {
    pub history: PageHistory,
    pub attestations: AttestationPool,
    pub closing: ClosingState,
    pub payouts: PayoutRecord,
    pub disputes: DisputeRegistry,
    /// Present only for a sit-and-go, and never in a snapshot written by release 0.1.0.
    pub intervals: Option<IntervalMonitor>,
}

impl CashierSnapshot {
    /// Returns the state of a cashier that has received no entry.
    pub fn new(config: &VerifiedTableConfig) -> Self {
        Self {
            history: PageHistory::new(config),
            attestations: AttestationPool::default(),
            closing: ClosingState::default(),
            payouts: PayoutRecord::default(),
            disputes: DisputeRegistry::default(),
            intervals: None,
        }
    }

    pub fn decode(mut bytes: &[u8]) -> io::Result<Self> {
        let (history, attestations, closing, payouts, disputes) =
            BorshDeserialize::deserialize(&mut bytes)?;
        let intervals = if bytes.is_empty() { None } else { Some(decode(bytes)?) };
        Ok(Self { history, attestations, closing, payouts, disputes, intervals })
    }
}

impl Cashier {
    /// Returns the bytes that [`CashierSnapshot::decode`] reads.
    pub(super) fn encode_snapshot(&mut self, now: Millis) -> Vec<u8> {
        let mut bytes = encode(&(
            self.log.history(),
            &self.attestations,
            &self.closing,
            &self.payouts,
            &self.disputes,
        ));
        if self.get_config().settings.tournament.is_some() {
            self.intervals.prepare_snapshot(&self.timeout_monitor, now);
            bytes.extend(encode(&self.intervals));
        }
        bytes
    }
}
