//! The sealed deck's cryptography alone: a six-player hand to showdown, a re-deal, and their parts.
//!
//! A hand has seven keys including the host's, six shuffles, and five steps of shares. Encoding and
//! decoding are included; signatures are timed separately. The player verifies one batch for each
//! step, and the auditor one for the whole hand.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_deck::referee::{Deal, Round, Variant};
use cutcard_deck::{
    Batch, Blinding, Ciphertext, Context, Deck, HandKey, JointKey, OwnPosts, PublicKey, Share,
    Signer,
};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::clock::{add_cpu_time, compute_median, measure_median};
use crate::report::Report;
use crate::ziffle_hand;

const SEATS: usize = 6;
const HOST: usize = SEATS;
const PLAYER: usize = 3;
const RUNS: usize = 51;

pub fn run(report: &mut Report) -> Result<()> {
    let peer = ziffle_hand::measure_cost()?;
    let mut log = Vec::new();
    let mut recorder = Party::new(Role::Everyone, &mut log);
    recorder.play_hand()?;
    recorder.run_redeal()?;

    let mut runs = [[Duration::ZERO; 3]; RUNS];
    for [player, redeal, auditor] in &mut runs {
        let mut party = Party::new(Role::Player, &mut log);
        add_cpu_time(player, || party.play_hand())?;
        add_cpu_time(redeal, || party.run_redeal())?;
        let mut party = Party::new(Role::Auditor, &mut log);
        add_cpu_time(auditor, || party.play_hand())?;
    }
    let [player, redeal, auditor] =
        [0, 1, 2].map(|part| compute_median(runs.iter().map(|run| run[part])));
    report.add_speedup("deck: a hand, for a player", player, ziffle_hand::NAME, peer.player, 30.0);
    report.add_speedup(
        "deck: a hand, for an auditor",
        auditor,
        ziffle_hand::NAME,
        peer.auditor,
        40.0,
    );
    report.add_speedup("deck: a re-deal, for a player", redeal, "two hands", 2 * player, 1.0);
    measure_shuffles(report)?;
    measure_signatures(report)?;
    measure_referee_deal(report)
}

fn build_context(author: usize) -> Context {
    Context { table: [1; 32], hand: 1, author: [author as u8; 32], step: [2; 32] }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Builds every post, and writes it to the log.
    Everyone,
    Player,
    Auditor,
}

/// One party's state during a hand. Other parties' posts are read from the log.
struct Party<'a> {
    role: Role,
    log: &'a mut Vec<Vec<u8>>,
    read_index: usize,
    secrets: Vec<Option<HandKey>>,
    keys: Vec<PublicKey>,
    own_posts: OwnPosts,
    batch: Batch,
    /// The hole cards, with the shares of them that are public.
    holes: Vec<(Ciphertext, Vec<Share>)>,
    board: Vec<u8>,
}

impl<'a> Party<'a> {
    fn new(role: Role, log: &'a mut Vec<Vec<u8>>) -> Self {
        Self {
            role,
            log,
            read_index: 0,
            secrets: Vec::new(),
            keys: Vec::new(),
            own_posts: OwnPosts::default(),
            batch: Batch::default(),
            holes: Vec::new(),
            board: Vec::new(),
        }
    }

    fn acts_as(&self, author: usize) -> bool {
        self.role == Role::Everyone || (self.role == Role::Player && author == PLAYER)
    }

    /// Decodes the next post. The seeds are fixed, so a post that this party builds equals the one
    /// in the log.
    fn next_post<T: BorshSerialize + BorshDeserialize>(
        &mut self,
        author: usize,
        build: impl FnOnce(&mut OwnPosts, &HandKey, &mut StdRng) -> T,
    ) -> Result<T> {
        if let Some(secret) = &self.secrets[author] {
            let bytes = borsh::to_vec(&build(
                &mut self.own_posts,
                secret,
                &mut StdRng::seed_from_u64(self.read_index as u64),
            ))?;
            match self.log.get(self.read_index) {
                Some(logged) => ensure!(*logged == bytes, "the player's post differs from the log"),
                None => self.log.push(bytes),
            }
            self.batch.trust_posts(&self.own_posts);
        }
        self.read_index += 1;
        Ok(borsh::from_slice(&self.log[self.read_index - 1])?)
    }

