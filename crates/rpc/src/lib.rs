//! JSON-RPC clients for EVM chains, Solana and Verus.
//!
//! All of them use [`jsonrpc::Client`], which backs off on rate limits and never prints an API key
//! from its URL.
//!
//! ```
//! use cutcard_rpc::jsonrpc::{Client, Limits};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! # let node = listener.local_addr()?;
//! # let answer = axum::Router::new().fallback(async || r#"{"result":7}"#);
//! # tokio::spawn(async { axum::serve(listener, answer).await });
//! let endpoint = format!("http://{node}/?api-key=SECRET").parse()?;
//! let client = Client::new(endpoint, Limits::default())?;
//! let slot: u64 = client.call_method("getSlot", ()).await?;
//! # assert_eq!(slot, 7);
//! assert!(!client.endpoint().to_string().contains("SECRET"));
//! # Ok(())
//! # }
//! ```

pub mod evm;

pub mod jsonrpc;
pub mod solana;
pub mod verus;
