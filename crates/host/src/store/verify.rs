//! Checks of a store's contents. A database detects no changed bit inside a value, so each ledger
//! is replayed with all of its signatures and proofs.

use std::num::NonZero;
use std::sync::Arc;

use cutcard_protocol::directory::{AdvertError, SignedAdvert};
use cutcard_protocol::ledger::Page;
use cutcard_protocol::{
    Entry, Hash, Id, Identity, LogPosition, Seed, SignedTableConfig, Table, TableState,
    VerifiedTableConfig,
};
use futures_util::TryStreamExt;
use sqlx::AnyConnection;
use tokio::task::JoinSet;

use super::query_error::QueryContext;
use super::{Location, RecoveryState, schema};
use crate::error::Error;

/// `id, charter, page, seed, closed, standing`
type TableRow = (Vec<u8>, Vec<u8>, i64, Option<Vec<u8>>, i64, i64);

/// Rows that belong to no page of any table, which is what the loss of a table's row leaves.
const COUNT_ORPHANED_ROWS: &str = "SELECT count(*)
    FROM (SELECT table_id, page FROM openings
        UNION ALL SELECT table_id, page FROM entries) AS part
    WHERE NOT EXISTS (SELECT 1 FROM tables WHERE id = part.table_id
        AND part.page BETWEEN 0 AND tables.page)";

/// Why a page fails its replay.
#[derive(Debug, thiserror::Error)]
enum ReplayError {
    #[error("it does not verify: {0}")]
    Invalid(Box<cutcard_protocol::Violation>),
    #[error("its entries do not lead to the stored state")]
    WrongEnd,
}

/// Replays `page`. `next_state` is the stored initial state of the following page, or `None` if
/// `page` is open.
fn replay_page(
    config: VerifiedTableConfig,
    page: &Page,
    next_state: Option<&Arc<TableState>>,
) -> Result<(), ReplayError> {
    let mut table = Table::open(config, page.initial_state.clone())
        .map_err(|error| ReplayError::Invalid(error.into()))?;
    table.apply_all(&page.entries).map_err(|error| ReplayError::Invalid(error.into()))?;
    let ends_as_stored = match next_state {
        Some(next_state) => {
            table.state() == next_state
                && table.get_position() == LogPosition { page: next_state.page, entries: 0 }
        }
        None => table.get_position().page == page.initial_state.page,
    };
    if ends_as_stored { Ok(()) } else { Err(ReplayError::WrongEnd) }
}

/// Checks the data on one connection.
pub(super) struct Verifier<'a> {
    connection: &'a mut AnyConnection,
    /// The store that the data came from, which errors name.
    origin: &'a Location,
    /// Replays in progress, each of which returns a description of its error.
    replays: JoinSet<Result<(), String>>,
    max_replays: usize,
}

impl<'a> Verifier<'a> {
    pub fn new(connection: &'a mut AnyConnection, origin: &'a Location) -> Self {
        let max_replays = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { connection, origin, replays: JoinSet::new(), max_replays }
    }

    /// Checks, against one table, that the identity is neither lost nor changed. Either would start
    /// a different host.
    pub async fn verify_identity(&mut self) -> Result<(), Error> {
        let select =
            sqlx::query_as::<_, (Vec<u8>, Vec<u8>)>("SELECT id, charter FROM tables LIMIT 1");
        let Some((id, config)) =
            select.fetch_optional(&mut *self.connection).await.in_store(self.origin)?
        else {
            return Ok(());
        };
        let host = self.load_host_id().await?;
        self.verify_config(&id, &config, host).map(drop)
    }

    /// Checks everything that can be checked in a store at schema `version`. No writer may be using
    /// it.
    pub async fn verify_all(mut self, version: i64) -> Result<(), Error> {
        let host = self.load_host_id().await?;
        let select = sqlx::query_scalar::<_, Vec<u8>>("SELECT id FROM tables");
        for id in select.fetch_all(&mut *self.connection).await.in_store(self.origin)? {
            self.verify_table(&id, host).await?;
        }
        self.wait_for_replays(0).await?;
        let count = sqlx::query_scalar::<_, i64>(COUNT_ORPHANED_ROWS);
        let row_count = count.fetch_one(&mut *self.connection).await.in_store(self.origin)?;
        if row_count > 0 {
            return Err(self
                .origin
                .build_corruption_error(format_args!("{row_count} rows belong to no table")));
        }
        if version >= schema::ADVERTISEMENTS_VERSION {
            self.verify_advertisements().await?;
        }
        Ok(())
    }

    async fn load_host_id(&mut self) -> Result<Option<Id>, Error> {
        let select =
            sqlx::query_scalar::<_, Vec<u8>>("SELECT seed FROM secrets WHERE name = 'identity'");
        let seed = select.fetch_optional(&mut *self.connection).await.in_store(self.origin)?;
        seed.map(|seed| Ok(Identity::new(self.origin.decode_value(&seed)?).id())).transpose()
    }

    fn verify_config(
        &self,
        id: &[u8],
        config: &[u8],
        host: Option<Id>,
    ) -> Result<VerifiedTableConfig, Error> {
        let id: Hash = self.origin.decode_value(id)?;
        let build_error = |detail: &str| {
            self.origin.build_corruption_error(format_args!("table {id:.8}: {detail}"))
        };
        let config = self.origin.decode_value::<SignedTableConfig>(config)?.verify();
        let config = config.map_err(|violation| build_error(&violation.to_string()))?;
        if config.id() != id {
            return Err(build_error("its id is not the hash of its configuration"));
        }
        if host != Some(config.host) {
            return Err(build_error(
                "the host key that signed its configuration is missing or has changed",
            ));
        }
        Ok(config)
    }

