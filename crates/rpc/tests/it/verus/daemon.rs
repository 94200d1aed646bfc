//! A mock Verus daemon on loopback, based on its RPC documentation. The tests of the command line
//! include this file too.

use std::collections::BTreeMap;

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use cutcard_chains::pangea::Id;
use cutcard_rpc::verus::{Verus, parse_conf_endpoint};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

pub const PASSWORD: &str = "p@ss%41/word";
/// `user:` and the password.
const AUTHORIZATION_HEADER: &str = "Basic dXNlcjpwQHNzJTQxL3dvcmQ=";

pub fn derive_id(name: &str) -> Id {
    Id::from_name(name, "VRSC").unwrap()
}

/// Identities under `poker.VRSC@`, with one update a block.
#[derive(Default)]
pub struct Chain {
    pub height: u64,
    /// Whether the mempool refuses updates.
    pub rejects_updates: bool,
    pub identities: BTreeMap<Id, Vec<Value>>,
    pub transactions: BTreeMap<String, Value>,
}

impl Chain {
    /// Replaces an identity's multimap, and creates the identity if it is new.
    pub fn update_identity(&mut self, name: &str, multimap: Value) {
        self.height += 1;
        let identity = json!({
            "version": 3, "flags": 0, "primaryaddresses": ["RNZFJQfWSwAu4QhM4AiPxLdBK9bFKb24n5"],
            "minimumsignatures": 1,
            "name": name.split('.').next(), "identityaddress": derive_id(name),
            "parent": derive_id("poker@"),
            "contentmap": {}, "contentmultimap": multimap, "timelock": 0,
        });
        self.identities
            .entry(derive_id(name))
            .or_default()
            .push(json!({ "identity": identity, "height": self.height }));
    }

    fn handle_call(&mut self, method: &str, params: &Value) -> Result<Value, (i32, &'static str)> {
        let name = params[0].as_str().unwrap_or("");
        let updates = || {
            let id = name
                .parse()
                .or_else(|_| Id::from_identity_name(name, "VRSC"))
                .map_err(|_| (-8, "Invalid identity"))?;
            self.identities.get(&id).ok_or((-5, "Identity not found"))
        };
        match method {
            "getidentity" => {
                let last = updates()?.last().unwrap();
                Ok(json!({
                    "identity": last["identity"], "status": "active",
                    "blockheight": last["height"],
                }))
            }
            "getidentityhistory" => {
                let history = updates()?
                    .iter()
                    .filter(|update| update["height"].as_u64() >= params[1].as_u64());
                Ok(json!({
                    "fullyqualifiedname": name, "status": "active",
                    "history": history.collect::<Vec<_>>(),
                }))
            }
            "getrawtransaction" => {
                self.transactions.get(name).cloned().ok_or((-5, "No information available"))
            }
            "updateidentity" if self.rejects_updates => Err((-26, "bad-txns-inputs-spent")),
            "updateidentity" => {
                self.handle_update(&params[0]).ok_or((-8, "Invalid JSON ID parameter"))
            }
            _ => Err((-32601, "Method not found")),
        }
    }

    /// Byte vectors are written wrapped and read back bare. The whole identity may take 5,872
    /// bytes.
    fn handle_update(&mut self, update: &Value) -> Option<Value> {
        let name = format!("{}.poker@", update["name"].as_str()?);
        let mut multimap = json!({});
        let mut size = 125 + name.len();
        for (key, value) in update["contentmultimap"].as_object()? {
            let bytes =
                hex::decode(value[derive_id("vrsc::data.type.bytevector").to_string()].as_str()?)
                    .ok()?;
            size += 51 + bytes.len();
            multimap[key] = json!([hex::encode(bytes)]);
        }
        (update["parent"] == json!(derive_id("poker@"))
            && self.identities.contains_key(&derive_id(&name))
            && size <= 5872)
            .then(|| {
                self.update_identity(&name, multimap);
                json!("ab".repeat(32))
            })
    }
}

async fn handle_request(
    State(chain): State<Arc<Mutex<Chain>>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Result<(StatusCode, Json<Value>), StatusCode> {
    if headers.get("authorization").is_none_or(|login| login != AUTHORIZATION_HEADER) {
        return Err(StatusCode::UNAUTHORIZED);
    }
    let (status, result, error) = match chain
        .lock()
        .unwrap()
        .handle_call(request["method"].as_str().unwrap(), &request["params"])
    {
        Ok(result) => (StatusCode::OK, result, Value::Null),
        Err((code, message)) => (
            StatusCode::INTERNAL_SERVER_ERROR,
            Value::Null,
            json!({ "code": code, "message": message }),
        ),
    };
    Ok((status, Json(json!({ "result": result, "error": error, "id": request["id"] }))))
}

pub struct Daemon {
    pub runtime: Runtime,
    pub port: u16,
}

impl Daemon {
    pub fn with_chain(chain: Chain) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let router =
            Router::new().route("/", post(handle_request)).with_state(Arc::new(Mutex::new(chain)));
        runtime.spawn(async { axum::serve(listener, router).await });
        Self { runtime, port }
    }

    pub fn create_client(&self) -> Verus {
        Verus::new(parse_conf_endpoint(&self.format_conf()).unwrap()).unwrap()
    }

    pub fn format_conf(&self) -> String {
        format!(
            "# VRSC.conf\r\nrpcuser=user\r\nrpcpassword={PASSWORD}\r\nrpcport={}\r\nserver=1\r\n",
            self.port
        )
    }
}
