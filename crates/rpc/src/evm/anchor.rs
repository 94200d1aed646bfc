//! Writing referee deals to the anchor contract, and reading a match back.

use alloy_primitives::{Address, B256};
use cutcard_chains::falken::anchor::Anchor::handsCall;
use cutcard_chains::falken::anchor::{CONTRACT, Match};
use cutcard_chains::falken::{MatchId, Record};

use super::{Chain, Error, Log, Receipt, Wallet};

/// The anchor contract, on a chain where its code has been verified.
#[derive(Clone)]
pub struct Anchor {
    chain: Chain,
}

/// How much of a hand has been anchored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The hand is not anchored.
    Absent,
    /// The commitments and the receipt are anchored.
    Begun,
    /// The salts are also anchored.
    Revealed,
}

impl Anchor {
    /// Verifies `address` and the code at it.
    pub async fn connect(chain: Chain, address: Address) -> Result<Self, Error> {
        chain.check_contract(&CONTRACT, address).await?;
        Ok(Self { chain })
    }

    /// Returns how much of `record` has been anchored by `referee`. Only the match id and the round
    /// are sent to the node.
    pub async fn get_progress(&self, referee: Address, record: &Record) -> Result<Progress, Error> {
        let call = handsCall { referee, matchId: record.match_id.0, round: record.round };
        Ok(match self.chain.call_contract(CONTRACT.address, &call, None).await? {
            hand if hand.revealed => Progress::Revealed,
            hand if hand.deadline.is_zero() => Progress::Absent,
            _ => Progress::Begun,
        })
    }

    /// Anchors the commitments and the receipt of `record`, before any bet. `wallet` becomes the
    /// referee, and must reveal the salts within `within_seconds`, at most a day. No salt or card
    /// is sent, even if `record` has them.
    pub async fn begin_hand(
        &self,
        wallet: &Wallet,
        record: &Record,
        within_seconds: u32,
    ) -> Result<Receipt, Error> {
        self.chain
            .send_call(wallet, CONTRACT.address, &record.build_begin_call(within_seconds)?)
            .await
    }

    /// Publishes the salts of a hand that `referee` began. They reveal every card, so call this
    /// only after the hand has ended.
    pub async fn reveal_salts(
        &self,
        wallet: &Wallet,
        referee: Address,
        record: &Record,
    ) -> Result<Receipt, Error> {
        self.chain.send_call(wallet, CONTRACT.address, &record.build_reveal_call(referee)?).await
    }

    /// Returns the hands anchored under `id` since `from_block`, grouped by referee and optionally
    /// filtered by `referee`. Anyone can anchor under any id.
    pub async fn read_matches(
        &self,
        id: MatchId,
        referee: Option<Address>,
        from_block: u64,
    ) -> Result<Vec<Match>, Error> {
        let head = self.chain.get_latest_block().await?;
        let topics = [None, Some(B256::from(id.0)), referee.map(|referee| referee.into_word())];
        let logs = self.chain.get_logs(CONTRACT.address, &topics, from_block..=head.number).await?;
        let events = logs.iter().map(Log::decode).collect::<Result<Vec<_>, _>>()?;
        Ok(Match::from_events(events, head.timestamp))
    }
}
