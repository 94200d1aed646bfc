//! A cashier that signs forged checkpoints.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cutcard_anvil::CHAIN_ID;
use cutcard_chains::escrow::abi::Escrow::submitCall;
use cutcard_chains::escrow::{CONTRACT, Terms};
use cutcard_client::{Home, cashiers};
use cutcard_platform::now_millis;
use cutcard_protocol::encode;
use cutcard_protocol::funding::{
    Cashier, CashierOutput, Checkpoint, EvmSignature, Vault, VaultStage,
};
use cutcard_rpc::evm::{Chain, Wallet};
use cutcard_transport::ConnectionSet;

use super::fixture::{EscrowFixture, get_fault_hand_count, get_wallet};
use crate::cashiers::{block_on, fetch_balances};

/// Runs a cashier that accepts every deposit and signs checkpoints that give all chips to one
/// player. Returns how often the host rejected it, and the contract's error for its last
/// checkpoint.
async fn run_malicious_cashier(
    home: Home,
    link: String,
    rpc: String,
    wallet: Wallet,
    stop: Arc<AtomicBool>,
) -> (usize, String) {
    let link = link.parse().unwrap();
    let wallet = Arc::new(wallet);
    let config = cashiers::fetch_table_config(&link).await.unwrap();
    let terms = Terms::from_config(&config).unwrap();
    let key = wallet.clone();
    let forge = move |checkpoint: &Checkpoint| {
        let mut forged =
            terms.convert_checkpoint(&Checkpoint { closing: true, ..checkpoint.clone() });
        let all = forged.lines.iter_mut().map(|line| std::mem::take(&mut line.balance)).sum();
        forged.lines.iter_mut().take(1).for_each(|line| line.balance = all);
        (key.sign_checkpoint(CHAIN_ID, &forged), forged)
    };
    let sign = forge.clone();
    let signer = Box::new(move |checkpoint: &Checkpoint| EvmSignature(sign(checkpoint).0.0));
    let mut cashier = Cashier::new(
        home.load_identity().unwrap(),
        config.clone(),
        Some(signer),
        None,
        now_millis(),
    )
    .unwrap();
    let mut connections = ConnectionSet::open([Some(link)]);
    let mut rejection_count = 0;
    while !stop.load(Ordering::Relaxed) {
        if let Ok((_, Some(message))) =
            tokio::time::timeout(std::time::Duration::from_millis(100), connections.next_event())
                .await
        {
            cashier.handle_host_message(&message, now_millis());
        }
        let accounts = cashier.table().state().funding.iter().flat_map(|funding| &funding.accounts);
        let deposited = accounts.map(|account| ((account.id, account.payout), 1 << 40)).collect();
        cashier.set_vault(Some(Vault { deposited, stage: VaultStage::Open }));
        while let Some(output) = cashier.poll(now_millis()) {
            match output {
                CashierOutput::ToHost(message) => connections.send_message(0, encode(&message)),
                CashierOutput::Warn(reason) => {
                    rejection_count += usize::from(reason.to_string().contains("for the escrow"))
                }
                _ => {}
            }
        }
    }
    let (signature, checkpoint) = forge(&cashier.table().state().build_checkpoint(&config));
    let call = submitCall { checkpoint, signatures: vec![signature.into(); 2] };
    let chain = Chain::connect(rpc.parse().unwrap()).await.unwrap();
    (
        rejection_count,
        chain.send_call(&wallet, CONTRACT.address, &call).await.unwrap_err().to_string(),
    )
}

#[test]
fn malicious_cashier_cannot_alter_payouts() {
    let mut fixture = EscrowFixture::open(false, &[]);
    fixture.cashiers[2].process.kill_and_wait();
    let home = Home::new(fixture.environment.resolve_path("c3"));
    let stop = Arc::new(AtomicBool::new(false));
    let malicious_cashier = run_malicious_cashier(
        home,
        fixture.link.clone(),
        fixture.anvil.url(),
        get_wallet(&fixture.anvil, "c3"),
        stop.clone(),
    );
    let malicious_thread = std::thread::spawn(|| block_on(malicious_cashier));
    fixture.play_hands(get_fault_hand_count());
    stop.store(true, Ordering::Relaxed);
    let (rejection_count, contract) = malicious_thread.join().unwrap();
    assert!(rejection_count > 0, "{rejection_count}, {contract}");
    assert!(contract.contains("a signer is repeated"), "{rejection_count}, {contract}");
    fixture.close_and_withdraw();
    fixture.assert_paid_by(&fetch_balances(&fixture.environment, &fixture.link));
}
