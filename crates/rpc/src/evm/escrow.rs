//! One table's vault in the escrow contract.

use alloy_primitives::{Address, B256};
use alloy_sol_types::SolEvent;
use cutcard_chains::escrow::abi::Erc20;
use cutcard_chains::escrow::abi::Escrow::{
    self as calls, Deposited, EscrowEvents, Opened, Withdrawn,
};
use cutcard_chains::escrow::{Account, CONTRACT, Call, SignedCheckpoint, Stage, Terms, Vault};
use cutcard_protocol::VerifiedTableConfig;
use cutcard_protocol::funding::Certificate;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::chain::RETRY_DELAY;
use super::transaction::RECEIPT_TIMEOUT;
use super::{Block, Chain, Cursor, Error, Receipt, ReplyError, Wallet};

/// The number of blocks below the head in which the `Opened` event is searched for first.
const INITIAL_SEARCH_SPAN: u64 = 256;

/// A table's vault, on a chain and in a contract that have been verified against the table
/// configuration.
#[derive(Clone)]
pub struct Escrow {
    chain: Chain,
    terms: Terms,
    id: B256,
}

/// A vault as of one block.
#[derive(Clone, Debug)]
pub struct Status {
    /// The block in which the vault was read.
    pub block: Block,
    /// The vault's stage at that block's timestamp.
    pub stage: Stage,
    /// The vault's stored fields.
    pub vault: Vault,
}

/// A deposit into the vault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deposit {
    /// Sequence number in the vault, from 1. It is final only at a depth that no reorganisation
    /// reaches.
    pub number: u64,
    /// The credited identity. The depositor can choose any.
    pub identity: B256,
    /// The credited payout address. The deposit is a player's only if `identity` has signed for
    /// this address.
    pub payout: Address,
    /// Amount, in chips.
    pub chips: u64,
    /// Height of the block that contains it.
    pub block: u64,
    /// Hash of the transaction that made it.
    pub transaction: B256,
}

/// A cashier's position in the vault's deposits. The default precedes the first deposit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DepositCursor {
    /// Position of the block scan.
    pub blocks: Cursor,
    /// The number of the last deposit that was read.
    pub deposits: u64,
}

impl Escrow {
    /// Verifies `chain_id`, `address` and the contract's code. `terms` need no on-chain check,
    /// because the vault id is their hash.
    pub async fn connect(
        chain: Chain,
        chain_id: u64,
        address: Address,
        terms: Terms,
    ) -> Result<Self, Error> {
        if chain.id() != chain_id {
            return Err(Error::WrongChain { expected: chain_id, found: chain.id() });
        }
        chain.check_contract(&CONTRACT, address).await?;
        Ok(Self { chain, id: terms.compute_vault_id(), terms })
    }

    /// Verifies `chain` and the contract against `config`, and returns the table's vault.
    pub async fn from_config(chain: Chain, config: &VerifiedTableConfig) -> Result<Self, Error> {
        let terms = Terms::from_config_checked(
            config,
            chain.id(),
            &chain.get_code(CONTRACT.address).await?,
        )?;
        Ok(Self { chain, id: terms.compute_vault_id(), terms })
    }

    /// Returns the connection to the node.
    pub fn chain(&self) -> &Chain {
        &self.chain
    }

    /// Returns the vault's terms.
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// Opens the vault, which starts its timeout. Returns `None` if it is already open.
    pub async fn open_vault(&self, wallet: &Wallet) -> Result<Option<Receipt>, Error> {
        if self.get_status().await?.stage != Stage::Unopened {
            return Ok(None);
        }
        self.send_call(wallet, self.terms.build_open_call()).await.map(Some)
    }

    /// Deposits `chips` into the account of `identity` and `payout`. For a token, first approves
    /// exactly that amount.
    pub async fn deposit_chips(
        &self,
        wallet: &Wallet,
        identity: B256,
        payout: Address,
        chips: u64,
    ) -> Result<Receipt, Error> {
        let token = self.terms.token;
        let amount = self.terms.to_token_units(chips);
        let balance = self.chain.get_balance(token, wallet.address()).await?;
        if balance < amount {
            return Err(Error::InsufficientFunds {
                price: self.terms.format_price(chips),
                owner: wallet.address(),
            });
        }
        self.approve_tokens(wallet, chips).await?;
        self.send_call(wallet, self.terms.build_deposit_call(identity, payout, chips)).await
    }

