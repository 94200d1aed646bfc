//! The escrow through a node that behaves like Arbitrum's or Base's.

use std::assert_matches;

use cutcard_anvil::{Anvil, Behavior, CHAIN_ID, Proxy};
use cutcard_chains::escrow::{CONTRACT, Checkpoint, Line, SignedCheckpoint, Terms};
use cutcard_chains::{Address, B256, U256};
use cutcard_rpc::evm::{Chain, DepositCursor, Error, Escrow, Wallet};

const IDENTITY: B256 = B256::repeat_byte(1);
const PAYOUT: Address = Address::repeat_byte(2);

/// A vault with one cashier, deployed and opened through `proxy`.
struct Fixture {
    anvil: Anvil,
    proxy: Proxy,
    escrow: Escrow,
    player: Wallet,
    cashier: Wallet,
}

async fn connect_escrow(url: &str, terms: &Terms) -> Escrow {
    let chain = Chain::connect(url.parse().unwrap()).await.unwrap();
    Escrow::connect(chain, CHAIN_ID, CONTRACT.address, terms.clone()).await.unwrap()
}

impl Fixture {
    /// Opens the vault, and deposits 100 chips of a token.
    async fn start(behavior: Behavior) -> Self {
        let anvil = Anvil::start();
        let player = Wallet::from_secret(&anvil.get_secret_key(0)).unwrap();
        let cashier = Wallet::from_secret(&anvil.get_secret_key(1)).unwrap();
        let terms = Terms {
            table: B256::repeat_byte(7),
            token: anvil.deploy_token(player.address().into(), 1000).into(),
            chipSize: 1,
            timeout: 3600,
            window: 600,
            quorum: 1,
            cashiers: vec![cashier.address()],
        };
        anvil.mine_blocks(20);
        let proxy = Proxy::start(&anvil, behavior);
        let chain = Chain::connect(proxy.url().parse().unwrap()).await.unwrap();
        chain.deploy_contract(&player, &CONTRACT).await.unwrap();
        let escrow = Escrow::connect(chain, CHAIN_ID, CONTRACT.address, terms).await.unwrap();
        escrow.open_vault(&player).await.unwrap();
        escrow.deposit_chips(&player, IDENTITY, PAYOUT, 100).await.unwrap();
        Self { anvil, proxy, escrow, player, cashier }
    }

    /// Signs the checkpoint of page 1, which refunds `chips`.
    fn sign_refund(&self, chips: u64) -> SignedCheckpoint {
        let terms = self.escrow.terms();
        let line = Line { identity: IDENTITY, payout: PAYOUT, refunded: chips, ..Line::default() };
        let checkpoint =
            Checkpoint::new(terms.compute_vault_id(), 1, B256::ZERO, false, vec![line]).unwrap();
        let signature = self.cashier.sign_checkpoint(CHAIN_ID, &checkpoint);
        checkpoint.collect_quorum(CHAIN_ID, terms, &[signature]).unwrap()
    }
}

#[tokio::test]
async fn finds_deposits_when_block_number_exceeds_height() {
    let fixture = Fixture::start(Behavior::Arbitrum { height_offset: -15 }).await;
    fixture.anvil.mine_blocks(3);
    let (deposits, _) = fixture.escrow.poll_deposits(DepositCursor::default(), 3).await.unwrap();
    assert_matches!(&deposits[..], [deposit] if deposit.chips == 100);
}

#[tokio::test]
async fn scans_only_vault_lifetime_when_height_exceeds_block_number() {
    let fixture = Fixture::start(Behavior::Arbitrum { height_offset: 1_000_000 }).await;
    fixture.anvil.mine_blocks(300);
    let (deposits, _) = fixture.escrow.poll_deposits(DepositCursor::default(), 3).await.unwrap();
    assert_matches!(&deposits[..], [deposit] if deposit.chips == 100);
    assert_eq!(fixture.proxy.take_requests("eth_getLogs").len(), 3);
}

#[tokio::test]
async fn detects_cursor_that_skipped_deposit() {
    let Fixture { escrow, player, .. } = &Fixture::start(Behavior::Ethereum).await;
    let (_, cursor) = escrow.poll_deposits(DepositCursor::default(), 0).await.unwrap();
    escrow.deposit_chips(player, IDENTITY, PAYOUT, 5).await.unwrap();
    assert!(escrow.is_cursor_complete(cursor).await.unwrap());
    assert!(!escrow.is_cursor_complete(DepositCursor { deposits: 0, ..cursor }).await.unwrap());
}

#[tokio::test]
async fn reads_own_writes_after_preconfirmation() {
    let fixture = Fixture::start(Behavior::Base { estimates_on_pending: false }).await;
    let Fixture { escrow, player, .. } = &fixture;
    assert_eq!(escrow.get_account(IDENTITY, PAYOUT).await.unwrap().deposited, 100);
    escrow.submit_checkpoint(player, &fixture.sign_refund(100)).await.unwrap();
    assert_eq!(escrow.get_withdrawable(IDENTITY, PAYOUT).await.unwrap(), 100);
    escrow.withdraw_chips(player, IDENTITY, PAYOUT, PAYOUT).await.unwrap();
    assert_eq!(
        escrow.chain().get_balance(escrow.terms().token, PAYOUT).await.unwrap(),
        U256::from(100)
    );
}

#[tokio::test]
async fn tolerates_pending_checkpoint_from_cashier() {
    // The player's gas estimate reverts on the pending state; on `latest` it succeeds, and the
    // transaction fails.
    for estimates_on_pending in [true, false] {
        let fixture = Fixture::start(Behavior::Ethereum).await;
        let refund = fixture.sign_refund(100);
        let proxy = Proxy::start(&fixture.anvil, Behavior::Base { estimates_on_pending });
        let escrow = connect_escrow(&proxy.url(), fixture.escrow.terms()).await;
        fixture.escrow.submit_checkpoint(&fixture.cashier, &refund).await.unwrap();
        assert_matches!(escrow.ensure_submitted(&fixture.player, &refund).await, Ok(None));
        assert_eq!(escrow.get_withdrawable(IDENTITY, PAYOUT).await.unwrap(), 100);
    }
}

#[tokio::test]
async fn reports_invalid_checkpoint_without_retrying() {
    let fixture = Fixture::start(Behavior::Ethereum).await;
    fixture.proxy.take_requests("eth_estimateGas");
    let result = fixture.escrow.ensure_submitted(&fixture.player, &fixture.sign_refund(101)).await;
    assert_matches!(result, Err(Error::Reverted(_)));
    assert_eq!(fixture.proxy.take_requests("eth_estimateGas").len(), 1);
}
