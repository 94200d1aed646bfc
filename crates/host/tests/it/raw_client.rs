//! Blocking HTTP and WebSocket clients that send exactly what a test specifies. The process tests
//! of the CLI include this file too.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use cutcard_protocol::messages::{Chat, HostInfo, Login, Role, ToClient, ToHost};
use cutcard_protocol::{
    Body, CreateTableRequest, Entry, Form, Hash, Identity, Request, VerifiedTableConfig, decode,
    encode,
};
use tokio_tungstenite::tungstenite::{Error, HandshakeError, Message, WebSocket, client};

pub struct RawClient {
    socket: WebSocket<TcpStream>,
    pub identity: Identity,
    pub config: VerifiedTableConfig,
    pub nonce: Hash,
}

pub fn generate_identity() -> Identity {
    Identity::generate_random(&mut rand::rng())
}

/// The `host:port` of a URL.
pub fn extract_address(url: &str) -> &str {
    url.split('/').nth(2).unwrap()
}

/// Sends a `request` such as `GET /healthz`, and returns the response's status and body.
pub fn send_http_request(url: &str, request: &str, body: &[u8]) -> (u16, String) {
    let head = format!(
        "{request} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    let mut stream = TcpStream::connect(extract_address(url)).unwrap();
    let mut response = Vec::new();
    stream.write_all(&[head.as_bytes(), b"\r\n\r\n", body].concat()).unwrap();
    // A host that has not read the whole request resets the connection after its response.
    let _ = stream.read_to_end(&mut response);
    let response = String::from_utf8_lossy(&response);
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
}

/// A metric's value, or 0 if it has none yet.
pub fn fetch_metric(url: &str, name: &str) -> u64 {
    let (_, text) = send_http_request(url, "GET /metrics", &[]);
    let value = text.lines().find_map(|line| line.strip_prefix(&format!("cutcard_{name} ")));
    value.map_or(0, |value| value.parse().unwrap())
}

/// Returns how often clients of the host at `url` have reached the limit called `limit_name`.
pub fn count_limit_hits(url: &str, limit_name: &str) -> u64 {
    fetch_metric(url, &format!("limited_total{{limit=\"{limit_name}\"}}"))
}

/// Builds a request for a table with default settings at the host at `url`, with a new owner.
pub fn build_create_request(url: &str) -> CreateTableRequest {
    let info: HostInfo =
        serde_json::from_str(&send_http_request(url, "GET /api/host", &[]).1).unwrap();
    CreateTableRequest::new(
        &generate_identity(),
        info.id,
        Form::default().terms().unwrap(),
        &mut rand::rng(),
    )
}

pub fn post_create_request(url: &str, request: &CreateTableRequest) -> (u16, String) {
    send_http_request(url, "POST /api/tables", &serde_json::to_vec(request).unwrap())
}

impl RawClient {
    /// Connects to the table at `link` and receives the hello message, or returns the HTTP status
    /// of the rejection.
    pub fn open_socket(link: &str, identity: Identity) -> Result<Self, u16> {
        let stream = TcpStream::connect(extract_address(link)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(240))).unwrap();
        let mut socket = match client(format!("{}/socket", link.replacen("http", "ws", 1)), stream)
        {
            Ok((socket, _)) => socket,
            Err(HandshakeError::Failure(Error::Http(response))) => {
                return Err(response.status().as_u16());
            }
            Err(error) => panic!("{error}"),
        };
        let ToClient::Hello { config, nonce, .. } =
            decode(&socket.read().unwrap().into_data()).unwrap()
        else {
            panic!("expected a hello message")
        };
        Ok(Self { socket, identity, config: config.verify().unwrap(), nonce })
    }

    pub fn build_login(&self, role: Role) -> Login {
        Login::new(&self.identity, &self.config, self.nonce, role, None)
    }

    /// Logs in and catches up, or returns the reason in the host's final message.
    pub fn log_in(link: &str, identity: Identity, role: Role) -> Result<Self, String> {
        let mut raw_client = Self::open_socket(link, identity).unwrap();
        raw_client.send_message(&ToHost::Login(raw_client.build_login(role)));
        loop {
            match raw_client.receive_message().expect("expected a final message") {
                ToClient::CaughtUp => return Ok(raw_client),
                ToClient::Disconnect { reason } | ToClient::Unavailable { reason } => {
                    return Err(reason);
                }
                _ => {}
            }
        }
    }

    pub fn join_as_spectator(link: &str) -> Self {
        Self::log_in(link, generate_identity(), Role::Observer).unwrap()
    }

    /// Ignores errors, because the host may already have closed the socket.
    pub fn send_frame(&mut self, message: Message) {
        let _ = self.socket.send(message);
    }

    /// Writes `bytes` to the stream without framing them.
    pub fn write_raw(&mut self, bytes: &[u8]) {
        self.socket.get_mut().write_all(bytes).unwrap();
    }

    pub fn send_message(&mut self, message: &ToHost) {
        self.send_frame(Message::binary(encode(message)));
    }

    pub fn build_chat(&self, text: &str) -> Chat {
        Chat::new(&self.identity, self.config.id(), 0, text.parse().unwrap(), &mut rand::rng())
    }

    /// Builds a request to leave the table, which is invalid because this client has no seat.
    pub fn build_leave_request(&self, page: u64) -> ToHost {
        let body = Body::Request { page, counter: 0, request: Request::Leave };
        ToHost::Entry(Entry::sign(&self.identity, self.config.id(), body))
    }

    /// The next message, or `None` once the socket has ended.
    pub fn receive_message(&mut self) -> Option<ToClient> {
        loop {
            match self.socket.read() {
                Ok(Message::Binary(bytes)) => return Some(decode(&bytes).unwrap()),
                Ok(Message::Close(_)) | Err(_) => return None,
                Ok(_) => {}
            }
        }
    }

    /// Reads until the socket closes, and returns the reason in the final message.
    #[track_caller]
    pub fn read_close_reason(mut self) -> String {
        match std::iter::from_fn(|| self.receive_message()).last() {
            Some(ToClient::Disconnect { reason } | ToClient::Unavailable { reason }) => reason,
            other => panic!("expected a final message, but the last one was {other:?}"),
        }
    }

    /// Asserts that a chat message from this client is broadcast back to it.
    #[track_caller]
    pub fn assert_connected(&mut self) {
        self.send_message(&ToHost::Chat(self.build_chat("still connected")));
        let id = self.identity.id();
        let is_echo = |message| matches!(message, ToClient::Chat(chat) if chat.author == id);
        assert!(std::iter::from_fn(|| self.receive_message()).any(is_echo));
    }

    #[track_caller]
    pub fn assert_closed_with(self, expected: &str) {
        let reason = self.read_close_reason();
        assert!(reason.contains(expected), "{reason}");
    }
}
