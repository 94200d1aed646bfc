//! Format 1's encodings of scalars and containers, and the macros that define its layouts.

use std::io::{self, Read, Write};
use std::sync::Arc;

use cutcard_deck::referee::{SealedCard, SealedSalt};
use cutcard_deck::{BlindingPost, KeyPost, SharesPost, ShufflePost};

use super::FormatError;
use crate::primitives::{Address, Hash, Id, Line, Parties, Signature};

/// The most memory to reserve for a list before its items are read, since its length is untrusted.
const MAX_PREALLOCATED_BYTES: usize = 4096;

/// A type with a format 1 encoding. Encoding borrows the value, so hashing copies nothing.
pub(in crate::ledger) trait Codec: Sized {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()>;

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self>;
}

/// Defines a struct's encoding as the listed fields, in order. A field in the `absent` block is not
/// encoded: it is decoded as the given value, and any other value is unrepresentable.
macro_rules! define_struct {
    (
        $name:ident { $($field:ident: $type:ty),* $(,)? }
        $(absent { $($absent_field:ident: $value:expr),* $(,)? })?
    ) => {
        impl super::Codec for $name {
            fn encode<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
                let Self { $($field,)* $($($absent_field,)*)? } = self;
                $($(if *$absent_field != $value {
                    let name = stringify!($absent_field);
                    return Err(super::FormatError::Unrepresentable { name }.into());
                })*)?
                $(<$type as super::Codec>::encode($field, writer)?;)*
                Ok(())
            }

            fn decode<R: std::io::Read>(reader: &mut R) -> std::io::Result<Self> {
                $(let $field = <$type as super::Codec>::decode(reader)?;)*
                Ok(Self { $($field,)* $($($absent_field: $value,)*)? })
            }
        }
    };
}

/// Defines an enum's encoding as a one-byte tag, followed by the variant's listed fields. A variant
/// in the `absent` block is unrepresentable.
macro_rules! define_enum {
    (
        $name:ident {
            $(
                $tag:literal => $variant:ident
                $(($item:ident: $item_type:ty))?
                $({ $($field:ident: $type:ty),* $(,)? })?
            ),* $(,)?
        }
        $(absent { $($absent_variant:ident),* $(,)? })?
    ) => {
        impl super::Codec for $name {
            fn encode<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
                match self {
                    $(Self::$variant $(($item))? $({ $($field),* })? => {
                        writer.write_all(&[$tag])?;
                        $(<$item_type as super::Codec>::encode($item, writer)?;)?
                        $($(<$type as super::Codec>::encode($field, writer)?;)*)?
                        Ok(())
                    })*
                    $($(Self::$absent_variant { .. } => {
                        let name = stringify!($absent_variant);
                        Err(super::FormatError::Unrepresentable { name }.into())
                    })*)?
                }
            }

            fn decode<R: std::io::Read>(reader: &mut R) -> std::io::Result<Self> {
                match <u8 as super::Codec>::decode(reader)? {
                    $($tag => {
                        $(let $item = <$item_type as super::Codec>::decode(reader)?;)?
                        $($(let $field = <$type as super::Codec>::decode(reader)?;)*)?
                        Ok(Self::$variant $(($item))? $({ $($field),* })?)
                    })*
                    tag => {
                        let type_name = stringify!($name);
                        Err(super::FormatError::UnknownTag { type_name, tag }.into())
                    }
                }
            }
        }
    };
}

/// Implements the Borsh traits as the format 1 encoding, for types that are hashed, sent in
/// messages or stored.
macro_rules! impl_borsh {
    ($($type:ty),* $(,)?) => {$(
        impl borsh::BorshSerialize for $type {
            fn serialize<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
                super::Codec::encode(self, writer)
            }
        }

        impl borsh::BorshDeserialize for $type {
            fn deserialize_reader<R: std::io::Read>(reader: &mut R) -> std::io::Result<Self> {
                super::Codec::decode(reader)
            }
        }
    )*};
}

