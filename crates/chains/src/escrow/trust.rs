//! The disclosure that a player sees before a deposit: the stakes, and who can take the money.

use std::fmt;

use alloy_primitives::U256;
use cutcard_protocol::VerifiedTableConfig;
use cutcard_protocol::funding::{Address, CashierMember};
use cutcard_rules::MAX_CHIPS;
use serde::Serialize;

use super::price::format_wei;

/// One row of the disclosure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TrustRow {
    /// A paragraph.
    Text {
        /// Display text.
        text: String,
    },
    /// One of the table's cashiers.
    Cashier {
        /// Abbreviated public key.
        short_id: String,
        /// The address that signs checkpoints.
        #[cfg_attr(feature = "typescript", ts(type = "string"))]
        address: Address,
        /// Base URL of the cashier's server.
        url: String,
        /// The cashier's other role at this table, if any.
        role: Option<CashierRole>,
    },
}

/// A second role that a cashier has at the same table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CashierRole {
    /// The cashier created the table.
    Owner,
    /// The cashier hosts the table.
    Host,
}

impl TrustRow {
    fn from_text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    fn from_cashier(member: &CashierMember, config: &VerifiedTableConfig) -> Self {
        let role = match member.id {
            id if id == config.owner => Some(CashierRole::Owner),
            id if id == config.host => Some(CashierRole::Host),
            _ => None,
        };
        Self::Cashier {
            short_id: member.id.format_short(),
            address: member.address.unwrap_or(Address::ZERO),
            url: member.url.clone(),
            role,
        }
    }
}

impl fmt::Display for TrustRow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { text } => formatter.write_str(text),
            Self::Cashier { short_id, address, url, role } => {
                let role = match role {
                    Some(CashierRole::Owner) => " (the table's owner)",
                    Some(CashierRole::Host) => " (the table's host)",
                    None => "",
                };
                write!(formatter, "  {short_id}  {address}  {url}{role}")
            }
        }
    }
}

/// Returns the disclosure for `config`, which is empty if the table has no escrow.
pub fn build_trust_rows(config: &VerifiedTableConfig) -> Vec<TrustRow> {
    let Some((cashiers, escrow)) = config.get_cashiers().zip(config.get_escrow()) else {
        return Vec::new();
    };
    let chip_value = match escrow.token {
        Address::ZERO => format_wei(U256::from(escrow.chip_size)),
        token => format!("{} of the smallest units of the token {token}", escrow.chip_size),
    };
    let custody = match cashiers.members.len() {
        1 => "This one cashier can take all of the table's money:".to_owned(),
        count => format!(
            "Any {} of these {count} cashiers together can take all of the table's money:",
            cashiers.quorum
        ),
    };
    let rake = escrow.rake.map_or("There is no rake.".into(), |rake| {
        let percent = format!("{}.{:02}%", rake.basis_points / 100, rake.basis_points % 100);
        let cap = if rake.cap >= MAX_CHIPS {
            String::new()
        } else {
            format!(", up to {} a hand", rake.cap)
        };
        format!("The rake is {percent} of winnings{cap}, paid to {}.", rake.to)
    });
    let header = [format!("A chip is {chip_value}, on chain {}.", escrow.chain_id), custody];
    let footer = [
        "The table's owner chose them, and nothing shows that they are different people.".into(),
        rake,
        format!("A deposit buys chips once {} blocks lie on top of it.", escrow.depth),
        format!(
            "After {} without a checkpoint on the chain, anyone may start an exit. If the \
            cashiers are gone, you have {} to bring the newest one.",
            format_duration(escrow.timeout),
            format_duration(escrow.window)
        ),
        "Neither the contract nor this program has had an outside audit.".into(),
    ];
    let mut rows = Vec::from(header.map(TrustRow::from_text));
    rows.extend(cashiers.members.iter().map(|member| TrustRow::from_cashier(member, config)));
    rows.extend(footer.map(TrustRow::from_text));
    rows
}

/// Returns [`build_trust_rows`] as lines of text.
pub fn trust(config: &VerifiedTableConfig) -> Vec<String> {
    build_trust_rows(config).iter().map(TrustRow::to_string).collect()
}

/// Formats `seconds` in the largest unit that divides it exactly.
fn format_duration(seconds: u32) -> String {
    let (unit_seconds, unit) = [(86_400, "day"), (3_600, "hour"), (60, "minute")]
        .into_iter()
        .find(|(unit_seconds, _)| seconds.is_multiple_of(*unit_seconds))
        .unwrap_or((1, "second"));
    let plural_suffix = if seconds == unit_seconds { "" } else { "s" };
    format!("{} {unit}{plural_suffix}", seconds / unit_seconds)
}
