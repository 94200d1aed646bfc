//! The JSON format of fast.poker's indexer, which `cutcard-indexer` both serves and reads.

use cutcard_rules::Card;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Severity::{Incomplete, Unchecked};
use super::event::kind;
use super::{
    Action, Address, AssembledReport, Duel, Event, Evidence, Finding, Hash, NONE, Receipt, Records,
    Report, SEATS, Settle, Source, Sourced, card,
};

const SOURCE: &str = "hand-report-v1";

/// The `record` field of an indexer document.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    hand_number: u64,
    #[serde(with = "hex")]
    merkle_root: Hash,
    #[serde(with = "hex")]
    hand_salt: Hash,
    #[serde(with = "hex")]
    rolling_hash: Hash,
    community_cards: Vec<CardLabel>,
    shown_cards: Vec<ShownCards>,
    winners_mask: u16,
    pot: u64,
    rake: u64,
    fold_win: bool,
    #[serde(default)]
    actions: Vec<Step>,
}

/// A card's byte, written as its name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct CardLabel(u8);

impl From<CardLabel> for String {
    fn from(label: CardLabel) -> Self {
        card::format_card(label.0)
    }
}

impl TryFrom<String> for CardLabel {
    type Error = <Card as std::str::FromStr>::Err;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(if text == "??" { NONE } else { card::encode(text.parse()?) }))
    }
}

fn list_dealt_labels(bytes: &[u8]) -> Vec<CardLabel> {
    bytes
        .iter()
        .filter(|&&byte| card::decode(byte).is_some())
        .map(|&byte| CardLabel(byte))
        .collect()
}

fn pad_card_bytes<const N: usize>(labels: &[CardLabel]) -> [u8; N] {
    std::array::from_fn(|index| labels.get(index).map_or(NONE, |label| label.0))
}

#[derive(Debug, Serialize, Deserialize)]
struct ShownCards {
    seat: u8,
    card1: CardLabel,
    card2: CardLabel,
}

/// An action, or a duel event with its round in `street` and its stage in `action`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    kind: u8,
    street: u8,
    actor: u8,
    action: u8,
    hand_number: u64,
    amount: u64,
    pot: u64,
    wallet: Address,
    operator: Address,
    aux: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    duel: Option<DuelStep>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DuelStep {
    stage: u8,
    round: u8,
    seat_a: u8,
    seat_b: u8,
    choice_a: u8,
    choice_b: u8,
    winner: u8,
    loser: u8,
    flags: u8,
    blind_level: u8,
    a_chips: u64,
    b_chips: u64,
    board: Vec<CardLabel>,
    a_hole: Vec<CardLabel>,
    b_hole: Vec<CardLabel>,
}

impl Step {
    fn from_event(event: &Event) -> Option<Self> {
        match *event {
            Event::Settle(_) => None,
            Event::Action(Action {
                kind,
                street,
                actor,
                code: action,
                hand: hand_number,
                amount,
                pot,
                wallet,
                operator,
                aux,
            }) => Some(Self {
                kind,
                street,
                actor,
                action,
                hand_number,
                amount,
                pot,
                wallet,
                operator,
                aux,
                duel: None,
            }),
            Event::Duel(ref duel) => {
                let Duel {
                    stage, round, actor, winner, loser, flags, wallet, operator, aux, ..
                } = *duel;
                let [seat_a, seat_b] = duel.seats;
                let [choice_a, choice_b] = duel.choices;
                let [a_chips, b_chips] = duel.stacks;
                let board = list_dealt_labels(&duel.board);
                let [a_hole, b_hole] = duel.holes.map(|hole| list_dealt_labels(&hole));
                let kind = kind::DUEL;
                let hand_number = duel.hand;
                let amount = duel.stake;
                let blind_level = duel.level;
                let duel = Some(DuelStep {
                    stage,
                    round,
                    seat_a,
                    seat_b,
                    choice_a,
                    choice_b,
                    winner,
                    loser,
                    flags,
                    blind_level,
                    a_chips,
                    b_chips,
                    board,
                    a_hole,
                    b_hole,
                });
                Some(Self {
                    kind,
                    street: round,
                    actor,
                    action: stage,
                    hand_number,
                    amount,
                    pot: 0,
                    wallet,
                    operator,
                    aux,
                    duel,
                })
            }
        }
    }

