//! The configuration of a table's cashiers, and of the escrow that holds the stakes.

use cutcard_rules::Chips;
use serde::{Deserialize, Serialize};

use super::DealMode;
use crate::primitives::{Address, ConfigViolation, Id, Millis, Violation, require};

/// The maximum number of cashiers at one table.
pub const MAX_CASHIERS: usize = 16;

const DAY_IN_SECONDS: u32 = 24 * 60 * 60;

/// One of a table's cashiers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CashierMember {
    /// Public key of the cashier.
    pub id: Id,
    /// The URL at which players and the other cashiers connect to it.
    pub url: String,
    /// The address with which it signs for the escrow, if the table has one.
    pub address: Option<Address>,
}

/// A table's external cashiers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Cashiers {
    /// The cashiers, in the order that signer sets index.
    pub members: Vec<CashierMember>,
    /// Number of signatures required, which must be a majority.
    pub quorum: u8,
    /// How long the host must be unresponsive before they close the table on a player's request.
    pub silence: Millis,
    /// How long they then wait for a longer ledger before closing.
    pub window: Millis,
    /// The contract that holds the stakes, or `None` for play chips.
    pub escrow: Option<EscrowSettings>,
}

/// The settings of an EVM escrow contract.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct EscrowSettings {
    /// The EIP-155 chain id.
    pub chain_id: u64,
    /// Address of the escrow contract.
    pub contract: Address,
    /// Address of an ERC-20 token, or zero for the chain's native coin.
    pub token: Address,
    /// The value of one chip in the token's smallest unit. It is a string in JSON.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub chip_size: u128,
    /// Number of blocks that must follow a deposit before it can buy chips.
    pub depth: u32,
    /// Seconds without a checkpoint on the chain before an exit may start.
    pub timeout: u32,
    /// Seconds in which a newer checkpoint cancels an exit.
    pub window: u32,
    /// The rake, if any.
    pub rake: Option<Rake>,
}

/// A share of each hand's net winnings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Rake {
    /// The share, in hundredths of a percent.
    pub basis_points: u16,
    /// The maximum rake of one hand.
    pub cap: Chips,
    /// The address that receives the rake when the table closes.
    pub to: Address,
}

impl Rake {
    /// Computes each player's share of the rake from their `winnings`. The capped rake is split pro
    /// rata, and rounded down.
    pub fn compute_shares(&self, winnings: &[Chips]) -> Vec<Chips> {
        let total: u128 = winnings.iter().copied().map(u128::from).sum();
        let rake = (total * u128::from(self.basis_points) / 10_000).min(self.cap.into());
        winnings
            .iter()
            .map(|&chips| (rake * u128::from(chips)).checked_div(total).unwrap_or(0) as Chips)
            .collect()
    }
}

impl Cashiers {
    /// Computes the default quorum, `floor(2n/3) + 1`. Any two such quorums share more than a third
    /// of the cashiers, so a fork needs that many to collude with the host. Validation rejects a
    /// `cashier_count` above [`MAX_CASHIERS`].
    pub fn compute_default_quorum(cashier_count: usize) -> u8 {
        (2 * cashier_count.min(MAX_CASHIERS) / 3 + 1) as u8
    }

    /// Returns the index of `id` in `members`.
    pub fn index_of(&self, id: Id) -> Option<usize> {
        self.members.iter().position(|member| member.id == id)
    }

    pub(super) fn check_settings(
        &self,
        deal: DealMode,
        is_tournament: bool,
    ) -> Result<(), Violation> {
        let quorum = usize::from(self.quorum);
        let cashier_count = self.members.len();
        require!(
            (1..=MAX_CASHIERS).contains(&cashier_count),
            ConfigViolation::CashierCountOutOfRange { count: cashier_count, maximum: MAX_CASHIERS }
        );
        require!(
            quorum <= cashier_count && 2 * quorum > cashier_count,
            ConfigViolation::QuorumOutOfRange {
                quorum,
                minimum: cashier_count / 2 + 1,
                cashier_count
            }
        );
        // Only a referee can verify a sealed salt, so no cashier could witness its timeout.
        require!(deal == DealMode::Sealed, ConfigViolation::CashiersWithoutSealedDeal);
        for (index, CashierMember { id, url, address }) in self.members.iter().enumerate() {
            let is_duplicate = |other: &CashierMember| {
                other.id == *id || (address.is_some() && other.address == *address)
            };
            require!(
                !self.members[..index].iter().any(is_duplicate),
                ConfigViolation::DuplicateCashier { id: *id }
            );
            let is_printable = url.len() <= 200 && url.bytes().all(|byte| byte.is_ascii_graphic());
            require!(
                is_printable && (url.starts_with("http://") || url.starts_with("https://")),
                ConfigViolation::InvalidCashierUrl
            );
            require!(
                address.is_some() == self.escrow.is_some() && *address != Some(Address::ZERO),
                ConfigViolation::CashierAddressMismatch
            );
        }
        let allowed_range = 1000..=1000 * Millis::from(DAY_IN_SECONDS);
        require!(
            allowed_range.contains(&self.silence) && allowed_range.contains(&self.window),
            ConfigViolation::CashierTimeoutOutOfRange
        );
        self.escrow.as_ref().map_or(Ok(()), |escrow| escrow.check_settings(is_tournament))
    }
}

impl EscrowSettings {
    /// Returns whether the contract can pay `address`. An unpayable address would make it reject
    /// every checkpoint.
    pub fn can_pay(&self, address: Address) -> bool {
        address != Address::ZERO && address != self.contract
    }

    fn check_settings(&self, is_tournament: bool) -> Result<(), Violation> {
        let allowed_range = 1..=365 * DAY_IN_SECONDS;
        require!(self.chip_size > 0, ConfigViolation::ZeroChipSize);
        require!(
            allowed_range.contains(&self.timeout) && allowed_range.contains(&self.window),
            ConfigViolation::ExitTimeoutOutOfRange
        );
        if let Some(rake) = &self.rake {
            require!((1..=1000).contains(&rake.basis_points), ConfigViolation::RakeOutOfRange);
            require!(
                self.can_pay(rake.to),
                ConfigViolation::UnpayableRakeAddress { address: rake.to }
            );
            require!(!is_tournament, ConfigViolation::TournamentRake);
        }
        Ok(())
    }
}

/// Serializes a `u128` as a decimal string, since JavaScript would round the number.
mod decimal {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &u128, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u128, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
