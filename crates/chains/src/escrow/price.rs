//! Conversion of chips to amounts of the table's asset.

use alloy_primitives::U256;

use super::Terms;

impl Terms {
    /// Returns the value of `chips` in the token's smallest unit.
    pub fn to_token_units(&self, chips: u64) -> U256 {
        U256::from(chips) * U256::from(self.chipSize)
    }

    /// Formats the value of `chips` with its unit.
    pub fn format_price(&self, chips: u64) -> String {
        if !self.token.is_zero() {
            return format!("{} of the token's smallest units", self.to_token_units(chips));
        }
        format_wei(self.to_token_units(chips))
    }
}

/// Formats `wei` as an exact decimal amount of the native coin.
pub(super) fn format_wei(wei: U256) -> String {
    let (whole, wei) = wei.div_rem(U256::from(10u64.pow(18)));
    let coins = format!("{whole}.{:018}", wei.to::<u64>());
    format!("{} of the chain's coin", coins.trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use alloy_primitives::Address;

    use super::*;

    fn build_terms(token: Address) -> Terms {
        let table = Default::default();
        let cashiers = Vec::new();
        Terms { table, token, chipSize: 10u128.pow(15), timeout: 1, window: 1, quorum: 1, cashiers }
    }

    #[test]
    fn formats_coin_price_exactly() {
        let prices = [1, 1_500, 10_000].map(|chips| build_terms(Address::ZERO).format_price(chips));
        assert_eq!(
            prices,
            ["0.001", "1.5", "10"].map(|coins| format!("{coins} of the chain's coin"))
        );
    }

    #[test]
    fn resets_low_allowance_before_approval() {
        let token = build_terms(Address::repeat_byte(1));
        let [reset, raise] = [0, 5].map(|chips| token.build_approve_call(chips).unwrap());
        assert_eq!(token.build_approval_calls(5, U256::ZERO), std::slice::from_ref(&raise));
        assert_eq!(token.build_approval_calls(5, token.to_token_units(4)), [reset, raise]);
        assert_eq!(token.build_approval_calls(5, token.to_token_units(5)), []);
        assert_eq!(build_terms(Address::ZERO).build_approval_calls(5, U256::ZERO), []);
    }
}
