//! The receipts, refunds and rake of a table with cashiers.
//!
//! A request for chips opens a receipt, and is granted once a quorum of cashiers has signed it.

use cutcard_rules::{Chips, MAX_CHIPS};
use serde::Serialize;

use super::{Event, EventBuffer, MAX_ACCOUNTS};
use crate::config::{MAX_BUY_IN, TableConfig};
use crate::entry::{Receipt, Request, Signers};
use crate::primitives::{Address, AttestationViolation, FundingViolation, Id, Violation, require};

/// The identity whose account holds the rake. Nobody has its private key.
pub const RAKE: Id = Id([0; 32]);

/// The number of pages after its own in which a receipt may be redeemed.
pub const RECEIPT_LIFETIME_PAGES: u64 = 8;

/// The maximum number of funding accounts without a confirmed receipt.
const MAX_UNFUNDED_ACCOUNTS: usize = 64;

/// The maximum number of open receipts for one player.
const MAX_RECEIPTS_PER_PLAYER: usize = 4;

/// A receipt that has been neither redeemed nor refunded.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PendingBuyIn {
    /// The value that the cashiers sign.
    pub receipt: Receipt,
    /// The cashiers that have signed `receipt`.
    pub signers: Signers,
    /// The request that `receipt` pays for, or `None` if it is to be refunded.
    pub request: Option<Request>,
}

/// A player's payout address and refund total.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FundingAccount {
    /// Public key of the account owner.
    pub id: Id,
    /// The payout address that the player signed, or zero with play chips.
    pub payout: Address,
    /// Total chips of confirmed receipts that were refunded instead of redeemed.
    pub refunded: Chips,
    /// The page after which the account is deleted, or `None` once a quorum has signed one of
    /// its receipts.
    pub empty_until: Option<u64>,
}

/// The data that only a table with cashiers has.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FundingState {
    /// Number of receipts opened so far.
    pub issued: u64,
    /// The open receipts, oldest first.
    #[serde(rename = "purchases")]
    pub pending_buy_ins: Vec<PendingBuyIn>,
    /// The funding accounts, oldest first.
    #[serde(rename = "purses")]
    pub accounts: Vec<FundingAccount>,
    /// Total rake collected.
    pub raked: Chips,
}

impl FundingState {
    /// Returns the funding account of player `id`.
    pub fn find_account(&self, id: Id) -> Option<&FundingAccount> {
        self.accounts.iter().find(|account| account.id == id)
    }

    /// Returns the request of player `id` whose receipt is not yet confirmed or redeemed.
    pub fn find_pending_request(&self, id: Id) -> Option<&Request> {
        self.iter_pending_buy_ins(id).find_map(|buy_in| buy_in.request.as_ref())
    }

    pub(crate) fn iter_pending_buy_ins(&self, id: Id) -> impl Iterator<Item = &PendingBuyIn> {
        self.pending_buy_ins.iter().filter(move |buy_in| buy_in.receipt.player == id)
    }

    /// Iterates over the requests that await a receipt, with their authors.
    pub(super) fn iter_pending_requests(&self) -> impl Iterator<Item = (Id, &Request)> {
        self.pending_buy_ins
            .iter()
            .filter_map(|buy_in| Some((buy_in.receipt.player, buy_in.request.as_ref()?)))
    }

    /// Returns whether a quorum has ever confirmed funds of player `id`.
    pub(super) fn is_funded(&self, id: Id) -> bool {
        self.find_account(id).is_some_and(|account| account.empty_until.is_none())
    }

    /// Returns whether all counts and amounts are in the ranges that entries can produce.
    pub(super) fn is_within_limits(&self) -> bool {
        let is_buy_in =
            |request: &Request| matches!(request, Request::Sit(_) | Request::TopUp { .. });
        // Open receipts and claimed refunds are limited to `MAX_CHIPS` separately.
        let max_refundable = 2 * MAX_CHIPS;
        self.issued < 1 << 62
            && self.accounts.len() <= MAX_ACCOUNTS
            && self.pending_buy_ins.len() <= MAX_ACCOUNTS * MAX_RECEIPTS_PER_PLAYER
            && self.compute_refundable_total() <= max_refundable.into()
            && self.pending_buy_ins.iter().all(|buy_in| {
                buy_in.receipt.chips <= MAX_BUY_IN && buy_in.request.as_ref().is_none_or(is_buy_in)
            })
    }

    /// Computes the sum of all refunds and all open receipts.
    fn compute_refundable_total(&self) -> u128 {
        let refunded = self.accounts.iter().map(|account| account.refunded);
        let open = self.pending_buy_ins.iter().map(|buy_in| buy_in.receipt.chips);
        refunded.chain(open).map(u128::from).sum()
    }

