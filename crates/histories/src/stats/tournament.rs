//! The result of a sit-and-go for each entrant: the prize less the entry fee.

use cutcard_protocol::{Id, LogPosition, Table};

use super::{PlayerEntry, Totals};

/// A sit-and-go as of one position in its ledger.
#[derive(Clone, Debug)]
pub(super) struct TournamentResult {
    pub position: LogPosition,
    pub entrants: Vec<(Id, PlayerEntry)>,
}

impl TournamentResult {
    /// Returns `None` unless `table` is a sit-and-go that has started.
    pub fn from_table(table: &Table) -> Option<Self> {
        let state = table.state();
        let tournament = state.tournament.as_ref()?;
        // A player who left before the start has an account, but was refunded.
        let is_entrant = |id| {
            state.find_seat(id).is_some()
                || tournament.finishes.iter().any(|finish| finish.id == id)
        };
        let balances = state.compute_settlement(&table.config().settings).balances;
        let entrants =
            balances.into_iter().filter(|balance| is_entrant(balance.id)).filter_map(|balance| {
                let totals = Totals {
                    tournaments: 1,
                    tournament_net: balance.net.into(),
                    ..Totals::default()
                };
                let account = state.find_account(balance.id)?;
                Some((
                    balance.id,
                    PlayerEntry {
                        last_seen: state.time,
                        name: account.name.clone(),
                        kind: account.kind,
                        totals,
                    },
                ))
            });
        Some(Self { position: table.get_position(), entrants: entrants.collect() })
    }
}
