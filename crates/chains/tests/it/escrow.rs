//! Conversion of a table's configuration and checkpoints to the contract's types.

use cutcard_chains::Address;
use cutcard_chains::escrow::{CONTRACT, EscrowConfigError, Terms};
use cutcard_protocol::funding::{self, Checkpoint, CheckpointAccount};
use cutcard_protocol::{CreateTableRequest, Form, Hash, Id, Identity, VerifiedTableConfig};
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::json;

const CASHIER_ADDRESS: Address = Address::repeat_byte(0xca);

/// Builds a table with one cashier, and with an escrow on chain 1 if `contract` is given.
fn build_config(contract: Option<Address>) -> VerifiedTableConfig {
    let rng = &mut StdRng::seed_from_u64(1);
    let [host, owner, cashier] = [(); 3].map(|()| Identity::generate_random(rng));
    let escrow = contract.map(|contract| {
        json!({
            "chain_id": 1, "contract": contract, "token": Address::ZERO, "chip_size": "1",
            "depth": 1, "timeout": 1, "window": 1, "rake": null,
        })
    });
    let address = contract.map(|_| CASHIER_ADDRESS);
    let member = json!({ "id": cashier.id(), "url": "http://a.example", "address": address });
    let cashiers = json!({
        "members": [member], "quorum": 1, "silence": 1000, "window": 1000, "escrow": escrow,
    });
    let mut settings = Form::default().terms().unwrap();
    settings.cashiers = serde_json::from_value(cashiers).unwrap();
    CreateTableRequest::new(&owner, host.id(), settings, rng).sign_as_host(&host).unwrap()
}

#[test]
fn rejects_wrong_contract_chain_or_code() {
    let good = build_config(Some(CONTRACT.address));
    let code = &CONTRACT.runtime[..];
    let impostor = Address::repeat_byte(0x78);
    assert_eq!(Terms::from_config_checked(&good, 1, code).unwrap().cashiers, [CASHIER_ADDRESS]);
    assert_eq!(
        Terms::from_config_checked(&good, 5, code),
        Err(EscrowConfigError::OtherChain { expected: 1, found: 5 })
    );
    assert_eq!(Terms::from_config_checked(&good, 1, &code[1..]), Err(EscrowConfigError::OtherCode));
    assert_eq!(
        Terms::from_config_checked(&build_config(Some(impostor)), 1, code),
        Err(EscrowConfigError::OtherContract(impostor))
    );
    assert_eq!(
        Terms::from_config_checked(&build_config(None), 1, code),
        Err(EscrowConfigError::NoEscrow)
    );
}

#[test]
fn contract_digest_equals_protocol_digest() {
    let config = build_config(Some(CONTRACT.address));
    let account = CheckpointAccount {
        id: Id([1; 32]),
        payout: funding::Address([2; 20]),
        balance: 3,
        paid_in: 7,
        cashed_out: 4,
        refunded: 5,
    };
    let checkpoint = Checkpoint {
        table: config.id(),
        page: 6,
        head: Hash([8; 32]),
        closing: true,
        accounts: vec![account],
    };
    let converted = Terms::from_config(&config).unwrap().convert_checkpoint(&checkpoint);
    assert_eq!(Some(converted.compute_digest(1).0), checkpoint.compute_evm_digest(&config));
}
