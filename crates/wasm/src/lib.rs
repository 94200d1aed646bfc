//! The WebAssembly bindings of Cutcard's seat and audit.
//!
//! Encoded messages cross the boundary as bytes, and all other values as JSON. Their TypeScript
//! types are in `web/src/core/types.ts`, which `examples/generate_typescript.rs` generates.

mod audit;
mod history;
mod purchase;
mod seat;

use cutcard_protocol::directory::Adverts;
use cutcard_protocol::{AddBotsRequest, CreateTableRequest, Form, Identity, Millis};
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde::Serialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Unlike the rest of the Web Crypto API, this is available on plain HTTP.
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &mut [u8]);
}

fn create_rng() -> StdRng {
    let mut seed = [0; 32];
    get_random_values(&mut seed);
    StdRng::from_seed(seed)
}

fn to_json(value: &impl Serialize) -> Result<String, JsError> {
    Ok(serde_json::to_string(value)?)
}

/// Generates an identity, and returns its exported secret.
#[wasm_bindgen(js_name = generateSecret)]
pub fn generate_secret() -> String {
    Identity::generate_random(&mut create_rng()).export_secret()
}

/// Returns the public key of the exported `secret`.
#[wasm_bindgen(js_name = deriveId)]
pub fn derive_id(secret: &str) -> Result<String, JsError> {
    Ok(Identity::import_secret(secret)?.id().to_string())
}

/// Returns the `Catalog`.
#[wasm_bindgen(js_name = getCatalog)]
pub fn get_catalog() -> Result<String, JsError> {
    to_json(&cutcard_presentation::build_catalog())
}

/// Signs a request to `host` for a table with `options`. Returns the table's id and the request.
#[wasm_bindgen(js_name = buildCreateTableRequest)]
pub fn build_create_table_request(
    secret: &str,
    host: &str,
    options: &str,
) -> Result<Vec<String>, JsError> {
    let settings = serde_json::from_str::<Form>(options)?.terms()?;
    let owner = Identity::import_secret(secret)?;
    let request = CreateTableRequest::new(&owner, host.parse()?, settings, &mut create_rng());
    Ok(vec![request.config.id().to_string(), to_json(&request)?])
}

/// Signs the owner's request for `bot_count` house bots at `table`.
#[wasm_bindgen(js_name = buildAddBotsRequest)]
pub fn build_add_bots_request(secret: &str, table: &str, bot_count: u8) -> Result<String, JsError> {
    to_json(&AddBotsRequest::new(&Identity::import_secret(secret)?, table.parse()?, bot_count))
}

/// Returns a `Listing` for each advertisement in a directory's `response` that is valid at `now`.
#[wasm_bindgen(js_name = verifyListings)]
pub fn verify_listings(response: &str, now: f64) -> Result<String, JsError> {
    to_json(&serde_json::from_str::<Adverts>(response)?.listings(now as Millis))
}