    /// A player verifies before it acts on a step; an auditor waits for the end.
    fn close_step(&mut self) -> Result<()> {
        if self.role != Role::Auditor {
            std::mem::take(&mut self.batch).verify()?;
        }
        Ok(())
    }

    fn shuffle_deck(&mut self, cards: &[u8], seats: &[usize]) -> Result<Deck> {
        let joint = JointKey::new(
            &seats.iter().chain(&[HOST]).map(|&party| self.keys[party]).collect::<Vec<_>>(),
        )?;
        let mut deck = Deck::from_cards(cards)?;
        for &seat in seats {
            let post = self.next_post(seat, |own_posts, _, rng| {
                own_posts.shuffle_deck(&deck, &build_context(seat), &joint, rng)
            })?;
            deck = self.batch.add_shuffle(&build_context(seat), &joint, &deck, &post)?;
        }
        Ok(deck)
    }

    /// Adds the shares by `author` of the `cards` whose index satisfies `is_due`.
    fn collect_shares(
        &mut self,
        author: usize,
        cards: &mut [(Ciphertext, Vec<Share>)],
        is_due: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let indices: Vec<usize> = (0..cards.len()).filter(|&index| is_due(index)).collect();
        let ciphertexts: Vec<_> = indices.iter().map(|&index| cards[index].0).collect();
        let post = self.next_post(author, |own_posts, key, rng| {
            own_posts.compute_shares(key, &build_context(author), &ciphertexts, rng)
        })?;
        let shares = self.batch.add_shares(
            &build_context(author),
            &self.keys[author],
            &ciphertexts,
            &post,
        )?;
        indices.into_iter().zip(shares).for_each(|(index, share)| cards[index].1.push(share));
        Ok(())
    }

    fn play_hand(&mut self) -> Result<()> {
        for party in 0..=HOST {
            self.secrets.push(self.acts_as(party).then(|| HandKey::from_seed(&[party as u8; 32])));
            let post =
                self.next_post(party, |_, key, rng| key.build_post(&build_context(party), rng))?;
            self.keys.push(self.batch.add_key(&build_context(party), &post)?);
        }
        let deck = self.shuffle_deck(&Vec::from_iter(0..52), &Vec::from_iter(0..SEATS))?;
        self.close_step()?;

        let mut holes = with_empty_shares(&deck.as_ciphertexts()[..2 * SEATS]);
        (0..=HOST).try_for_each(|party| {
            self.collect_shares(party, &mut holes, |index| index / 2 != party)
        })?;
        self.close_step()?;
        if let Some(key) = &self.secrets[PLAYER] {
            ensure!(
                holes[2 * PLAYER..][..2]
                    .iter()
                    .all(|(card, shares)| key.decrypt_card(card, shares).is_some())
            );
        }
        self.holes = holes.clone();

        for street in [12..15, 15..16, 16..17] {
            let mut cards = with_empty_shares(&deck.as_ciphertexts()[street]);
            (0..=HOST).try_for_each(|party| self.collect_shares(party, &mut cards, |_| true))?;
            self.close_step()?;
            self.board.extend(decrypt_cards(&cards)?);
        }
        (0..SEATS).try_for_each(|seat| {
            self.collect_shares(seat, &mut holes, |index| index / 2 == seat)
        })?;
        std::mem::take(&mut self.batch).verify()?;
        ensure!(
            decrypt_cards(&holes)?.iter().chain(&self.board).collect::<HashSet<_>>().len() == 17,
            "a card was dealt twice"
        );
        Ok(())
    }

