//! Distinguishes players whose names look alike, by Unicode UTS #39 skeletons.
//!
//! Skeletons change with the Unicode version, so no ledger rule depends on them. They apply only to
//! the host's admission and to what clients display.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

use super::TableState;
use crate::entry::Request;
use crate::primitives::{Id, LABEL_DIGIT_COUNT, Name, NameError};

/// The characters of a name that fit in a label beside ` #` and the digits.
const LABEL_NAME_LENGTH: usize = 22;

/// The fewest hex digits that select a player.
const MIN_PREFIX_LENGTH: usize = 8;

/// Characters that render as blank space, although Unicode lists them as neither white space nor
/// ignorable.
const BLANK_SYMBOLS: [char; 4] = ['\u{2800}', '\u{fffc}', '\u{1d159}', '\u{16fe4}'];

/// The visual form of a name, without case, spacing or invisible characters.
pub(crate) struct NameSkeleton {
    /// Folds case last, so that a capital `I` matches `l`.
    by_shape: String,
    /// Folds case first, so that a capital `I` matches `i`.
    by_letter: String,
}

fn compute_skeleton_key(text: &str) -> String {
    let visible = skeleton(text)
        .filter(|character| !character.is_whitespace() && !BLANK_SYMBOLS.contains(character));
    skeleton(&visible.collect::<String>().to_lowercase()).collect()
}

impl NameSkeleton {
    pub fn new(name: &str) -> Self {
        let normalized: String = name.nfkc().collect();
        Self {
            by_shape: compute_skeleton_key(&normalized),
            by_letter: compute_skeleton_key(&normalized.to_lowercase()),
        }
    }

    pub fn get_keys(&self) -> [&str; 2] {
        [&self.by_shape, &self.by_letter]
    }

    fn is_confusable_with(&self, other: &Self) -> bool {
        self.get_keys().iter().any(|key| other.get_keys().contains(key))
    }

    fn is_blank(&self) -> bool {
        self.by_shape.chars().all(unicode_normalization::char::is_combining_mark)
    }

    /// Whether the name ends like a label, and so could pass for another player's.
    fn imitates_label(&self) -> bool {
        self.by_shape
            .rsplit_once('#')
            .is_some_and(|(_, suffix)| suffix.chars().count() >= LABEL_DIGIT_COUNT)
    }
}

/// Why a name or an identity prefix selects no single player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlayerLookupError {
    /// No player matches this query.
    #[error("nobody at this table is called {0}")]
    NotFound(String),
    /// Several players match.
    #[error(
        "{query} matches several players; give one of these identities: {}",
        format_ids(.candidates)
    )]
    Ambiguous {
        /// The name or prefix given.
        query: String,
        /// The matching identities.
        candidates: Vec<Id>,
    },
}

fn format_ids(ids: &[Id]) -> String {
    ids.iter().map(Id::to_string).collect::<Vec<_>>().join(", ")
}

/// The names to display for the players of one table state.
pub struct Labels {
    /// A label for each player whose name alone does not identify them.
    ambiguous: BTreeMap<Id, Name>,
}

impl Labels {
    /// Returns `name`, followed by 64 bits of `id` if the name is blank or looks like another
    /// player's.
    pub fn get_label(&self, id: Id, name: &Name) -> Name {
        self.ambiguous.get(&id).unwrap_or(name).clone()
    }

    pub(crate) fn is_ambiguous(&self, id: Id) -> bool {
        self.ambiguous.contains_key(&id)
    }
}

impl TableState {
    /// Iterates over the id and the name of each account and each pending player.
    pub(super) fn iter_names(&self) -> impl Iterator<Item = (Id, &Name)> {
        let accounts = self.accounts.iter().map(|account| (account.id, &account.name));
        let pending =
            self.pending_players.iter().map(|player| (player.id, &player.application.name));
        accounts.chain(pending)
    }

