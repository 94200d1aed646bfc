//! Verus ids: from the name of an identity or a key to its 20 bytes, and their text forms.

use std::fmt;
use std::str::FromStr;

use ripemd::Ripemd160;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const ADDRESS_VERSION: u8 = 102;

const LABEL_BYTES: usize = 64;

/// The id of an identity or of a key. It prints as an i-address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Id(pub [u8; 20]);

/// Why a name or an address is invalid.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    /// A dot-separated label violates Verus's naming rules.
    #[error("`{label}` cannot be part of a Verus name: {reason}")]
    Label {
        /// The invalid label.
        label: String,
        /// The rule that it breaks.
        reason: &'static str,
    },
    /// There is more than one `@`.
    #[error("a Verus name has at most one `@`")]
    SecondAt,
    /// It is not Base58 with the right version and checksum.
    #[error("`{0}` is not an i-address")]
    Address(String),
}

impl Id {
    /// The id of an identity if `name` ends in `@`, and of a key otherwise. `root` is `VRSC`, or
    /// `VRSCTEST` on testnet.
    pub fn from_name(name: &str, root: &str) -> Result<Self, NameError> {
        if name.ends_with('@') {
            Self::from_identity_name(name, root)
        } else {
            Self::from_key_name(name, root)
        }
    }

    /// Returns the id of an identity such as `p1.poker@`. A trailing dot marks a fully qualified
    /// name.
    pub fn from_identity_name(name: &str, root: &str) -> Result<Self, NameError> {
        let name = strip_at_suffix(name)?;
        let qualified = name.strip_suffix('.');
        let mut labels = split_labels(qualified.unwrap_or(name))?;
        if let Some(label) =
            labels.iter().find(|label| label.contains("  ") || label.contains(char::is_control))
        {
            return Err(build_label_error(label, "it has a control character or a doubled space"));
        }
        if qualified.is_none() && !ends_with_root(&labels, root) {
            labels.push(check_label(root)?);
        }
        Ok(hash_labels(None, &labels))
    }

    /// The id of a key such as `chips.vrsc::poker.dealers`. Without a namespace, it is in the
    /// root's.
    pub fn from_key_name(name: &str, root: &str) -> Result<Self, NameError> {
        let (namespace, rest) = name.split_once("::").unwrap_or((root, name));
        let namespace = hash_labels(None, &split_labels(strip_at_suffix(namespace)?)?);
        let mut labels = split_labels(strip_at_suffix(rest)?)?;
        if labels.len() > 1 && ends_with_root(&labels, root) {
            labels.pop();
        }
        Ok(hash_labels(Some(namespace.derive_child("::")), &labels))
    }

    /// Returns the id of the child `label` of this id.
    pub fn derive_child(self, label: &str) -> Self {
        hash_label(Some(self), label)
    }
}

fn strip_at_suffix(name: &str) -> Result<&str, NameError> {
    match name.split_once('@') {
        Some((_, after)) if after.contains('@') => Err(NameError::SecondAt),
        Some((before, _)) => Ok(before),
        None => Ok(name),
    }
}

fn split_labels(name: &str) -> Result<Vec<&str>, NameError> {
    name.split('.').map(check_label).collect()
}

fn check_label(label: &str) -> Result<&str, NameError> {
    if label.is_empty() {
        Err(build_label_error(label, "it is empty"))
    } else if label.starts_with(' ') || label.ends_with(' ') {
        Err(build_label_error(label, "it starts or ends with a space"))
    } else if label.contains(['\\', '/', ':', '*', '?', '"', '<', '>', '|']) {
        Err(build_label_error(label, r#"it has one of \ / : * ? " < > |"#))
    } else {
        Ok(label)
    }
}

fn build_label_error(label: &str, reason: &'static str) -> NameError {
    NameError::Label { label: label.into(), reason }
}

fn ends_with_root(labels: &[&str], root: &str) -> bool {
    labels.last().is_some_and(|last| last.eq_ignore_ascii_case(root))
}

/// Hashes the labels from right to left.
fn hash_labels(parent: Option<Id>, labels: &[&str]) -> Id {
    labels
        .iter()
        .rev()
        .fold(parent, |parent, label| Some(hash_label(parent, label)))
        .expect("a name has a label")
}

fn hash_label(parent: Option<Id>, label: &str) -> Id {
    let mut hash =
        double_sha(&label.as_bytes()[..label.len().min(LABEL_BYTES)].to_ascii_lowercase());
    if let Some(Id(parent)) = parent {
        hash = double_sha(&[&parent[..], &hash].concat());
    }
    Id(Ripemd160::digest(Sha256::digest(hash)).into())
}

fn double_sha(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(Sha256::digest(bytes)).into()
}

fn encode_base58(Id(id): Id) -> String {
    let body = [&[ADDRESS_VERSION][..], &id].concat();
    bs58::encode([&body, &double_sha(&body)[..4]].concat()).into_string()
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&encode_base58(*self))
    }
}

impl FromStr for Id {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let mut bytes = [0; 25];
        let decoded = bs58::decode(text).onto(&mut bytes).is_ok();
        let id = Self(std::array::from_fn(|i| bytes[1 + i]));
        if decoded && id.to_string() == text {
            Ok(id)
        } else {
            Err(NameError::Address(text.into()))
        }
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}
