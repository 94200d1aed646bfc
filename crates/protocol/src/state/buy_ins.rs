//! Connects requests for chips and refunds to the funding part, at a table that has one.

use cutcard_rules::Chips;

use super::{Event, EventBuffer, PendingBuyIn, TableState};
use crate::config::{MAX_BUY_IN, VerifiedTableConfig};
use crate::entry::{Receipt, Request};
use crate::primitives::{Address, AttestationViolation, FundingViolation, Id, Violation, require};

impl TableState {
    /// Returns the total rake collected, which is 0 without cashiers.
    pub fn get_rake_total(&self) -> Chips {
        self.funding.as_ref().map_or(0, |funding| funding.raked)
    }

    /// Returns the deposit that player `id` needs to cover all their past and open receipts.
    pub fn get_drawn_total(&self, id: Id) -> Chips {
        let Some(funding) = &self.funding else { return 0 };
        let paid_in = self.find_account(id).map_or(0, |account| account.paid_in);
        let refunded = funding.find_account(id).map_or(0, |account| account.refunded);
        let open: Chips = funding.iter_pending_buy_ins(id).map(|buy_in| buy_in.receipt.chips).sum();
        paid_in + refunded + open
    }

    pub(super) fn set_payout_address(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
        address: Address,
    ) -> Result<(), Violation> {
        let funding = self.funding.as_mut().ok_or(FundingViolation::PayoutWithoutEscrow)?;
        funding.set_payout_address(config, self.page, id, address)
    }

    /// Returns whether player `id` has paid `price`, which is always so without cashiers.
    /// Otherwise it opens a receipt for the result of `build_request`.
    pub(super) fn charge_buy_in(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
        price: Chips,
        build_request: impl FnOnce() -> Request,
        events: &mut EventBuffer,
    ) -> Result<bool, Violation> {
        let Some(funding) = &mut self.funding else { return Ok(true) };
        funding.charge_buy_in(config, self.page, id, price, build_request(), events)
    }

    /// Opens a receipt without a request, which is refunded once a quorum confirms the deposit.
    pub(super) fn request_refund(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
        chips: Chips,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let funding = self.funding.as_mut().filter(|_| config.get_escrow().is_some());
        let funding = funding.ok_or(FundingViolation::RefundWithoutEscrow)?;
        require!(
            (1..=MAX_BUY_IN).contains(&chips),
            FundingViolation::RefundOutOfRange { maximum: MAX_BUY_IN }
        );
        funding.open_receipt(config, self.page, id, chips, None, events)
    }

    /// Refunds `chips` of a deposit that a quorum has confirmed.
    pub(crate) fn refund_deposit(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
        payout: Address,
        chips: Chips,
    ) -> Result<(), Violation> {
        let funding = self.funding.as_mut().ok_or(FundingViolation::PayoutWithoutEscrow)?;
        funding.refund_deposit(config, self.page, id, payout, chips)
    }

    /// Cancels the pending buy-in of player `id`, and returns whether there was one.
    pub(super) fn cancel_buy_in(&mut self, config: &VerifiedTableConfig, id: Id) -> bool {
        self.funding.as_mut().is_some_and(|funding| funding.cancel_buy_in(config, id))
    }

    /// Records that the cashier at `cashier_index` has signed `receipt`.
    pub(crate) fn sign_receipt(
        &mut self,
        config: &VerifiedTableConfig,
        cashier_index: usize,
        receipt: &Receipt,
    ) -> Result<(), Violation> {
        let Some(funding) = &mut self.funding else {
            return Err(AttestationViolation::ReceiptNotOpen { number: receipt.number }.into());
        };
        funding.sign_receipt(config, cashier_index, receipt)
    }

    /// Grants each request whose receipt has a quorum, and cancels those that have become invalid.
    /// It must run between hands.
    pub(crate) fn redeem_receipts(
        &mut self,
        config: &VerifiedTableConfig,
        events: &mut EventBuffer,
    ) {
        let Some(funding) = &self.funding else { return };
        let confirmed_requests: Vec<_> = funding
            .pending_buy_ins
            .iter()
            .filter(|buy_in| buy_in.signers.is_quorum(config))
            .filter_map(|buy_in| Some((buy_in.receipt.player, buy_in.request.clone()?)))
            .collect();
        for (id, request) in confirmed_requests {
            let result = match &request {
                // Any approval preceded the receipt, so it is not required again.
                Request::Sit(seat_request) if !self.closed => {
                    self.seat_player(config, id, seat_request, events)
                }
                _ => self.apply_request(config, id, &request, events),
            };
            if let Err(violation) = result {
                self.cancel_buy_in(config, id);
                self.report_expired_request(id, Some(&request), &violation, events);
            }
        }
    }

    /// Removes the receipts and the unfunded accounts that expire at the close of this page.
    pub(super) fn expire_receipts(
        &mut self,
        config: &VerifiedTableConfig,
        events: &mut EventBuffer,
    ) {
        let Some(funding) = &mut self.funding else { return };
        let unconfirmed = funding.expire_receipts(config, self.page, self.closed, events);
        // A pending player still needs their payout address when the owner approves them.
        funding.expire_accounts(self.page, |id| self.pending_players.find_request(id).is_some());
        for PendingBuyIn { receipt, request, .. } in unconfirmed {
            let violation = FundingViolation::BuyInNotConfirmed { chips: receipt.chips }.into();
            self.report_expired_request(receipt.player, request.as_ref(), &violation, events);
        }
    }

    fn report_expired_request(
        &self,
        id: Id,
        request: Option<&Request>,
        violation: &Violation,
        events: &mut EventBuffer,
    ) {
        let name = request.and_then(Request::get_requested_name).or_else(|| self.find_name(id));
        let reason = violation.format_message();
        events.push_event(Event::RequestExpired { id, name: name.cloned(), reason });
    }
}