    fn check_new_account(&self, id: Id) -> Result<(), Violation> {
        require!(
            id != RAKE && self.accounts.len() < MAX_ACCOUNTS,
            FundingViolation::TooManyAccounts
        );
        Ok(())
    }
}

/// Owns a [`FundingState`], and makes every change to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FundingTracker(Box<FundingState>);

impl_part!(FundingTracker, FundingState => FundingState);

impl FundingTracker {
    pub(super) fn add_rake(&mut self, chips: Chips) {
        self.0.raked += chips;
    }

    /// Sets the payout address of player `id`. It cannot change once a receipt names it.
    pub(super) fn set_payout_address(
        &mut self,
        config: &TableConfig,
        page: u64,
        id: Id,
        address: Address,
    ) -> Result<(), Violation> {
        let escrow = config.get_escrow().ok_or(FundingViolation::PayoutWithoutEscrow)?;
        require!(escrow.can_pay(address), FundingViolation::UnpayableAddress { address });
        if let Some(account) = self.find_account(id).filter(|account| account.payout != address) {
            let is_unused =
                account.empty_until.is_some() && self.iter_pending_buy_ins(id).next().is_none();
            require!(is_unused, FundingViolation::PayoutAddressFixed { address: account.payout });
        }
        self.open_or_renew_account(id, address, page)
    }

    /// Redeems the confirmed receipt of player `id` for `price`, and returns `true`. If no request
    /// of theirs is pending, opens a receipt for `request` and returns `false`.
    pub(super) fn charge_buy_in(
        &mut self,
        config: &TableConfig,
        page: u64,
        id: Id,
        price: Chips,
        request: Request,
        events: &mut EventBuffer,
    ) -> Result<bool, Violation> {
        let index = self
            .pending_buy_ins
            .iter()
            .position(|buy_in| buy_in.receipt.player == id && buy_in.request.is_some());
        let Some(index) = index else {
            self.open_receipt(config, page, id, price, Some(request), events)?;
            return Ok(false);
        };
        let PendingBuyIn { receipt, signers, .. } = self.pending_buy_ins[index];
        require!(
            signers.is_quorum(config) && price <= receipt.chips,
            FundingViolation::ReceiptStillOpen { number: receipt.number }
        );
        self.0.pending_buy_ins.remove(index);
        // A top-up costs less than its receipt if the stack has grown since the request.
        self.add_refund(id, receipt.chips - price);
        Ok(true)
    }

    /// Opens a receipt for `chips` that pays for `request`. Without a request, the receipt is
    /// refunded once a quorum has signed it.
    pub(super) fn open_receipt(
        &mut self,
        config: &TableConfig,
        page: u64,
        id: Id,
        chips: Chips,
        request: Option<Request>,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let payout = match self.find_account(id) {
            Some(account) => account.payout,
            // Play chips are paid to no address.
            None if config.get_escrow().is_none() => Address::ZERO,
            None => return Err(FundingViolation::MissingPayoutAddress.into()),
        };
        require!(
            self.iter_pending_buy_ins(id).count() < MAX_RECEIPTS_PER_PLAYER,
            FundingViolation::TooManyOpenReceipts
        );
        require!(
            self.compute_refundable_total() + u128::from(chips) <= MAX_CHIPS.into(),
            FundingViolation::RefundLimitExceeded
        );
        self.open_or_renew_account(id, payout, page)?;
        self.0.issued += 1;
        let last_page = if request.is_some() { page + RECEIPT_LIFETIME_PAGES } else { page };
        let receipt = Receipt { number: self.issued, player: id, payout, chips, last_page };
        self.0.pending_buy_ins.push(PendingBuyIn { receipt, signers: Signers::default(), request });
        events.push_event(Event::ReceiptOpened(receipt));
        Ok(())
    }

    /// Records that the cashier at `cashier_index` has signed `receipt`.
    pub(super) fn sign_receipt(
        &mut self,
        config: &TableConfig,
        cashier_index: usize,
        receipt: &Receipt,
    ) -> Result<(), Violation> {
        let number = receipt.number;
        let buy_in = self.0.pending_buy_ins.iter_mut().find(|buy_in| buy_in.receipt == *receipt);
        let buy_in = buy_in.ok_or(AttestationViolation::ReceiptNotOpen { number })?;
        require!(
            buy_in.signers.insert(cashier_index),
            AttestationViolation::DuplicateReceiptSignature { number }
        );
        if buy_in.signers.is_quorum(config) {
            self.mark_funded(receipt.player);
        }
        Ok(())
    }