    async fn verify_table(&mut self, id: &[u8], host: Option<Id>) -> Result<(), Error> {
        let origin = self.origin;
        let select = sqlx::query_as(
            "SELECT id, charter, page, seed, closed, standing FROM tables WHERE id = $1",
        );
        let row: TableRow =
            select.bind(id).fetch_one(&mut *self.connection).await.in_store(origin)?;
        let (id, config, open_page, seed, closed, recovery_state) = row;
        let config = self.verify_config(&id, &config, host)?;
        let table = config.id();
        let build_error = |detail: &str| {
            origin.build_corruption_error(format_args!("table {table:.8}: {detail}"))
        };
        if let Some(seed) = seed {
            origin.decode_value::<Seed>(&seed)?;
        }
        let mut initial_state = self.load_initial_state(table, 0).await?;
        if initial_state != *Table::new(config.clone()).state() {
            return Err(build_error("page 0 does not open with the initial state"));
        }
        for page_index in 0..open_page {
            let next_state = self.load_initial_state(table, page_index + 1).await?;
            let page = Page { initial_state, entries: self.load_entries(table, page_index).await? };
            self.start_replay(config.clone(), page, Some(next_state.clone())).await?;
            initial_state = next_state;
        }
        let is_known_state =
            (RecoveryState::Current as i64..=RecoveryState::Ended as i64).contains(&recovery_state);
        if initial_state.page as i64 != open_page
            || i64::from(initial_state.closed) != closed
            || !is_known_state
        {
            return Err(build_error("its row does not match its ledger"));
        }
        let page = Page { initial_state, entries: self.load_entries(table, open_page).await? };
        self.start_replay(config, page, None).await
    }

    async fn load_initial_state(
        &mut self,
        table: Hash,
        page: i64,
    ) -> Result<Arc<TableState>, Error> {
        let select = sqlx::query_scalar::<_, Vec<u8>>(
            "SELECT room FROM openings WHERE table_id = $1 AND page = $2",
        );
        let select = select.bind(&table.0[..]).bind(page);
        let bytes = select.fetch_optional(&mut *self.connection).await.in_store(self.origin)?;
        let initial_state = bytes.and_then(|bytes| cutcard_protocol::decode(&bytes).ok());
        initial_state.ok_or_else(|| {
            self.build_page_error(table, page, "its initial state is missing or cannot be decoded")
        })
    }

    async fn load_entries(&mut self, table: Hash, page: i64) -> Result<Vec<Entry>, Error> {
        let select = sqlx::query_as::<_, (i64, Vec<u8>)>(
            "SELECT position, entries FROM entries WHERE table_id = $1 AND page = $2 ORDER BY \
            position",
        );
        let rows = select
            .bind(&table.0[..])
            .bind(page)
            .fetch_all(&mut *self.connection)
            .await
            .in_store(self.origin)?;
        let mut entries = Vec::new();
        for (position, bytes) in rows {
            let commit = cutcard_protocol::decode::<Vec<Entry>>(&bytes).ok();
            let commit = commit.filter(|_| position == entries.len() as i64);
            let build_error = || {
                self.build_page_error(table, page, "some entries are missing or cannot be decoded")
            };
            entries.append(&mut commit.ok_or_else(build_error)?);
        }
        Ok(entries)
    }

    fn build_page_error(&self, table: Hash, page: i64, detail: &str) -> Error {
        self.origin.build_corruption_error(format_args!("table {table:.8}, page {page}: {detail}"))
    }

    async fn start_replay(
        &mut self,
        config: VerifiedTableConfig,
        page: Page,
        next: Option<Arc<TableState>>,
    ) -> Result<(), Error> {
        self.wait_for_replays(self.max_replays - 1).await?;
        self.replays.spawn_blocking(move || {
            let table = config.id();
            replay_page(config, &page, next.as_ref()).map_err(|error| {
                format!("table {table:.8}, page {}: {error}", page.initial_state.page)
            })
        });
        Ok(())
    }

    /// Waits until at most `max_pending` replays are in progress.
    async fn wait_for_replays(&mut self, max_pending: usize) -> Result<(), Error> {
        while self.replays.len() > max_pending
            && let Some(result) = self.replays.join_next().await
        {
            result
                .map_err(std::io::Error::other)?
                .map_err(|detail| self.origin.build_corruption_error(detail))?;
        }
        Ok(())
    }

    async fn verify_advertisements(&mut self) -> Result<(), Error> {
        let mut rows = sqlx::query_scalar::<_, Vec<u8>>("SELECT advert FROM adverts")
            .fetch(&mut *self.connection);
        while let Some(bytes) = rows.try_next().await.in_store(self.origin)? {
            let signed: SignedAdvert = self.origin.decode_value(&bytes)?;
            // It is verified as of its issue time, since expiry is not corruption. The signature
            // covers the table configuration and is verified first, so an invalid configuration is
            // not corruption either.
            match signed.verify(signed.advert.issued) {
                Ok(_) | Err(AdvertError::InvalidConfig(_)) => {}
                Err(error) => {
                    return Err(self
                        .origin
                        .build_corruption_error(format_args!("an advertisement: {error}")));
                }
            }
        }
        Ok(())
    }
}
