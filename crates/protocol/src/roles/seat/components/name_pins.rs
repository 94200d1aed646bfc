//! Remembers which identity first used each name, across tables, and detects impersonation.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::entry::Kind;
use crate::primitives::{Id, Name};
use crate::state::{NameSkeleton, TableState};

/// The most pins that a seat creates, which bounds what other players can make it store.
const MAX_PIN_COUNT: usize = 10_000;

/// A name, and the identity that this user first saw with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NamePin {
    /// The name as it was first displayed.
    pub name: Name,
    /// The public key that the name is pinned to.
    pub id: Id,
}

/// A name that may impersonate another player. [`Notice`](crate::Notice) documents the variants.
pub(crate) enum NameWarning {
    Mismatch { name: Name, id: Id, pinned_id: Id },
    Ambiguous { name: Name, id: Id },
}

#[derive(Default)]
pub(crate) struct NamePins {
    /// The identity that owns each skeleton key.
    owners: BTreeMap<String, Id>,
    pin_count: usize,
    unsaved: Vec<NamePin>,
    reviewed: BTreeSet<(Id, Name)>,
}

impl NamePins {
    /// Adds stored pins, oldest first. The first pin of a name wins.
    pub fn load_pins(&mut self, pins: impl IntoIterator<Item = NamePin>) {
        for pin in pins {
            self.insert_pin(&NameSkeleton::new(pin.name.as_str()), pin.id);
        }
    }

    fn insert_pin(&mut self, skeleton: &NameSkeleton, id: Id) {
        self.pin_count += 1;
        for key in skeleton.get_keys() {
            self.owners.entry(key.to_owned()).or_insert(id);
        }
    }

    pub fn take_unsaved(&mut self) -> Vec<NamePin> {
        std::mem::take(&mut self.unsaved)
    }

    /// Pins the names of newly seated people. Returns a warning for each new player whose name is
    /// pinned to another identity, is blank, or looks like another name at the table.
    pub fn review_names(&mut self, state: &TableState, own_id: Id) -> Vec<NameWarning> {
        let mut warnings = Vec::new();
        for account in
            state.iter_occupants().filter_map(|(_, occupant)| state.find_account(occupant.id))
        {
            let id = account.id;
            if !self.reviewed.insert((id, account.name.clone())) {
                continue;
            }
            let skeleton = NameSkeleton::new(account.name.as_str());
            let pinned_id =
                skeleton.get_keys().into_iter().find_map(|key| self.owners.get(key).copied());
            if pinned_id.is_none() && account.kind == Kind::Person && self.pin_count < MAX_PIN_COUNT
            {
                self.insert_pin(&skeleton, id);
                self.unsaved.push(NamePin { name: account.name.clone(), id });
            }
            let name = account.name.clone();
            match pinned_id {
                _ if id == own_id => {}
                Some(pinned_id) if pinned_id != id => {
                    warnings.push(NameWarning::Mismatch { name, id, pinned_id })
                }
                _ if state.get_labels().is_ambiguous(id) => {
                    warnings.push(NameWarning::Ambiguous { name, id })
                }
                _ => {}
            }
        }
        warnings
    }
}
