//! The EIP-712 digest of a checkpoint, which the escrow contract verifies.

use super::{Checkpoint, CheckpointAccount};
use crate::config::VerifiedTableConfig;
use crate::primitives::{Address, compute_keccak};

const DOMAIN_TYPE: &str =
    "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)";
const CHECKPOINT_TYPE: &str =
    "Checkpoint(bytes32 vault,uint64 page,bytes32 head,bool closing,Line[] lines)";
const LINE_TYPE: &str = "Line(bytes32 identity,address payout,uint64 balance,uint64 paidIn,\
    uint64 cashedOut,uint64 refunded)";

fn hash_words(words: &[[u8; 32]]) -> [u8; 32] {
    compute_keccak(words.as_flattened())
}

fn encode_uint(value: impl Into<u128>) -> [u8; 32] {
    let mut word = [0; 32];
    word[16..].copy_from_slice(&value.into().to_be_bytes());
    word
}

/// Computes the id of the table's vault, `keccak256(abi.encode(terms))` in the contract.
fn compute_vault_id(config: &VerifiedTableConfig) -> Option<[u8; 32]> {
    let cashiers = config.get_cashiers()?;
    let escrow = config.get_escrow()?;
    // 32 and 7 * 32 are the ABI offsets of the struct and of its address array.
    let fixed_words = [
        encode_uint(32u8),
        config.id().0,
        escrow.token.to_abi_word(),
        encode_uint(escrow.chip_size),
        encode_uint(escrow.timeout),
        encode_uint(escrow.window),
        encode_uint(cashiers.quorum),
        encode_uint(7 * 32u8),
        encode_uint(cashiers.members.len() as u64),
    ];
    let addresses =
        cashiers.members.iter().filter_map(|member| member.address).map(Address::to_abi_word);
    Some(hash_words(&fixed_words.into_iter().chain(addresses).collect::<Vec<_>>()))
}

impl Checkpoint {
    /// Computes the EIP-712 digest that cashiers sign, or `None` if the table has no escrow.
    pub fn compute_evm_digest(&self, config: &VerifiedTableConfig) -> Option<[u8; 32]> {
        let escrow = config.get_escrow()?;
        let account_type_hash = compute_keccak(LINE_TYPE);
        let hash_account = |account: &CheckpointAccount| {
            let [balance, paid_in, cashed_out, refunded] =
                [account.balance, account.paid_in, account.cashed_out, account.refunded]
                    .map(encode_uint);
            hash_words(&[
                account_type_hash,
                account.id.0,
                account.payout.to_abi_word(),
                balance,
                paid_in,
                cashed_out,
                refunded,
            ])
        };
        let domain = hash_words(&[
            compute_keccak(DOMAIN_TYPE),
            compute_keccak("Cutcard escrow"),
            compute_keccak("1"),
            encode_uint(escrow.chain_id),
            escrow.contract.to_abi_word(),
        ]);
        let message = hash_words(&[
            compute_keccak([CHECKPOINT_TYPE, LINE_TYPE].concat()),
            compute_vault_id(config)?,
            encode_uint(self.page),
            self.head.0,
            encode_uint(self.closing),
            hash_words(&self.accounts.iter().map(hash_account).collect::<Vec<_>>()),
        ]);
        Some(compute_keccak([&b"\x19\x01"[..], &domain, &message].concat()))
    }
}
