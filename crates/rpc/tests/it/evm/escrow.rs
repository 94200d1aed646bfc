//! A table's money, from deposit to withdrawal.

use std::assert_matches;

use cutcard_anvil::{Anvil, CHAIN_ID};
use cutcard_chains::escrow::{
    CONTRACT, Checkpoint, CheckpointError, Line, SignedCheckpoint, Stage, Terms,
};
use cutcard_chains::{Address, B256, DEPLOYER, U256};
use cutcard_protocol::funding::{EvmSignature, recover_address};
use cutcard_rpc::evm::{Chain, DepositCursor, Error, Escrow, ReplyError, Wallet};
use serde_json::json;

const CHIP_SIZE: u128 = 1_000_000_000;

/// An open vault with three cashiers, of whom two are a quorum.
struct EscrowFixture {
    anvil: Anvil,
    escrow: Escrow,
    payer: Wallet,
    cashiers: [Wallet; 3],
}

fn build_identity(player: u8) -> B256 {
    B256::repeat_byte(player + 1)
}

fn build_payout_address(player: u8) -> Address {
    Address::repeat_byte(0xa0 + player)
}

fn build_line(player: u8, balance: u64, cashed_out: u64) -> Line {
    Line {
        identity: build_identity(player),
        payout: build_payout_address(player),
        balance,
        paidIn: 100,
        cashedOut: cashed_out,
        refunded: 0,
    }
}

fn expect_revert_reason<T>(result: Result<T, Error>) -> String {
    match result.err() {
        Some(Error::Reverted(reason)) => reason,
        other => panic!("expected a revert, not {other:?}"),
    }
}

impl EscrowFixture {
    async fn open(with_token: bool) -> Self {
        let anvil = Anvil::start();
        let [payer, cashiers @ ..] = [0, 1, 2, 3]
            .map(|account| Wallet::from_secret(&anvil.get_secret_key(account)).unwrap());
        let chain = Chain::connect(anvil.url().parse().unwrap()).await.unwrap();
        let terms = Terms {
            table: B256::repeat_byte(0x77),
            token: if with_token {
                anvil.deploy_token(payer.address().into(), 1000 * CHIP_SIZE).into()
            } else {
                Address::ZERO
            },
            chipSize: CHIP_SIZE,
            timeout: 3600,
            window: 600,
            quorum: 2,
            cashiers: cashiers.iter().map(Wallet::address).collect(),
        };
        let deployed = chain.deploy_contract(&payer, &CONTRACT).await.unwrap().unwrap();
        let escrow = Escrow::connect(chain, CHAIN_ID, CONTRACT.address, terms).await.unwrap();
        assert_eq!(escrow.get_status().await.unwrap().stage, Stage::Unopened);
        let opened = escrow.open_vault(&payer).await.unwrap().unwrap();
        println!("gas: deploy {}, open {}", deployed.gas_used, opened.gas_used);
        Self { anvil, escrow, payer, cashiers }
    }

    async fn deposit_chips(&self, player: u8, chips: u64) -> Result<u64, Error> {
        Ok(self
            .escrow
            .deposit_chips(&self.payer, build_identity(player), build_payout_address(player), chips)
            .await?
            .gas_used)
    }

    fn build_checkpoint(&self, page: u64, closing: bool, lines: Vec<Line>) -> Checkpoint {
        Checkpoint::new(
            self.escrow.terms().compute_vault_id(),
            page,
            B256::repeat_byte(0xee),
            closing,
            lines,
        )
        .unwrap()
    }

    fn sign_checkpoint(&self, page: u64, closing: bool, lines: Vec<Line>) -> SignedCheckpoint {
        let checkpoint = self.build_checkpoint(page, closing, lines);
        let signatures =
            self.cashiers.each_ref().map(|cashier| cashier.sign_checkpoint(CHAIN_ID, &checkpoint));
        checkpoint.collect_quorum(CHAIN_ID, self.escrow.terms(), &signatures).unwrap()
    }

    /// Withdraws, and checks that the payout address then holds `total` chips' worth.
    async fn assert_withdrawal(&self, player: u8, chips: u64, total: u64) {
        let identity = build_identity(player);
        let payout = build_payout_address(player);
        let terms = self.escrow.terms();
        assert_eq!(self.escrow.get_withdrawable(identity, payout).await.unwrap(), chips);
        let (paid, receipt) =
            self.escrow.withdraw_chips(&self.payer, identity, payout, payout).await.unwrap();
        println!("gas: withdraw {}", receipt.gas_used);
        assert_eq!(paid, chips);
        assert_eq!(
            self.escrow.chain().get_balance(terms.token, payout).await.unwrap(),
            terms.to_token_units(total)
        );
    }
}