    async fn approve_tokens(&self, wallet: &Wallet, chips: u64) -> Result<(), Error> {
        let token = self.terms.token;
        let spender = CONTRACT.address;
        if !token.is_zero() {
            let allowance = Erc20::allowanceCall { owner: wallet.address(), spender };
            for approval in self.terms.build_approval_calls(
                chips,
                self.chain.call_contract(token, &allowance, None).await?,
            ) {
                self.send_call(wallet, approval).await?;
            }
        }
        Ok(())
    }

    /// Submits `checkpoint`, which releases its cash-outs and refunds and cancels any exit. Any
    /// wallet can submit.
    pub async fn submit_checkpoint(
        &self,
        wallet: &Wallet,
        checkpoint: &SignedCheckpoint,
    ) -> Result<Receipt, Error> {
        self.send_call(wallet, checkpoint.build_submit_call()).await
    }

    /// Like [`Self::submit_checkpoint`], but returns `None` if the vault no longer needs
    /// `checkpoint`: another transaction, mined or pending, has submitted this one or a newer one,
    /// or the vault has closed.
    pub async fn ensure_submitted(
        &self,
        wallet: &Wallet,
        checkpoint: &SignedCheckpoint,
    ) -> Result<Option<Receipt>, Error> {
        let call = checkpoint.as_submit_call();
        let deadline = Instant::now() + RECEIPT_TIMEOUT;
        loop {
            let error = match self.submit_checkpoint(wallet, checkpoint).await {
                Err(error @ (Error::Reverted(_) | Error::Failed(_))) => error,
                result => return result.map(Some),
            };
            let Status { block, stage, vault } = self.get_status().await?;
            if stage == Stage::Closed
                || !vault.is_behind(call.checkpoint.page, call.checkpoint.closing)
            {
                self.chain.record_write(block.number);
                return Ok(None);
            }
            if matches!(error, Error::Failed(_)) || Instant::now() >= deadline {
                return Err(error);
            }
            // If the newest block accepts the call, only a pending transaction conflicts with it.
            self.chain.call_contract(CONTRACT.address, call, Some(block.number)).await?;
            sleep(RETRY_DELAY).await;
        }
    }

    /// Converts and submits a ledger's `certificate`. See [`Self::ensure_submitted`].
    pub async fn submit_certificate(
        &self,
        wallet: &Wallet,
        certificate: &Certificate,
    ) -> Result<Option<Receipt>, Error> {
        let signed = self
            .terms
            .convert_certificate(self.chain.id(), certificate)
            .map_err(|error| Error::Reverted(error.to_string()))?;
        self.ensure_submitted(wallet, &signed).await
    }

    /// Starts an exit. Any wallet can, once the timeout has elapsed.
    pub async fn start_exit(&self, wallet: &Wallet) -> Result<Receipt, Error> {
        self.send_call(wallet, self.terms.build_start_exit_call()).await
    }

    /// Pays the account's withdrawable amount to `to`, and returns the chips paid. Any wallet can
    /// withdraw to `payout`; only the wallet of `payout` can choose another recipient.
    pub async fn withdraw_chips(
        &self,
        wallet: &Wallet,
        identity: B256,
        payout: Address,
        to: Address,
    ) -> Result<(u64, Receipt), Error> {
        let receipt =
            self.send_call(wallet, self.terms.build_withdraw_call(identity, payout, to)).await?;
        let chips =
            receipt.logs.iter().filter(|log| log.address == CONTRACT.address).find_map(|log| {
                match log.decode() {
                    Ok(EscrowEvents::Withdrawn(Withdrawn { chips, .. })) => Some(chips),
                    _ => None,
                }
            });
        Ok((chips.ok_or(ReplyError::NoWithdrawal)?, receipt))
    }

    /// Returns the vault's status in the newest block.
    pub async fn get_status(&self) -> Result<Status, Error> {
        let block = self.chain.get_latest_block().await?;
        let vault = self
            .chain
            .call_contract(CONTRACT.address, &calls::vaultCall { id: self.id }, Some(block.number))
            .await?;
        Ok(Status { block, stage: vault.get_stage(block.timestamp), vault })
    }

    /// Returns the totals of the account of `identity` and `payout`.
    pub async fn get_account(&self, identity: B256, payout: Address) -> Result<Account, Error> {
        self.chain
            .call_contract(
                CONTRACT.address,
                &calls::accountCall { id: self.id, identity, payout },
                None,
            )
            .await
    }

