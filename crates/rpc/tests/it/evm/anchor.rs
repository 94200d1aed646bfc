//! The anchor contract.

use cutcard_anvil::{Anvil, Behavior, Proxy};
use cutcard_chains::falken::anchor::CONTRACT;
use cutcard_deck::referee::Variant;
use cutcard_rpc::evm::{Anchor, Chain, Progress, Wallet};

use super::record::build_record;

#[tokio::test]
async fn anchors_hand_on_base() {
    let anvil = Anvil::start();
    let proxy = Proxy::start(&anvil, Behavior::Base { estimates_on_pending: false });
    let wallet = Wallet::from_secret(&anvil.get_secret_key(0)).unwrap();
    let record = build_record(1, Variant::Holdem, 2);
    let chain = Chain::connect(proxy.url().parse().unwrap()).await.unwrap();
    chain.deploy_contract(&wallet, &CONTRACT).await.unwrap();
    let anchor = Anchor::connect(chain, CONTRACT.address).await.unwrap();
    anchor.begin_hand(&wallet, &record, 3600).await.unwrap();
    assert_eq!(anchor.get_progress(wallet.address(), &record).await.unwrap(), Progress::Begun);
    anchor.reveal_salts(&wallet, wallet.address(), &record).await.unwrap();
    assert_eq!(anchor.get_progress(wallet.address(), &record).await.unwrap(), Progress::Revealed);
}