    fn to_event(&self) -> Event {
        let Self {
            kind,
            street,
            actor,
            action: code,
            hand_number: hand,
            amount,
            pot,
            wallet,
            operator,
            aux,
            ..
        } = *self;
        let Some(duel) = &self.duel else {
            return Event::Action(Action {
                kind,
                street,
                actor,
                code,
                hand,
                amount,
                pot,
                wallet,
                operator,
                aux,
            });
        };
        Event::Duel(Duel {
            stage: duel.stage,
            round: duel.round,
            actor,
            hand,
            seats: [duel.seat_a, duel.seat_b],
            choices: [duel.choice_a, duel.choice_b],
            winner: duel.winner,
            loser: duel.loser,
            flags: duel.flags,
            level: duel.blind_level,
            stake: amount,
            stacks: [duel.a_chips, duel.b_chips],
            board: pad_card_bytes(&duel.board),
            holes: [pad_card_bytes(&duel.a_hole), pad_card_bytes(&duel.b_hole)],
            wallet,
            operator,
            aux,
            tail: [0; 7],
        })
    }
}

/// The reply to `GET /hand-report/{table}/{hand}`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HandReply {
    hand_report: Document,
}

#[derive(Debug, Deserialize)]
struct Document {
    table: Address,
    record: Record,
}

impl Records {
    /// Returns empty records, with the findings that apply to all indexer data.
    pub fn for_indexer_reports(table: Address) -> Self {
        let findings = vec![
            Incomplete.build_finding(
                "payload_hash",
                "an indexer's JSON drops bytes and rounds numbers above 2^53, so its payload hash \
                cannot be checked",
            ),
            Unchecked.build_finding(
                "origin",
                "fast.poker's indexer also stores strangers' reports; only --rpc tells them apart",
            ),
        ];
        Self { findings, ..Self::new(table) }
    }

    /// Adds an indexer's `reply` for `hand`. Fails if it is malformed or for another table.
    pub fn add_indexer_report(&mut self, hand: u64, reply: HandReply) -> Result<(), Finding> {
        let Document { table, record } = reply.hand_report;
        let seated = record.shown_cards.iter().all(|shown| usize::from(shown.seat) < SEATS);
        if table != self.table || !seated || record.community_cards.len() > 5 {
            return Err(Incomplete
                .build_finding("indexer", "the indexer's reply is no hand of this table")
                .with_hand(hand));
        }
        let mut shown = [[NONE; 2]; SEATS];
        for ShownCards { seat, card1, card2 } in record.shown_cards {
            shown[usize::from(seat)] = [card1.0, card2.0];
        }
        let settle = Settle {
            hand: record.hand_number,
            pot: record.pot,
            rake: record.rake,
            winners: record.winners_mask,
            fold_win: record.fold_win.into(),
            board: pad_card_bytes(&record.community_cards),
            shown,
            root: record.merkle_root,
            salt: record.hand_salt,
            rolling_hash: record.rolling_hash,
            tail: [0; 13],
        };
        let events =
            record.actions.iter().map(Step::to_event).chain([Event::Settle(settle)]).collect();
        self.hands.entry(hand).or_default().indexer_report = Some(Report { table, hand, events });
        Ok(())
    }
}

fn dedup_addresses(addresses: impl Iterator<Item = Address>) -> Vec<Address> {
    let mut seen = std::collections::HashSet::from([Address::default()]);
    addresses.filter(|&address| seen.insert(address)).collect()
}

impl Report {
    /// The wallets that its events name, in the order in which they first appear.
    pub fn list_participants(&self) -> Vec<Address> {
        dedup_addresses(self.iter_parties().map(|(_, wallet, _)| wallet))
    }
}