    /// Refunds `chips` of a deposit that a quorum has confirmed.
    pub(super) fn refund_deposit(
        &mut self,
        config: &TableConfig,
        page: u64,
        id: Id,
        payout: Address,
        chips: Chips,
    ) -> Result<(), Violation> {
        if self.find_account(id).is_none() {
            // The account is funded from the start, so `MAX_UNFUNDED_ACCOUNTS` does not apply.
            self.check_new_account(id)?;
            self.0.accounts.push(FundingAccount { id, payout, refunded: 0, empty_until: None });
        }
        self.set_payout_address(config, page, id, payout)?;
        require!(chips > 0, FundingViolation::ZeroRefund);
        // Open receipts do not count here, since anyone can open them without a deposit.
        let refunded: Chips = self.accounts.iter().map(|account| account.refunded).sum();
        require!(
            chips <= MAX_CHIPS.saturating_sub(refunded),
            FundingViolation::RefundLimitExceeded
        );
        self.mark_funded(id);
        self.add_refund(id, chips);
        Ok(())
    }

    /// Cancels the pending request of player `id`, and returns whether there was one. Confirmed
    /// receipts stay open until they are refunded.
    pub(super) fn cancel_buy_in(&mut self, config: &TableConfig, id: Id) -> bool {
        if self.find_pending_request(id).is_none() {
            return false;
        }
        self.0.pending_buy_ins.retain_mut(|buy_in| {
            if buy_in.receipt.player != id {
                return true;
            }
            buy_in.request = None;
            buy_in.signers.is_quorum(config)
        });
        true
    }

    /// Removes the receipts that expire at the close of `page`, or all of them if the table
    /// `is_closed`. Refunds the confirmed ones, and returns the others.
    pub(super) fn expire_receipts(
        &mut self,
        config: &TableConfig,
        page: u64,
        is_closed: bool,
        events: &mut EventBuffer,
    ) -> Vec<PendingBuyIn> {
        // A receipt without a request stays one page longer, so that the checkpoint that pays its
        // refund follows every page that could have redeemed it.
        let is_expired = |buy_in: &mut PendingBuyIn| {
            let extra_pages = u64::from(buy_in.request.is_none());
            is_closed || buy_in.receipt.last_page.saturating_add(extra_pages) <= page
        };
        let (confirmed, unconfirmed): (Vec<_>, Vec<_>) = self
            .0
            .pending_buy_ins
            .extract_if(.., is_expired)
            .partition(|buy_in| buy_in.signers.is_quorum(config));
        for PendingBuyIn { receipt, .. } in confirmed {
            self.add_refund(receipt.player, receipt.chips);
            events.push_event(Event::Refunded(receipt));
        }
        unconfirmed
    }

    /// Deletes the unfunded accounts that expire at the close of `page`, unless `is_exempt`.
    pub(super) fn expire_accounts(&mut self, page: u64, is_exempt: impl Fn(Id) -> bool) {
        self.0.accounts.retain(|account| {
            account.empty_until.is_none_or(|last_page| page < last_page || is_exempt(account.id))
        });
    }

    /// Creates an unfunded account for player `id`, or extends the lifetime of an unfunded one.
    fn open_or_renew_account(
        &mut self,
        id: Id,
        payout: Address,
        page: u64,
    ) -> Result<(), Violation> {
        let empty_until = Some(page + RECEIPT_LIFETIME_PAGES);
        if let Some(account) = self.find_account_mut(id) {
            if account.empty_until.is_some() {
                account.payout = payout;
                account.empty_until = empty_until;
            }
            return Ok(());
        }
        self.check_new_account(id)?;
        let unfunded_count =
            self.accounts.iter().filter(|account| account.empty_until.is_some()).count();
        require!(unfunded_count < MAX_UNFUNDED_ACCOUNTS, FundingViolation::TooManyUnfundedAccounts);
        self.0.accounts.push(FundingAccount { id, payout, refunded: 0, empty_until });
        Ok(())
    }

    fn mark_funded(&mut self, id: Id) {
        if let Some(account) = self.find_account_mut(id) {
            account.empty_until = None;
        }
    }

    fn add_refund(&mut self, id: Id, chips: Chips) {
        if let Some(account) = self.find_account_mut(id) {
            account.refunded += chips;
        }
    }

    fn find_account_mut(&mut self, id: Id) -> Option<&mut FundingAccount> {
        self.0.accounts.iter_mut().find(|account| account.id == id)
    }
}
