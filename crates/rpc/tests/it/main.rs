//! The RPC clients, against servers on loopback.

mod evm;
mod jsonrpc;
mod verus;