    /// Iterates over the author and the name of each seat request that awaits a receipt.
    pub(super) fn iter_buy_in_names(&self) -> impl Iterator<Item = (Id, &Name)> {
        let requests = self.funding.iter().flat_map(|funding| funding.iter_pending_requests());
        requests.filter_map(|(id, request)| Some((id, request.get_requested_name()?)))
    }

    /// Computes the labels of all accounts and pending players.
    pub fn get_labels(&self) -> Labels {
        let players: Vec<_> = self
            .iter_names()
            .map(|(id, name)| (id, name, NameSkeleton::new(name.as_str())))
            .collect();
        let mut owners = BTreeMap::<&str, Vec<Id>>::new();
        for (id, _, skeleton) in &players {
            skeleton
                .get_keys()
                .into_iter()
                .for_each(|key| owners.entry(key).or_default().push(*id));
        }
        let mut ambiguous = BTreeMap::new();
        for (id, name, skeleton) in &players {
            let is_shared =
                skeleton.get_keys().iter().any(|key| owners[key].iter().any(|owner| owner != id));
            if is_shared || skeleton.is_blank() || skeleton.imitates_label() {
                let stem: String = name.as_str().chars().take(LABEL_NAME_LENGTH).collect();
                let label = format!("{stem} #{}", hex::encode(&id.0[..LABEL_DIGIT_COUNT / 2]));
                ambiguous.insert(
                    *id,
                    label.parse().expect("a label is one line of at most 40 characters"),
                );
            }
        }
        Labels { ambiguous }
    }

    /// Finds the one account or pending player whose name or label is `query`, or whose identity
    /// starts with it.
    pub fn find_player(&self, query: &str) -> Result<Id, PlayerLookupError> {
        let skeleton = NameSkeleton::new(query);
        let prefix = query.rsplit('#').next().unwrap_or(query).trim().to_ascii_lowercase();
        let is_match = |&(id, name): &(Id, &Name)| {
            let has_prefix =
                prefix.len() >= MIN_PREFIX_LENGTH && id.to_string().starts_with(&prefix);
            has_prefix || skeleton.is_confusable_with(&NameSkeleton::new(name.as_str()))
        };
        let mut candidates: Vec<_> = self.iter_names().filter(is_match).map(|(id, _)| id).collect();
        candidates.sort();
        candidates.dedup();
        match candidates[..] {
            [] => Err(PlayerLookupError::NotFound(query.to_owned())),
            [id] => Ok(id),
            _ => Err(PlayerLookupError::Ambiguous { query: query.to_owned(), candidates }),
        }
    }

    /// The host's admission check of the name in a seat request by `author`. Other requests pass.
    pub(crate) fn check_name_admission(
        &self,
        author: Id,
        request: &Request,
        queued_requests: &[(Id, Request)],
    ) -> Result<(), NameError> {
        let Some(name) = request.get_requested_name() else { return Ok(()) };
        // A returning player keeps a name that an older host admitted, or that a later player
        // imitated.
        if self.find_account(author).is_some_and(|account| account.name == *name) {
            return Ok(());
        }
        let skeleton = NameSkeleton::new(name.as_str());
        if skeleton.is_blank() {
            return Err(NameError::Blank);
        }
        if skeleton.imitates_label() {
            return Err(NameError::ImitatesLabel);
        }
        let queued_names = queued_requests
            .iter()
            .filter_map(|(id, request)| Some((*id, request.get_requested_name()?)));
        let mut others = self
            .iter_names()
            .chain(queued_names)
            .chain(self.iter_buy_in_names())
            .filter(|&(id, _)| id != author);
        match others.find(|(_, existing)| {
            skeleton.is_confusable_with(&NameSkeleton::new(existing.as_str()))
        }) {
            // The ledger's own rule rejects this name, with a simpler message.
            Some((_, existing)) if existing.is_similar_to(name.as_str()) => Ok(()),
            Some((_, existing)) => {
                Err(NameError::LookAlike { name: name.clone(), existing: existing.clone() })
            }
            None => Ok(()),
        }
    }
}
