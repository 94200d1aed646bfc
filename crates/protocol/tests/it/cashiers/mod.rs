//! Tables with outside cashiers: the real roles, connected in memory under a virtual clock.

mod adversarial;
mod claims;
mod closing;
mod escrow;
mod network;
mod receipts;
mod refund_claims;
mod seats;
mod timing;
mod witnesses;
