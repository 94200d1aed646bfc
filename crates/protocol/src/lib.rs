//! Cutcard's ledger, its table state machine, the dealer and seat roles, and the audit.
//!
//! A table is a log of signed [`Entry`] values, and [`Table::apply`] validates and applies each
//! one. A [`Dealer`] orders entries and enforces timeouts, a [`Seat`] holds one player's secrets,
//! and [`audit::audit_ledger`] verifies a ledger without any secret. None of them does I/O: time
//! and randomness are arguments. `docs/specification/protocol.md` specifies every byte.
//!
//! Each module imports only earlier ones: `primitives`, `config`, `entry`, `hand`, `state`,
//! `table`, `ledger`, `messages`, `roles`. The encodings are in `ledger/format`.
//!
//! ```
//! use cutcard_protocol::{
//!     Body, CreateTableRequest, Entry, Event, Form, Identity, Kind, Request, SeatRequest, Table,
//! };
//! # use rand::SeedableRng;
//! # let rng = &mut rand::rngs::StdRng::seed_from_u64(1);
//!
//! let host = Identity::generate_random(rng);
//! let alice = Identity::generate_random(rng);
//! let settings = Form::default().terms()?;
//! let config = CreateTableRequest::new(&alice, host.id(), settings, rng).sign_as_host(&host)?;
//! let mut table = Table::new(config);
//!
//! let name = "Alice".parse()?;
//! let request = Request::Sit(SeatRequest { name, kind: Kind::Person, seat: None, buy_in: None });
//! let entry = Entry::sign(&alice, table.id(), Body::Request { page: 0, counter: 0, request });
//! std::assert_matches!(table.apply(&entry)?[..], [Event::Seated { seat: 0, stack: 200, .. }]);
//!
//! // An entry cannot be replayed.
//! assert!(table.apply(&entry).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod entry;
pub mod funding;
mod hand;
pub mod ledger;
pub mod messages;
mod primitives;
mod roles;
mod state;
mod table;

pub use config::{
    Blinds, CreateTableRequest, DealMode, Form, GameSettings, MAX_BUY_IN, ParseBlindsError,
    SignedTableConfig, TableConfig, Timeouts, VerifiedTableConfig, find_referee_variant,
};
pub use entry::{
    Body, Delivery, Entry, HostAction, Kind, OwnerCommand, Request, SeatRequest, StepResponse,
};
pub use hand::{Ask, Decision, HandRecord, Player, RefereeDeal, Step, compute_slot_mask};
pub use ledger::{SignedLogHash, Trailer};
pub use ledger::{audit, fork};
pub use messages::AddBotsRequest;
pub use messages::directory;
pub use primitives::{
    AttestationViolation, ClaimViolation, CommandViolation, ConfigViolation, EntryViolation,
    FundingViolation, HandViolation, LedgerViolation, NameError, RefereeViolation,
    RequestViolation, RoleViolation, StateViolation, UpdateViolation, ViolationKind,
};
pub use primitives::{
    ChatText, Check, FormatVersion, HOST, Hash, Id, Identity, Line, Millis, Name,
    ParseIdentityError, Parties, Seed, Signature, TextError, VERSION, Verdict, Violation, decode,
    encode, is_display_control,
};
pub use roles::{
    CashierShortfall, Clock, Commit, Consent, CorruptStoreError, Dealer, KEY_TIMEOUT,
    MAX_CLOCK_SUSPENSION, MAX_GRACE_PERIODS, MisbehaviorEvidence, NamePin, Notice, Output,
    ResponseCount, RollbackCause, RuntimeCounter, Seat, Store, StoredPage, TimeoutCause, Turn,
    encode_ledger_ends,
};
pub use state::{
    Account, Accounts, Balance, Debt, Event, Finish, Labels, MAX_ACCOUNTS, MAX_PENDING_PLAYERS,
    Occupant, PendingPlayer, PendingPlayers, PlayerLookupError, Seating, Settlement, TableState,
    TournamentState, TournamentTracker,
};
pub use table::{LogPosition, Table};
