//! A Verus daemon: reading identities, auditing a `bet` game, and publishing a table's head.

use std::collections::BTreeMap;

use cutcard_chains::pangea::payload::coins_to_chips;
use cutcard_chains::pangea::{
    self, Evidence, GameId, History, Id, Publication, PublishError, Records, Report, Update,
};
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::jsonrpc::{self, Client, Endpoint, Limits};

/// The daemon's error codes for a missing object, and for a malformed name or id.
const NOT_FOUND: i64 = -5;
const MALFORMED: i64 = -8;

/// Why an operation on a Verus daemon failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request failed, or the daemon returned an error.
    #[error(transparent)]
    Rpc(jsonrpc::Error),
    /// The daemon rejected the RPC credentials.
    #[error("the Verus daemon refuses the RPC user or password")]
    Login,
    /// The configuration file lacks a setting.
    #[error("the daemon's configuration has no usable `{0}`")]
    Conf(&'static str),
    /// No identity has the name.
    #[error("there is no identity `{0}`; a name ends in @")]
    NoIdentity(String),
    /// The identity has announced no game, or not the one that was asked for.
    #[error("`{0}` has no such game")]
    NoGame(String),
    /// The publication cannot be written there.
    #[error(transparent)]
    Publish(#[from] PublishError),
}

impl From<jsonrpc::Error> for Error {
    fn from(error: jsonrpc::Error) -> Self {
        if matches!(error, jsonrpc::Error::Status(401 | 403)) {
            Self::Login
        } else {
            Self::Rpc(error)
        }
    }
}

/// Returns the endpoint, including credentials, in the text `conf` of a daemon's `.conf` file.
pub fn parse_conf_endpoint(conf: &str) -> Result<Endpoint, Error> {
    let get_setting = |name: &'static str| {
        let lines =
            conf.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split('#').next());
        let mut settings = lines.filter_map(|line| line.split_once('='));
        settings
            .find(|(key, _)| key.trim() == name)
            .map(|(_, value)| value.trim())
            .ok_or(Error::Conf(name))
    };
    let port: u16 = get_setting("rpcport")?.parse().map_err(|_| Error::Conf("rpcport"))?;
    let host = get_setting("rpchost").unwrap_or("127.0.0.1");
    let mut url =
        Url::parse(&format!("http://{host}:{port}")).map_err(|_| Error::Conf("rpchost"))?;
    // `Url` does not escape `%`, and the HTTP client would percent-decode it.
    url.set_username(&get_setting("rpcuser")?.replace('%', "%25"))
        .map_err(|()| Error::Conf("rpcuser"))?;
    url.set_password(Some(&get_setting("rpcpassword")?.replace('%', "%25")))
        .map_err(|()| Error::Conf("rpcpassword"))?;
    Ok(url.as_str().parse()?)
}

/// A connection to a daemon. It reads only what has been mined.
pub struct Verus {
    client: Client,
}

#[derive(Deserialize)]
struct Transaction {
    vout: Vec<Output>,
}

#[derive(Deserialize)]
struct Output {
    value: f64,
    #[serde(rename = "scriptPubKey")]
    script: Script,
}

#[derive(Deserialize)]
struct Script {
    #[serde(default)]
    addresses: Vec<String>,
}

impl Verus {
    /// Creates a client that sends the credentials in `endpoint` as basic authentication.
    pub fn new(endpoint: Endpoint) -> Result<Self, Error> {
        // An update costs a fee, so it must not be sent twice. A table's history takes about 200 kB
        // a game.
        let limits = Limits { retries: 0, reply_bytes: 128 << 20, ..Limits::default() };
        Ok(Self { client: Client::new(endpoint, limits)? })
    }

    /// Returns the decoded records that the identity `name` has written since `from_height`.
    pub async fn get_records(&self, name: &str, from_height: u64) -> Result<Records, Error> {
        let history = self
            .get_history(name, from_height)
            .await?
            .ok_or_else(|| Error::NoIdentity(name.into()))?;
        Ok(Records::decode(&history, &[]))
    }

    /// Audits one game of a table, by default its newest.
    pub async fn audit_game(
        &self,
        table: &str,
        game: Option<GameId>,
        from_height: u64,
    ) -> Result<Report, Error> {
        let records = self.get_records(table, from_height).await?;
        let found =
            records.list_games().into_iter().rfind(|&found| game.is_none_or(|game| game == found));
        let game = found.ok_or_else(|| Error::NoGame(table.into()))?;
        let mut evidence =
            Evidence { game, table: records, others: BTreeMap::new(), pay_ins: BTreeMap::new() };

        let names = evidence.list_names();
        let start_height = evidence.get_start_block();
        let histories =
            try_join_all(names.iter().map(|name| self.get_history(name, start_height))).await?;
        let found =
            names.into_iter().zip(histories).filter_map(|(name, history)| Some((name, history?)));
        evidence.others =
            found.map(|(name, history)| (name, Records::decode(&history, &[game]))).collect();

        if let Some(cashier) = evidence.get_cashier_records().and_then(|cashier| cashier.address) {
            let txids = evidence.list_pay_in_txids();
            let amounts =
                try_join_all(txids.iter().map(|txid| self.get_paid_chips(txid, cashier))).await?;
            evidence.pay_ins = txids
                .into_iter()
                .zip(amounts)
                .filter_map(|(txid, paid)| Some((txid, paid?)))
                .collect();
        }
        Ok(pangea::audit_game(&evidence))
    }

    /// Writes a table's keys and head to an identity that the daemon's wallet signs for, and
    /// returns the transaction's id.
    pub async fn publish_table(
        &self,
        name: &str,
        publication: &Publication,
    ) -> Result<String, Error> {
        // Height -1 includes an update that is not mined yet.
        let current: Option<Update> = self.call_optional("getidentity", json!([name, -1])).await?;
        let current = current.ok_or_else(|| Error::NoIdentity(name.into()))?;
        Ok(self
            .client
            .call_method("updateidentity", [publication.build_update(&current.identity)?])
            .await?)
    }

    async fn get_history(&self, name: &str, from_height: u64) -> Result<Option<History>, Error> {
        self.call_optional("getidentityhistory", json!([name, from_height])).await
    }

    /// Returns the table chips that the transaction `txid` paid to the identity `to`.
    async fn get_paid_chips(&self, txid: &str, to: Id) -> Result<Option<i64>, Error> {
        let transaction: Option<Transaction> =
            self.call_optional("getrawtransaction", json!([txid, 1])).await?;
        let to = [to.to_string()];
        Ok(transaction.map(|it| {
            coins_to_chips(
                it.vout.iter().filter(|out| out.script.addresses == to).map(|out| out.value).sum(),
            )
        }))
    }

    async fn call_optional<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<Option<T>, Error> {
        match self.client.call_method(method, params).await {
            Err(jsonrpc::Error::Rpc { code: NOT_FOUND | MALFORMED, .. }) => Ok(None),
            reply => Ok(reply?),
        }
    }
}
