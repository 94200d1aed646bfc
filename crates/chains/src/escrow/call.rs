//! Builders of the escrow's unsigned transactions.

use alloy_primitives::{Address, B256, Bytes, U256};
use alloy_sol_types::SolCall;
use serde::Serialize;

use super::abi::{Erc20, Escrow};
use super::{CONTRACT, SignedCheckpoint, Terms};

/// An unsigned transaction. Its JSON is the parameter of `eth_sendTransaction`, without `from`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Call {
    /// Address of the called contract.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub to: Address,
    /// Amount of the native coin sent with the call, in wei.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub value: U256,
    /// ABI-encoded selector and arguments.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub data: Bytes,
}

impl Call {
    fn to_escrow(call: &impl SolCall) -> Self {
        Self { to: CONTRACT.address, value: U256::ZERO, data: call.abi_encode().into() }
    }
}

impl Terms {
    /// Builds the call that opens the vault.
    pub fn build_open_call(&self) -> Call {
        Call::to_escrow(&Escrow::openCall { terms: self.clone() })
    }

    /// Builds the call that sets the escrow's allowance to the value of `chips`. Returns `None` for
    /// the native coin, which needs no approval.
    pub fn build_approve_call(&self, chips: u64) -> Option<Call> {
        let call =
            Erc20::approveCall { spender: CONTRACT.address, amount: self.to_token_units(chips) };
        (!self.token.is_zero()).then(|| Call { to: self.token, ..Call::to_escrow(&call) })
    }

    /// Builds the call that deposits `chips` into the account of `identity` and `payout`.
    pub fn build_deposit_call(&self, identity: B256, payout: Address, chips: u64) -> Call {
        let value = if self.token.is_zero() { self.to_token_units(chips) } else { U256::ZERO };
        Call {
            value,
            ..Call::to_escrow(&Escrow::depositCall {
                id: self.compute_vault_id(),
                identity,
                payout,
                chips,
            })
        }
    }

    /// Builds the call that pays the account's withdrawable amount to `to`.
    pub fn build_withdraw_call(&self, identity: B256, payout: Address, to: Address) -> Call {
        Call::to_escrow(&Escrow::withdrawCall { id: self.compute_vault_id(), identity, payout, to })
    }

    /// Builds the call that starts an exit.
    pub fn build_start_exit_call(&self) -> Call {
        Call::to_escrow(&Escrow::startExitCall { id: self.compute_vault_id() })
    }
}

impl SignedCheckpoint {
    /// Builds the call that submits this checkpoint.
    pub fn build_submit_call(&self) -> Call {
        Call::to_escrow(self.as_submit_call())
    }
}
