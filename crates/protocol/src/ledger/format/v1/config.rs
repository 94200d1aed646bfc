//! Format 1's layout of the table configuration.

use cutcard_rules::{Game, Stakes, Tournament};

use crate::config::{
    CashierMember, Cashiers, DealMode, EscrowSettings, GameSettings, Rake, SignedTableConfig,
    TableConfig, Timeouts,
};
use crate::primitives::{Address, Hash, Id, Signature};

impl_borsh!(SignedTableConfig, TableConfig, GameSettings);

define_struct!(SignedTableConfig { config: TableConfig, signature: Signature });

define_struct!(TableConfig { host: Id, owner: Id, settings: GameSettings, nonce: Hash });

define_struct! {
    GameSettings {
        games: Vec<Game>,
        hands_per_game: u32,
        seats: u8,
        stakes: Stakes,
        stack: u64,
        min_buy_in: u64,
        max_buy_in: u64,
        deal: DealMode,
        anchor: Option<[u8; 20]>,
        timeouts: Timeouts,
        approve: bool,
        straddle: bool,
        run_it_twice: bool,
        tournament: Option<Tournament>,
        cashiers: Option<Box<Cashiers>>,
    }
}

define_enum! {
    DealMode {
        0 => Sealed,
        1 => Referee,
    }
}

define_struct!(Timeouts { turn: u64, bank: u64, grace: u64, pause: u64, absence: u64 });

define_struct! {
    Cashiers {
        members: Vec<CashierMember>,
        quorum: u8,
        silence: u64,
        window: u64,
        escrow: Option<EscrowSettings>,
    }
}

define_struct!(CashierMember { id: Id, url: String, address: Option<Address> });

define_struct! {
    EscrowSettings {
        chain_id: u64,
        contract: Address,
        token: Address,
        chip_size: u128,
        depth: u32,
        timeout: u32,
        window: u32,
        rake: Option<Rake>,
    }
}

define_struct!(Rake { basis_points: u16, cap: u64, to: Address });
