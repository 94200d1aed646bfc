//! Requests to a cashier's HTTP API: information, table registration, disputes and checkpoints.

use std::time::Duration;

use cutcard_protocol::funding::{
    CashierInfo, CashierMember, CashierRegistration, Certificate, DisputeRequest,
    SignedDisputeResult,
};
use cutcard_protocol::messages::ToClient;
use cutcard_protocol::{Hash, Id, Identity, VerifiedTableConfig, decode, encode};
use cutcard_transport::http::{build_request, read_json, read_limited_body, send_request};
use cutcard_transport::{Error as TransportError, connect_socket};
use futures_util::StreamExt;
use reqwest::{Method, RequestBuilder};

use crate::{CashierFailure, Error, HostUrl, Link};

/// Over twice the size of a checkpoint of 256 players with 16 signatures.
const MAX_RESPONSE_BYTES: usize = 64 << 10;

/// How long [`fetch_table_config`] waits for the first message on the socket.
const HELLO_TIMEOUT: Duration = Duration::from_secs(30);

/// The configuration of requests to cashiers. The functions of this module use the default.
#[derive(Clone, Copy, Debug)]
pub struct CashierClient {
    /// The limit on a whole request, 60 s by default. Without it, a cashier that sends its response
    /// slowly could block a player's withdrawal indefinitely.
    pub response_timeout: Duration,
}

impl Default for CashierClient {
    fn default() -> Self {
        Self { response_timeout: Duration::from_secs(60) }
    }
}

impl CashierClient {
    /// Fetches the id and other unsigned information of the cashier at `url`.
    pub async fn fetch_info(&self, url: &HostUrl) -> Result<CashierInfo, Error> {
        let request = build_request(Method::GET, format!("{url}/api/cashier"))?;
        read_json(request.timeout(self.response_timeout), MAX_RESPONSE_BYTES, url)
            .await
            .map_err(attribute_to_cashier(url))
    }

    /// Submits `dispute` to `cashier`, and returns the result with its signature verified.
    pub async fn submit_dispute(
        &self,
        cashier: &CashierMember,
        table: Hash,
        dispute: &DisputeRequest,
    ) -> Result<SignedDisputeResult, Error> {
        let link = build_link(&cashier.url, table)?;
        let request = build_request(Method::POST, format!("{link}/disputes"))?;
        self.read_dispute_result(request.body(encode(dispute)), cashier, table, dispute.player)
            .await
    }

    /// Fetches the current result of the dispute of `player`, and verifies its signature.
    pub async fn fetch_dispute_result(
        &self,
        cashier: &CashierMember,
        table: Hash,
        player: Id,
    ) -> Result<SignedDisputeResult, Error> {
        let link = build_link(&cashier.url, table)?;
        let request = build_request(Method::GET, format!("{link}/disputes/{player}"))?;
        self.read_dispute_result(request, cashier, table, player).await
    }

    /// Fetches and verifies the latest checkpoint that a quorum has signed, if `cashier` has one.
    pub async fn fetch_certificate(
        &self,
        cashier: &CashierMember,
        config: &VerifiedTableConfig,
    ) -> Result<Option<Certificate>, Error> {
        let link = build_link(&cashier.url, config.id())?;
        let request = build_request(Method::GET, format!("{link}/checkpoint"))?;
        match decode::<Option<Certificate>>(&self.read_response(request, cashier).await?) {
            Ok(None) => Ok(None),
            Ok(Some(certificate)) if certificate.verify(config).is_ok() => Ok(Some(certificate)),
            _ => Err(build_signature_error(cashier)),
        }
    }

    async fn read_dispute_result(
        &self,
        request: RequestBuilder,
        cashier: &CashierMember,
        table: Hash,
        player: Id,
    ) -> Result<SignedDisputeResult, Error> {
        match decode::<SignedDisputeResult>(&self.read_response(request, cashier).await?) {
            Ok(result) if result.is_from(cashier.id, table, player) => Ok(result),
            _ => Err(build_signature_error(cashier)),
        }
    }

    async fn read_response(
        &self,
        request: RequestBuilder,
        cashier: &CashierMember,
    ) -> Result<Vec<u8>, Error> {
        let request = request.timeout(self.response_timeout);
        let body =
            async { read_limited_body(send_request(request).await?, MAX_RESPONSE_BYTES).await };
        body.await.map_err(attribute_to_cashier(&cashier.url))
    }
}