#[tokio::test]
async fn pays_six_players_within_gas_budget() {
    for with_token in [false, true] {
        let fixture = EscrowFixture::open(with_token).await;
        for player in 0..6 {
            println!("gas: deposit {}", fixture.deposit_chips(player, 100).await.unwrap());
        }
        let balances = [10, 250, 90, 50, 120, 80];
        let lines = |out| {
            (0..6).rev().map(|p| build_line(p, balances[usize::from(p)] - out, out)).collect()
        };
        for (page, closing, out) in [(1, false, 5), (1_000_000, false, 7), (1_000_000, true, 7)] {
            let receipt = fixture
                .escrow
                .submit_checkpoint(
                    &fixture.payer,
                    &fixture.sign_checkpoint(page, closing, lines(out)),
                )
                .await
                .unwrap();
            println!("gas: checkpoint {}", receipt.gas_used);
            assert!(receipt.gas_used <= 300_000);
            if page == 1 {
                fixture.assert_withdrawal(0, 5, 5).await;
            }
        }
        assert_eq!(fixture.escrow.get_status().await.unwrap().stage, Stage::Closed);
        fixture.assert_withdrawal(0, 5, 10).await;
        for player in 1..6 {
            fixture
                .assert_withdrawal(
                    player,
                    balances[usize::from(player)],
                    balances[usize::from(player)],
                )
                .await;
        }
        let remaining = fixture
            .escrow
            .chain()
            .get_balance(fixture.escrow.terms().token, CONTRACT.address)
            .await
            .unwrap();
        assert_eq!(remaining, U256::ZERO);
    }
}

#[tokio::test]
async fn exit_pays_checkpoint_and_later_deposits() {
    let fixture = EscrowFixture::open(false).await;
    let EscrowFixture { anvil, escrow, payer, .. } = &fixture;
    for (player, chips) in [(0, 100), (1, 100), (1, 40)] {
        fixture.deposit_chips(player, chips).await.unwrap();
    }
    let last = fixture.sign_checkpoint(3, false, vec![build_line(0, 130, 0), build_line(1, 70, 0)]);
    escrow.submit_checkpoint(payer, &last).await.unwrap();
    assert_eq!(expect_revert_reason(escrow.start_exit(payer).await), "the timeout has not passed");

    anvil.advance_time(3600);
    println!("gas: exit {}", escrow.start_exit(payer).await.unwrap().gas_used);
    assert_matches!(escrow.get_status().await.unwrap().stage, Stage::Exiting { .. });
    assert_eq!(
        expect_revert_reason(escrow.submit_checkpoint(payer, &last).await),
        "the vault has this checkpoint or a newer one"
    );
    assert_eq!(expect_revert_reason(fixture.deposit_chips(0, 1).await), "an exit is under way");

    anvil.advance_time(600);
    assert_eq!(escrow.get_status().await.unwrap().stage, Stage::Closed);
    fixture.assert_withdrawal(0, 130, 130).await;
    fixture.assert_withdrawal(1, 110, 110).await;
    assert_eq!(
        escrow.get_account(build_identity(1), build_payout_address(1)).await.unwrap().withdrawn,
        110
    );
}

#[tokio::test]
async fn quorum_tolerates_malicious_cashier() {
    let fixture = EscrowFixture::open(false).await;
    for player in 0..2 {
        fixture.deposit_chips(player, 100).await.unwrap();
    }
    let terms = fixture.escrow.terms();
    let [malicious, second, third] = &fixture.cashiers;
    let honest =
        fixture.build_checkpoint(1, false, vec![build_line(0, 130, 0), build_line(1, 70, 0)]);
    let forged =
        fixture.build_checkpoint(1, false, vec![build_line(0, 0, 0), build_line(1, 200, 0)]);
    let [forged_signature, outsider_signature] =
        [malicious, &fixture.payer].map(|wallet| wallet.sign_checkpoint(CHAIN_ID, &forged));
    let [second, third] = [second, third].map(|wallet| wallet.sign_checkpoint(CHAIN_ID, &honest));
    let signer =
        recover_address(forged.compute_digest(CHAIN_ID).0, &EvmSignature(forged_signature.0));
    assert_eq!(signer.unwrap().0, malicious.address().0.0);

    let too_few = Err(CheckpointError::TooFewSignatures { signed: 1, quorum: 2 });
    assert_eq!(
        forged.collect_quorum(
            CHAIN_ID,
            terms,
            &[forged_signature, forged_signature, outsider_signature, second, third]
        ),
        too_few
    );
    let other_terms = Terms { window: 1, ..terms.clone() };
    assert_eq!(
        honest.clone().collect_quorum(CHAIN_ID, &other_terms, &[second, third]),
        Err(CheckpointError::OtherVault)
    );

    // The same signature with `s` negated recovers the same signer, and the contract would refuse
    // it.
    let order: U256 =
        "0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141".parse().unwrap();
    let mut mirrored = third;
    mirrored[32..64]
        .copy_from_slice(&(order - U256::from_be_slice(&third[32..64])).to_be_bytes::<32>());
    mirrored[64] = 55 - third[64];
    let signed = honest
        .collect_quorum(
            CHAIN_ID,
            terms,
            &[forged_signature, third, mirrored, Default::default(), second],
        )
        .unwrap();
    fixture.escrow.submit_checkpoint(&fixture.payer, &signed).await.unwrap();
    assert_eq!(
        fixture.escrow.get_account(build_identity(0), build_payout_address(0)).await.unwrap().claim,
        130
    );
}

