//! The directory's queries. The store retains the newest advertisement for each subject.

use cutcard_protocol::directory::{Section, SignedAdvert};
use cutcard_protocol::{Hash, Millis, encode};

use super::Store;
use super::query_error::QueryContext;
use crate::error::Error;

impl Store {
    /// Lists the advertisements in `section` that have neither expired nor been withdrawn.
    pub async fn list_advertisements(
        &self,
        section: Section,
        now: Millis,
    ) -> Result<Vec<SignedAdvert>, Error> {
        let select = sqlx::query_scalar::<_, Vec<u8>>(
            "SELECT advert FROM adverts WHERE section = $1 AND expires > $2 AND expires > issued \
            ORDER BY subject",
        );
        let rows = select
            .bind(section.to_string())
            .bind(now as i64)
            .fetch_all(&self.pool)
            .await
            .in_store(self)?;
        rows.iter().map(|row| self.location.decode_value(row)).collect()
    }

    /// Finds the newest advertisement for a subject, even if it has expired or is a withdrawal.
    pub async fn find_advertisement(
        &self,
        (section, id): (Section, Hash),
        now: Millis,
    ) -> Result<Option<SignedAdvert>, Error> {
        let select = sqlx::query_scalar::<_, Vec<u8>>(
            "SELECT advert FROM adverts WHERE section = $1 AND subject = $2 AND needed_until > $3",
        );
        let row = select
            .bind(section.to_string())
            .bind(&id.0[..])
            .bind(now as i64)
            .fetch_optional(&self.pool)
            .await
            .in_store(self)?;
        row.map(|row| self.location.decode_value(&row)).transpose()
    }

    /// Counts the retained subjects in `section`, including expired and withdrawn ones.
    pub async fn count_advertisements(
        &self,
        section: Section,
        now: Millis,
    ) -> Result<usize, Error> {
        let select = sqlx::query_scalar::<_, i64>(
            "SELECT count(*) FROM adverts WHERE section = $1 AND needed_until > $2",
        );
        Ok(select
            .bind(section.to_string())
            .bind(now as i64)
            .fetch_one(&self.pool)
            .await
            .in_store(self)? as usize)
    }

    /// Stores the verified `signed` unless a newer one exists, and deletes the rows that are no
    /// longer retained.
    pub async fn save_advertisement(
        &self,
        signed: &SignedAdvert,
        now: Millis,
    ) -> Result<(), Error> {
        let _permit = self.acquire_write_permit().await?;
        sqlx::query("DELETE FROM adverts WHERE needed_until <= $1")
            .bind(now as i64)
            .execute(&self.pool)
            .await
            .in_store(self)?;
        let advertisement = &signed.advert;
        let (section, id) = signed.advert.get_subject();
        let upsert = sqlx::query(
            "INSERT INTO adverts VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (section, subject) DO UPDATE
            SET issued = excluded.issued, expires = excluded.expires,
                needed_until = excluded.needed_until, advert = excluded.advert
            WHERE adverts.issued < excluded.issued",
        );
        let upsert =
            upsert.bind(section.to_string()).bind(&id.0[..]).bind(advertisement.issued as i64);
        let upsert = upsert
            .bind(advertisement.expires_at() as i64)
            .bind(advertisement.retain_until() as i64)
            .bind(encode(signed));
        upsert.execute(&self.pool).await.in_store(self)?;
        Ok(())
    }
}