/// Calls [`CashierClient::fetch_info`] with the default timeout.
pub async fn fetch_info(url: &HostUrl) -> Result<CashierInfo, Error> {
    CashierClient::default().fetch_info(url).await
}

/// Calls [`CashierClient::submit_dispute`] with the default timeout.
pub async fn submit_dispute(
    cashier: &CashierMember,
    table: Hash,
    dispute: &DisputeRequest,
) -> Result<SignedDisputeResult, Error> {
    CashierClient::default().submit_dispute(cashier, table, dispute).await
}

/// Calls [`CashierClient::fetch_dispute_result`] with the default timeout.
pub async fn fetch_dispute_result(
    cashier: &CashierMember,
    table: Hash,
    player: Id,
) -> Result<SignedDisputeResult, Error> {
    CashierClient::default().fetch_dispute_result(cashier, table, player).await
}

/// Calls [`CashierClient::fetch_certificate`] with the default timeout.
pub async fn fetch_certificate(
    cashier: &CashierMember,
    config: &VerifiedTableConfig,
) -> Result<Option<Certificate>, Error> {
    CashierClient::default().fetch_certificate(cashier, config).await
}

/// Asks `cashier` to serve the table at `link`, whose configuration must name it. Idempotent.
pub async fn register_table(
    cashier: &CashierMember,
    owner: &Identity,
    link: &Link,
) -> Result<(), Error> {
    let url: HostUrl = cashier.url.parse()?;
    let registration = CashierRegistration::new(owner, link.to_string());
    let request = build_request(Method::POST, format!("{url}/api/tables"))?.json(&registration);
    send_request(request).await.map(drop).map_err(attribute_to_cashier(url))
}

/// Fetches a table's configuration from its host, and verifies it against the id in `link`.
pub async fn fetch_table_config(link: &Link) -> Result<VerifiedTableConfig, Error> {
    let mut socket = connect_socket(&link.to_string()).await?;
    let Ok(Some(Ok(message))) = tokio::time::timeout(HELLO_TIMEOUT, socket.next()).await else {
        return Err(Error::MissingTableConfig);
    };
    match decode(&message.into_data()) {
        Ok(ToClient::Hello { config, .. }) if config.config.id() == link.table => {
            config.verify().map_err(|violation| Error::InvalidTableConfig(Box::new(violation)))
        }
        _ => Err(Error::MissingTableConfig),
    }
}

/// Returns the link of `table` at the cashier at `url`. A cashier serves the socket and the ledger
/// at the same paths as a host.
pub fn build_link(url: &str, table: Hash) -> Result<Link, Error> {
    Ok(Link { host: url.parse()?, table })
}

/// Converts a transport error, whose message refers to the host, into one that names the cashier.
fn attribute_to_cashier(url: impl ToString) -> impl FnOnce(TransportError) -> Error {
    move |error| {
        let failure = match error {
            TransportError::Unreachable(_) => CashierFailure::Unreachable,
            TransportError::Status { status, reason } => CashierFailure::Status { status, reason },
            TransportError::InvalidJson { .. } => CashierFailure::InvalidResponse,
            other => return other.into(),
        };
        Error::Cashier { url: url.to_string(), failure }
    }
}

fn build_signature_error(cashier: &CashierMember) -> Error {
    Error::Cashier { url: cashier.url.clone(), failure: CashierFailure::InvalidSignature }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;
    use tokio::time::{sleep, timeout};

    use super::*;

    #[tokio::test]
    async fn times_out_on_slow_cashier_response() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let _ = stream.read(&mut [0; 1024]).await;
                let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 60000\r\n\r\n").await;
                while stream.write_all(b" ").await.is_ok() {
                    sleep(Duration::from_millis(20)).await;
                }
            }
        });
        let cashier = CashierMember { id: Id([1; 32]), url, address: None };
        let client = CashierClient { response_timeout: Duration::from_millis(300) };
        let requests = async {
            [
                client.fetch_info(&cashier.url.parse().unwrap()).await.map(drop),
                client.fetch_dispute_result(&cashier, Hash::default(), cashier.id).await.map(drop),
            ]
        };
        for result in timeout(Duration::from_secs(30), requests).await.expect("no request timeout")
        {
            assert_matches!(
                result,
                Err(Error::Cashier { failure: CashierFailure::Unreachable, .. })
            );
        }
    }
}