/// Builds the indexer's document for a hand, without its three dates. If reports conflict, the
/// first published is used.
pub fn build_hand_document(evidence: &Evidence) -> Option<Value> {
    let sources = |assembled: &AssembledReport| {
        let mut sources: Vec<&Source> = assembled
            .chunk_indices
            .iter()
            .filter_map(|&index| evidence.chunks[index].source.as_ref())
            .collect();
        sources.sort_by_key(|source| std::cmp::Reverse(source.slot));
        sources
    };
    let settled =
        evidence.assemble_reports().filter(|assembled| assembled.report.find_settle().is_ok());
    let assembled =
        settled.min_by_key(|assembled| sources(assembled).first().map(|source| source.slot))?;
    let report = &assembled.report;
    let sources = sources(&assembled);
    let settle = report.find_settle().ok()?;
    let newest = sources.first()?;
    let wallets = report.list_wallets();
    let shown = (0..).zip(settle.shown).filter(|(_, cards)| list_dealt_labels(cards).len() == 2);
    let mut record = json!(Record {
        hand_number: report.hand,
        merkle_root: settle.root,
        hand_salt: settle.salt,
        rolling_hash: settle.rolling_hash,
        community_cards: settle.board.map(CardLabel).to_vec(),
        shown_cards: shown
            .map(|(seat, [a, b])| ShownCards { seat, card1: CardLabel(a), card2: CardLabel(b) })
            .collect(),
        winners_mask: settle.winners,
        pot: settle.pot,
        rake: settle.rake,
        fold_win: settle.fold_win == 1,
        actions: report.events.iter().filter_map(Step::from_event).collect(),
    });
    let winners: Vec<u8> = settle.winning_seats().collect();
    let transport_fields = json!({
        "payloadHash": hex::encode(assembled.payload_hash),
        "payloadBytes": assembled.payload_bytes,
        "chunkCount": assembled.chunk_indices.len(),
        "chunksPresent": assembled.chunk_indices.len(),
        "txs": sources.iter().map(|source| &source.signature).collect::<Vec<_>>(),
    });
    let status = json!({ "version": 1, "status": "l1-committed" });
    let operators = report.iter_parties().map(|(.., operator)| operator);
    let winner_wallets = winners.iter().filter_map(|&seat| wallets[usize::from(seat)]);
    record = merge_objects(
        record,
        json!({
            "timestamp": newest.time.unwrap_or(0),
            "winners": winners,
            "sig": newest.signature,
            "slot": newest.slot,
            "source": SOURCE,
            "handReport": merge_objects(transport_fields.clone(), status),
        }),
    );
    Some(merge_objects(
        transport_fields,
        json!({
            "_id": format!("{}:{}", report.table, report.hand),
            "table": report.table,
            "handNumber": report.hand,
            "source": SOURCE,
            "record": record,
            "participantWallets": report.list_participants(),
            "operatorWallets": dedup_addresses(operators),
            "winnerSeats": winners,
            "winnerWallets": dedup_addresses(winner_wallets),
            "slot": newest.slot,
        }),
    ))
}

fn merge_objects(mut object: Value, other: Value) -> Value {
    if let (Value::Object(fields), Value::Object(other)) = (&mut object, other) {
        fields.extend(other);
    }
    object
}

/// The indexer's document for a jackpot receipt.
pub fn build_receipt_document(Sourced { value: receipt, source }: &Sourced<Receipt>) -> Value {
    json!({
        "table": receipt.table,
        "handNumber": receipt.hand,
        "activeMask": receipt.active,
        "miniOptInMask": receipt.mini_opt_in,
        "miniHit": receipt.mini_hit == 1,
        "miniPaidTotal": receipt.mini_total,
        "miniPerSeatLamports": receipt.mini_per_seat,
        "grandHit": receipt.grand_hit == 1,
        "grandUnrefinedAmount": receipt.grand_amount,
        "grandAccDelta": receipt.grand_increase.to_string(),
        "hitSequence": receipt.sequence,
        "rollingHash": hex::encode(receipt.rolling_hash),
        "txSig": source.as_ref().map(|source| &source.signature),
        "slot": source.as_ref().map(|source| source.slot),
        "blockTime": source.as_ref().and_then(|source| source.time),
    })
}
