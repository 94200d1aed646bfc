//! The components of a [`Seat`](super::Seat). Each has private state, and none refers to the seat.

mod cashier_links;
mod chat_filter;
mod consent;
mod correction_queue;
mod hand_view;
mod host_link;
mod name_pins;
mod persistence;
mod prompt_tracker;
mod request_queue;
mod response_signer;
mod rollback;
mod safeguards;
mod timing;

pub(super) use self::cashier_links::CashierLinks;
pub use self::cashier_links::CashierShortfall;
pub(super) use self::chat_filter::ChatFilter;
pub use self::consent::Consent;
pub(super) use self::hand_view::HandView;
pub(super) use self::host_link::HostLink;
pub use self::name_pins::NamePin;
pub(super) use self::name_pins::{NamePins, NameWarning};
pub(super) use self::persistence::{SeatPersistence, SeatRecord};
pub use self::persistence::{Store, StoredPage, encode_ledger_ends};
pub(super) use self::prompt_tracker::PromptTracker;
pub(super) use self::request_queue::RequestQueue;
pub(super) use self::response_signer::ResponseSigner;
pub use self::rollback::{ResponseCount, RollbackCause, RuntimeCounter};
pub(super) use self::safeguards::{OwnEvent, SafeguardState, Safeguards};
pub use self::timing::TimeoutCause;
pub(super) use self::timing::{TimingMonitor, get_step_limit};
