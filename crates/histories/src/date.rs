//! The calendar date and time of a ledger timestamp.

use cutcard_protocol::Millis;
use jiff::Timestamp;
use jiff::tz::Offset;

/// The period of the Gregorian calendar.
const SECONDS_IN_400_YEARS: u64 = 146_097 * 86_400;

/// A date and time in UTC.
#[derive(Debug, PartialEq)]
pub(crate) struct Date {
    pub year: u64,
    pub month: i8,
    pub day: i8,
    /// The time of day as `hh:mm:ss`.
    pub time: String,
}

impl Date {
    /// Converts `millis` since the Unix epoch.
    pub fn from_millis(millis: Millis) -> Date {
        // A host can sign any timestamp, and jiff's range ends in the year 9999, so whole periods
        // are counted separately.
        let seconds = millis / 1000;
        let period_count = seconds / SECONDS_IN_400_YEARS;
        let timestamp = Timestamp::constant((seconds % SECONDS_IN_400_YEARS) as i64, 0);
        // A fixed offset and plain getters keep jiff's time zones and printers out of the
        // WebAssembly module.
        let civil = Offset::UTC.to_datetime(timestamp);
        Date {
            year: 400 * period_count + u64::from(civil.year().unsigned_abs()),
            month: civil.month(),
            day: civil.day(),
            time: format!("{:02}:{:02}:{:02}", civil.hour(), civil.minute(), civil.second()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Date;

    #[test]
    fn converts_full_timestamp_range() {
        for (millis, year, month, day, time) in [
            (0, 1970, 1, 1, "00:00:00"),
            (4_107_542_400_000, 2100, 3, 1, "00:00:00"),
            (253_402_300_800_000, 10_000, 1, 1, "00:00:00"),
            (u64::MAX, 584_556_019, 4, 3, "14:25:51"),
        ] {
            assert_eq!(Date::from_millis(millis), Date { year, month, day, time: time.into() });
        }
    }
}