    /// Seat 0 disconnects before the flop, which is the most expensive case: five seats shuffle all
    /// 52 cards.
    fn run_redeal(&mut self) -> Result<()> {
        let deck = self.shuffle_deck(&Vec::from_iter(0..52), &Vec::from_iter(1..SEATS))?;
        self.close_step()?;
        let hidden = self.holes[2..].iter().map(|(card, shares)| card.strip_shares(&shares[..1]));
        let all: Vec<_> = hidden.chain(deck.as_ciphertexts().iter().copied()).collect();
        let mut blindings = Vec::new();
        for party in 1..=HOST {
            let post = self.next_post(party, |own_posts, _, rng| {
                own_posts.blind_ciphertexts(&build_context(party), &all, rng)
            })?;
            blindings.push(self.batch.add_blinding(&build_context(party), &all, &post)?);
        }
        self.close_step()?;
        let mut blinded = with_empty_shares(&Blinding::sum_blindings(&blindings)?);
        (1..=HOST).try_for_each(|party| self.collect_shares(party, &mut blinded, |_| true))?;
        self.close_step()?;
        let tags: HashSet<_> =
            blinded.iter().map(|(card, shares)| card.decrypt_tag(shares)).collect();
        ensure!(tags.len() == 52, "a hidden card matched no fresh one");
        Ok(())
    }
}

fn with_empty_shares(cards: &[Ciphertext]) -> Vec<(Ciphertext, Vec<Share>)> {
    cards.iter().map(|&card| (card, Vec::with_capacity(SEATS + 1))).collect()
}

fn decrypt_cards(cards: &[(Ciphertext, Vec<Share>)]) -> Result<Vec<u8>> {
    cards
        .iter()
        .map(|(card, shares)| {
            card.decrypt_card(shares).context("the shares do not decrypt to a card")
        })
        .collect()
}

fn measure_shuffles(report: &mut Report) -> Result<()> {
    let context = build_context(0);
    let rng = &mut StdRng::seed_from_u64(0);
    let joint = JointKey::new(&[HandKey::from_seed(&[0; 32]).public_key()])?;
    let fresh = Deck::from_cards(&Vec::from_iter(0..52))?;
    let deck = Batch::default().add_shuffle(
        &context,
        &joint,
        &fresh,
        &fresh.build_shuffle_post(&context, &joint, rng),
    )?;
    report.add_timing(
        "deck: shuffle 52 cards and prove it",
        measure_median(RUNS, || Ok(deck.build_shuffle_post(&context, &joint, rng)))?,
    );
    let post = deck.build_shuffle_post(&context, &joint, rng);
    let verify = || {
        let mut batch = Batch::default();
        batch.add_shuffle(&context, &joint, &deck, &post)?;
        Ok(batch.verify()?)
    };
    report.add_timing("deck: decode and verify one shuffle", measure_median(RUNS, verify)?);
    Ok(())
}

fn measure_signatures(report: &mut Report) -> Result<()> {
    let signers: Vec<_> = (0..7).map(|seed| Signer::from_seed(&[seed; 32])).collect();
    let sign =
        |(n, signer): (u8, &Signer)| (signer.to_verifier(), [n; 128], signer.sign(&[n; 128]));
    let signed: Vec<_> = (0..75).zip(signers.iter().cycle()).map(sign).collect();
    report.add_timing("deck: sign", measure_median(RUNS, || Ok(signers[0].sign(&[0; 128])))?);
    for count in [1, 2, 75] {
        let verify = || {
            let mut batch = Batch::default();
            signed[..count].iter().try_for_each(|(key, message, signature)| {
                batch.add_signature(key, message, signature)
            })?;
            Ok(batch.verify()?)
        };
        report.add_timing(
            &format!("deck: verify signatures, a batch of {count}"),
            measure_median(RUNS, verify)?,
        );
    }
    Ok(())
}

fn measure_referee_deal(report: &mut Report) -> Result<()> {
    let round = Round { contract: [1; 20], match_id: [2; 32], round: 1 };
    let (players, salts): (Vec<_>, Vec<_>) =
        (0..SEATS as u8).map(|seat| ([seat; 20], [seat; 32])).unzip();
    let derive = || {
        let commits: Vec<_> = players
            .iter()
            .zip(&salts)
            .map(|(player, salt)| round.commit_salt(player, salt))
            .collect();
        Ok((
            commits,
            round.compute_receipt(
                Variant::Holdem,
                &players,
                Deal::new(&round.derive_seed(&salts)).leaves(),
            ),
        ))
    };
    report.add_timing(
        "deck: a referee deal's commits, deck and receipt",
        measure_median(RUNS, derive)?,
    );
    Ok(())
}
