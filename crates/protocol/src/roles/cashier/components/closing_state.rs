//! A cashier's progress in closing a table without its host.
//!
//! A request or the host's misbehavior leads to votes, a quorum of votes opens the closing window,
//! and after the window each cashier signs one closing checkpoint.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::config::TableConfig;
use crate::messages::Mail;
use crate::primitives::Millis;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct ClosingState {
    /// The message that proves that the host has signed two histories.
    fork_proof: Option<Mail>,
    /// How many pages a quorum is known to have certified, from a page beyond this cashier's log.
    certified_page_count: u64,
    /// Whether a quorum has voted to close.
    is_closing: bool,
    /// Whether this cashier has signed its one closing checkpoint.
    has_signed_checkpoint: bool,
    /// Whether a player has asked this or another cashier to close during the current silence.
    #[borsh(skip)]
    is_close_requested: bool,
    /// When the closing window opened. It opens again after a restart.
    #[borsh(skip)]
    window_opened_at: Millis,
}

fn get_window_duration(config: &TableConfig) -> Millis {
    config.get_cashiers().map_or(0, |cashiers| cashiers.window)
}

impl ClosingState {
    pub fn is_forked(&self) -> bool {
        self.fork_proof.is_some()
    }

    pub fn get_fork_proof(&self) -> Option<&Mail> {
        self.fork_proof.as_ref()
    }

    /// Returns `false`, and retains the first proof, if one is already recorded.
    pub fn record_fork_proof(&mut self, proof: &Mail) -> bool {
        let is_first = !self.is_forked();
        self.fork_proof.get_or_insert_with(|| proof.clone());
        is_first
    }

    pub fn certified_page_count(&self) -> u64 {
        self.certified_page_count
    }

    pub fn set_certified_page_count(&mut self, page_count: u64) {
        self.certified_page_count = page_count;
    }

    pub fn is_close_requested(&self) -> bool {
        self.is_close_requested
    }

    pub fn request_close(&mut self) {
        self.is_close_requested = true;
    }

    pub fn cancel_close_request(&mut self) {
        self.is_close_requested = false;
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing
    }

    /// Records a quorum of votes, which opens the closing window.
    pub fn start_closing(&mut self, now: Millis) {
        self.is_closing = true;
        self.restart_window(now);
    }

    pub fn restart_window(&mut self, now: Millis) {
        self.window_opened_at = now;
    }

    pub fn is_window_open(&self, config: &TableConfig, now: Millis) -> bool {
        now < self.window_opened_at + get_window_duration(config)
    }

    /// Returns when the closing checkpoint is due. After the window, the cashiers get half as long
    /// again to exchange the pages that they received, so that all sign for the same page.
    pub fn get_deadline(&self, config: &TableConfig) -> Millis {
        self.window_opened_at + get_window_duration(config) * 3 / 2
    }

    pub fn has_signed_checkpoint(&self) -> bool {
        self.has_signed_checkpoint
    }

    pub fn mark_checkpoint_signed(&mut self) {
        self.has_signed_checkpoint = true;
    }
}