#[tokio::test]
async fn omits_deposit_removed_by_reorg() {
    let fixture = EscrowFixture::open(false).await;
    let EscrowFixture { anvil, escrow, .. } = &fixture;
    fixture.deposit_chips(0, 11).await.unwrap();
    anvil.mine_blocks(2);
    let (none, cursor) = escrow.poll_deposits(DepositCursor::default(), 3).await.unwrap();
    assert_eq!(none, []);

    anvil.reorg_blocks(3);
    fixture.deposit_chips(1, 22).await.unwrap();
    anvil.mine_blocks(3);
    let (deposits, cursor) = escrow.poll_deposits(cursor, 3).await.unwrap();
    let found: Vec<_> =
        deposits.iter().map(|it| (it.number, it.identity, it.payout, it.chips)).collect();
    assert_eq!(found, [(1, build_identity(1), build_payout_address(1), 22)]);

    let restored: DepositCursor = serde_json::from_value(json!(cursor)).unwrap();
    assert_eq!(escrow.poll_deposits(restored, 3).await.unwrap(), (vec![], cursor));
    anvil.reorg_blocks(4);
    let result = escrow.poll_deposits(cursor, 3).await;
    assert_matches!(result, Err(Error::Reorganised(block)) if block == deposits[0].block);
}

#[tokio::test]
async fn detects_gap_in_deposits() {
    let fixture = EscrowFixture::open(false).await;
    fixture.deposit_chips(0, 11).await.unwrap();
    let (_, cursor) = fixture.escrow.poll_deposits(DepositCursor::default(), 0).await.unwrap();
    fixture.deposit_chips(1, 22).await.unwrap();
    let error =
        fixture.escrow.poll_deposits(DepositCursor { deposits: 0, ..cursor }, 0).await.unwrap_err();
    assert_matches!(error, Error::Reply(ReplyError::MissingDeposit { number: 1 }));
}

#[tokio::test]
async fn wallet_supports_concurrent_tasks() {
    let fixture = EscrowFixture::open(false).await;
    futures_util::future::try_join_all((0..5).map(|player| fixture.deposit_chips(player, 1)))
        .await
        .unwrap();
    assert_eq!(fixture.escrow.get_status().await.unwrap().vault.deposits, 5);
}

#[tokio::test]
async fn reports_insufficient_funds() {
    let fixture = EscrowFixture::open(true).await;
    assert_matches!(
        fixture.deposit_chips(0, 1001).await,
        Err(Error::InsufficientFunds { price, .. })
            if price.starts_with("1001000000000 of the token's")
    );
    let unfunded = Wallet::from_secret(&[9; 32]).unwrap();
    let error = fixture
        .escrow
        .chain()
        .send_transaction(&unfunded, build_payout_address(0), U256::ZERO, &[])
        .await
        .unwrap_err();
    assert!(error.to_string().to_lowercase().contains("insufficient funds"), "{error}");
}

#[tokio::test]
async fn checks_chain_address_and_code() {
    let EscrowFixture { anvil, escrow, payer, .. } = EscrowFixture::open(false).await;
    let chain = escrow.chain();
    assert!(chain.deploy_contract(&payer, &CONTRACT).await.unwrap().is_none());
    assert!(escrow.open_vault(&payer).await.unwrap().is_none());
    let connect = async |id, address| {
        Escrow::connect(chain.clone(), id, address, escrow.terms().clone()).await.err()
    };
    assert_matches!(
        connect(1, CONTRACT.address).await,
        Some(Error::WrongChain { expected: 1, found: CHAIN_ID })
    );

    anvil.call_method("anvil_setCode", json!([build_payout_address(0), CONTRACT.runtime]));
    assert_matches!(
        connect(CHAIN_ID, build_payout_address(0)).await,
        Some(Error::WrongAddress { .. })
    );
    anvil.call_method("anvil_setCode", json!([CONTRACT.address, "0x00"]));
    assert_matches!(connect(CHAIN_ID, CONTRACT.address).await, Some(Error::NotDeployed("escrow")));
    anvil.call_method("anvil_setCode", json!([DEPLOYER, "0x"]));
    assert_matches!(chain.deploy_contract(&payer, &CONTRACT).await, Err(Error::NoDeployer));
}