    /// Returns the account's totals in the block at `height`.
    pub async fn get_account_at(
        &self,
        identity: B256,
        payout: Address,
        height: u64,
    ) -> Result<Account, Error> {
        self.chain
            .call_contract(
                CONTRACT.address,
                &calls::accountCall { id: self.id, identity, payout },
                Some(height),
            )
            .await
    }

    /// Returns the chips that [`Self::withdraw_chips`] would pay now.
    pub async fn get_withdrawable(&self, identity: B256, payout: Address) -> Result<u64, Error> {
        self.chain
            .call_contract(
                CONTRACT.address,
                &calls::withdrawableCall { id: self.id, identity, payout },
                None,
            )
            .await
    }

    /// Returns the consecutive deposits after `cursor` that have `depth` confirmations, and the
    /// advanced cursor. See [`Chain::poll_logs`].
    pub async fn poll_deposits(
        &self,
        cursor: DepositCursor,
        depth: u64,
    ) -> Result<(Vec<Deposit>, DepositCursor), Error> {
        let mut start = cursor.blocks;
        if start.last.is_none() {
            let Status { stage, block, .. } = self.get_status().await?;
            if stage == Stage::Unopened {
                return Ok((Vec::new(), cursor));
            }
            start.next = self.find_opening_height(block.number).await?;
            // Until the opening is as deep as deposits must be, a reorganisation could move it to
            // an earlier block.
            if start.next.saturating_add(depth) > block.number {
                return Ok((Vec::new(), cursor));
            }
        }
        let topics = [Some(Deposited::SIGNATURE_HASH), Some(self.id)];
        let (logs, blocks) = self.chain.poll_logs(CONTRACT.address, &topics, start, depth).await?;
        let mut deposits = Vec::new();
        for (log, next) in logs.iter().zip(cursor.deposits + 1..) {
            match log.decode()? {
                EscrowEvents::Deposited(Deposited { vault, identity, payout, number, chips })
                    if vault == self.id && number == next =>
                {
                    let block = log.block_number;
                    let transaction = log.transaction_hash;
                    deposits.push(Deposit { number, identity, payout, chips, block, transaction });
                }
                _ => {
                    return Err(ReplyError::MissingDeposit { number: next }.into());
                }
            }
        }
        let cursor = DepositCursor { blocks, deposits: cursor.deposits + deposits.len() as u64 };
        Ok((deposits, cursor))
    }

    /// Whether the deposits that `cursor` counts, and those in later blocks, are all that the vault
    /// has. They are not if the node omitted an event from an earlier scan.
    pub async fn is_cursor_complete(&self, cursor: DepositCursor) -> Result<bool, Error> {
        let Status { block, vault, .. } = self.get_status().await?;
        let topics = [Some(Deposited::SIGNATURE_HASH), Some(self.id)];
        let later_logs = self
            .chain
            .get_logs(CONTRACT.address, &topics, cursor.blocks.next..=block.number)
            .await?;
        Ok(vault.deposits.checked_sub(cursor.deposits) == Some(later_logs.len() as u64))
    }

    /// The height of the block that opened the vault, which must be open at `head_height`.
    ///
    /// `Vault::openedInBlock` is the contract's `block.number`, which on Arbitrum chains is a
    /// parent chain's height. The search for the event needs no historical state, and its cost
    /// grows with the vault's age, not the chain's.
    async fn find_opening_height(&self, head_height: u64) -> Result<u64, Error> {
        let topics = [Some(Opened::SIGNATURE_HASH), Some(self.id)];
        let mut span = INITIAL_SEARCH_SPAN;
        loop {
            // The ranges overlap, so one reply from a lagging node does not extend the search to
            // the first block.
            let first_height = head_height.saturating_sub(span);
            let logs =
                self.chain.get_logs(CONTRACT.address, &topics, first_height..=head_height).await?;
            match logs.first() {
                Some(log) => return Ok(log.block_number),
                None if first_height == 0 => return Err(Error::OpeningNotFound { vault: self.id }),
                None => span = span.saturating_mul(2),
            }
        }
    }

    async fn send_call(&self, wallet: &Wallet, call: Call) -> Result<Receipt, Error> {
        self.chain.send_transaction(wallet, call.to, call.value, &call.data).await
    }
}