/// Uses the type's own Borsh encoding. It is only for scalars and for opaque byte strings.
macro_rules! delegate_to_borsh {
    ($($type:ty),* $(,)?) => {$(
        impl Codec for $type {
            #[inline]
            fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
                borsh::BorshSerialize::serialize(self, writer)
            }

            #[inline]
            fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
                borsh::BorshDeserialize::deserialize_reader(reader)
            }
        }
    )*};
}

delegate_to_borsh!(bool, u8, u16, u32, u64, u128, String, Line<40>);
delegate_to_borsh!([u8; 20], [u8; 32], [u8; 65], [[u8; 32]; 52], Address, Hash, Id, Signature);
// `docs/specification/cryptography.md` specifies these.
delegate_to_borsh!(KeyPost, ShufflePost, BlindingPost, SharesPost, SealedSalt, SealedCard);

impl Codec for Parties {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        u16::encode(&self.to_bits(), writer)
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        u16::decode(reader).map(Self::from_bits)
    }
}

impl<T: Codec> Codec for Option<T> {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        writer.write_all(&[self.is_some().into()])?;
        self.as_ref().map_or(Ok(()), |value| value.encode(writer))
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        match u8::decode(reader)? {
            0 => Ok(None),
            1 => T::decode(reader).map(Some),
            tag => Err(FormatError::UnknownTag { type_name: "Option", tag }.into()),
        }
    }
}

impl<T: Codec> Codec for Box<T> {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        T::encode(self, writer)
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        T::decode(reader).map(Self::new)
    }
}

impl<T: Codec> Codec for Arc<T> {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        T::encode(self, writer)
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        T::decode(reader).map(Self::new)
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        encode_list(self, writer)
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        decode_list(reader, u32::MAX)
    }
}

/// Writes the number of `items` as a `u32`, and then each item.
pub(super) fn encode_list<T: Codec>(items: &[T], writer: &mut impl Write) -> io::Result<()> {
    let count = u32::try_from(items.len())
        .map_err(|_| FormatError::ListTooLong { count: items.len(), maximum: u32::MAX })?;
    count.encode(writer)?;
    items.iter().try_for_each(|item| item.encode(writer))
}

/// Reads a list of at most `maximum` items.
pub(super) fn decode_list<T: Codec>(reader: &mut impl Read, maximum: u32) -> io::Result<Vec<T>> {
    let count = u32::decode(reader)?;
    if count > maximum {
        return Err(FormatError::ListTooLong { count: count as usize, maximum }.into());
    }
    let capacity = (count as usize).min(MAX_PREALLOCATED_BYTES / size_of::<T>());
    let mut items = Vec::with_capacity(capacity);
    for _ in 0..count {
        items.push(T::decode(reader)?);
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::super::{decode_from_slice, encode_to_vec};
    use super::Codec;

    #[derive(Debug, PartialEq)]
    struct Settings {
        seats: u8,
        new_rule: Option<u8>,
    }

    #[derive(Debug, PartialEq)]
    enum Command {
        New,
        Old,
    }

    define_struct! { Settings { seats: u8 } absent { new_rule: None } }
    define_enum! { Command { 0 => Old } absent { New } }

    #[test]
    fn absent_field_adds_no_byte() {
        let settings = Settings { seats: 6, new_rule: None };
        assert_eq!(encode_to_vec(&settings), [6]);
        assert_eq!(decode_from_slice::<Settings>(&[6]).unwrap(), settings);
    }

    #[test]
    fn absent_variant_shifts_no_tag() {
        assert_eq!(encode_to_vec(&Command::Old), [0]);
        assert!(decode_from_slice::<Command>(&[1]).is_err());
    }

    #[test]
    fn rejects_unrepresentable_values() {
        assert!(Settings { seats: 6, new_rule: Some(1) }.encode(&mut Vec::new()).is_err());
        assert!(Command::New.encode(&mut Vec::new()).is_err());
    }
}
