//! WebSocket connections that background tasks maintain: from a seat to its cashiers, or from a
//! cashier to its host and its peers.

use std::future::pending;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tokio_tungstenite::tungstenite::Message;

use crate::backoff::{self, ReconnectBackoff};
use crate::socket::{IDLE_TIMEOUT, Socket, connect_socket};

/// The capacity of one connection's send queue.
const MAX_QUEUED_MESSAGES: usize = 1024;

/// The capacity of the event queue that all connections share.
const MAX_QUEUED_EVENTS: usize = 16;

/// How long [`ConnectionSet::close_all`] waits for the send queues to drain.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// A connection's index and its next message, or `None` if it has disconnected.
pub type ConnectionEvent = (usize, Option<Vec<u8>>);

/// The send queue of one socket. Dropping it closes the socket. Each socket has its own, so a
/// message that was queued before a reconnection is never sent after it.
type SendQueue = mpsc::Sender<Vec<u8>>;

type EventSender = mpsc::Sender<(usize, SocketEvent)>;

enum SocketEvent {
    Connected(SendQueue),
    Message(Vec<u8>),
    Disconnected,
}

/// Indexed connections, each of which reconnects when it fails. Dropping the set closes them.
#[derive(Default)]
pub struct ConnectionSet {
    /// `None` for each index that is disconnected.
    send_queues: Vec<Option<SendQueue>>,
    events: Option<mpsc::Receiver<(usize, SocketEvent)>>,
    _tasks: JoinSet<()>,
}

impl ConnectionSet {
    /// Starts connecting to each table URL. A `None` occupies an index and never connects.
    pub fn open(table_urls: impl IntoIterator<Item = Option<impl ToString>>) -> Self {
        let (event_sender, events) = mpsc::channel(MAX_QUEUED_EVENTS);
        let mut tasks = JoinSet::new();
        let mut send_queues = Vec::new();
        for (index, table_url) in table_urls.into_iter().enumerate() {
            send_queues.push(None);
            if let Some(table_url) = table_url {
                tasks.spawn(maintain_connection(
                    table_url.to_string(),
                    index,
                    event_sender.clone(),
                ));
            }
        }
        Self { send_queues, events: Some(events), _tasks: tasks }
    }

    /// Whether the set has no indexes.
    pub fn is_empty(&self) -> bool {
        self.send_queues.is_empty()
    }

    /// Queues `message` if connection `index` is open. A connection whose queue is full reconnects.
    pub fn send_message(&mut self, index: usize, message: Vec<u8>) {
        if let Some(queue) = self.send_queues.get_mut(index) {
            queue.take_if(|queue| queue.try_send(message).is_err());
        }
    }

    /// Closes connection `index` so that it reconnects, and discards its unread messages.
    pub fn force_reconnect(&mut self, index: usize) {
        if let Some(queue) = self.send_queues.get_mut(index) {
            *queue = None;
        }
    }

    /// Sends the queued messages, waiting at most 2 s, and closes all connections.
    pub async fn close_all(mut self) {
        let connected_count = self.send_queues.iter_mut().filter_map(Option::take).count();
        let all_disconnected = async {
            for _ in 0..connected_count {
                while self.next_event().await.1.is_some() {}
            }
        };
        let _ = timeout(CLOSE_TIMEOUT, all_disconnected).await;
    }

    /// Waits for the next event of any connection. Dropping the future loses no event.
    pub async fn next_event(&mut self) -> ConnectionEvent {
        while let Some(events) = &mut self.events
            && let Some((index, event)) = events.recv().await
        {
            let queue = &mut self.send_queues[index];
            match event {
                SocketEvent::Connected(new_queue) => *queue = Some(new_queue),
                SocketEvent::Message(message) if queue.is_some() => return (index, Some(message)),
                // The owner has closed the socket that received this message.
                SocketEvent::Message(_) => {}
                SocketEvent::Disconnected => {
                    *queue = None;
                    return (index, None);
                }
            }
        }
        pending().await
    }
}

async fn maintain_connection(table_url: String, index: usize, events: EventSender) {
    let mut backoff = ReconnectBackoff::default();
    loop {
        if let Ok(socket) = connect_socket(&table_url).await {
            let connected_at = Instant::now();
            forward_messages(socket, index, &events).await;
            let _ = events.send((index, SocketEvent::Disconnected)).await;
            // A server that accepts and at once disconnects must not be retried at the fastest
            // rate.
            if connected_at.elapsed() > backoff::MAX_DELAY {
                backoff.reset();
            }
        }
        sleep(backoff.record_failure()).await;
    }
}

/// Forwards messages in both directions until either side disconnects.
async fn forward_messages(socket: Socket, index: usize, events: &EventSender) {
    let (mut sink, mut stream) = socket.split();
    let (queue, mut outgoing) = mpsc::channel::<Vec<u8>>(MAX_QUEUED_MESSAGES);
    let _ = events.send((index, SocketEvent::Connected(queue))).await;
    let write_loop = async {
        while let Some(message) = outgoing.recv().await
            && let Ok(Ok(())) = timeout(IDLE_TIMEOUT, sink.send(Message::binary(message))).await
        {
        }
    };
    let read_loop = async {
        while let Ok(Some(Ok(message))) = timeout(IDLE_TIMEOUT, stream.next()).await {
            if let Message::Binary(bytes) = message {
                let _ = events.send((index, SocketEvent::Message(bytes.into()))).await;
            }
        }
    };
    tokio::select! {
        () = write_loop => {}
        () = read_loop => {}
    }
}
