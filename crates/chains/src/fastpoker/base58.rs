//! Base58 with ten digits per machine word. Every chunk is 1,200 digits, which byte-at-a-time
//! libraries take longer to decode than all the checks together.

const ALPHABET: &[u8; 58] = b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const DIGITS_PER_WORD: usize = 10;
const DIGIT_VALUES: [u8; 256] = {
    let mut values = [u8::MAX; 256];
    let mut digit = 0;
    while digit < 58 {
        values[ALPHABET[digit] as usize] = digit as u8;
        digit += 1;
    }
    values
};

/// Decodes `text`. The time is quadratic, so callers must bound the length.
pub fn decode(text: &str) -> Option<Vec<u8>> {
    let digits = text.trim_start_matches('1');
    let mut words: Vec<u64> = Vec::with_capacity(digits.len() / DIGITS_PER_WORD + 1);
    for group in digits.as_bytes().chunks(DIGITS_PER_WORD) {
        let mut carry = group.iter().try_fold(0, |sum, &digit| {
            let value = DIGIT_VALUES[usize::from(digit)];
            (value < 58).then(|| sum * 58 + u64::from(value))
        })?;
        let scale = u128::from(58u64.pow(group.len() as u32));
        for word in &mut words {
            let product = u128::from(*word) * scale + u128::from(carry);
            *word = product as u64;
            carry = (product >> 64) as u64;
        }
        if carry != 0 {
            words.push(carry);
        }
    }
    let mut bytes = vec![0; text.len() - digits.len()];
    bytes.reserve(words.len() * 8);
    if let Some(top) = words.pop() {
        bytes.extend_from_slice(&top.to_be_bytes()[top.leading_zeros() as usize / 8..]);
    }
    bytes.extend(words.iter().rev().flat_map(|word| word.to_be_bytes()));
    Some(bytes)
}

/// Encodes `bytes`.
pub fn encode(bytes: &[u8]) -> String {
    const BASE: u128 = 58u128.pow(DIGITS_PER_WORD as u32);
    let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
    let mut groups: Vec<u64> = Vec::new();
    for part in bytes[zeros..].chunks(7) {
        let mut carry = part.iter().fold(0, |sum, &byte| sum << 8 | u128::from(byte));
        for group in &mut groups {
            let value = (u128::from(*group) << (8 * part.len())) + carry;
            *group = (value % BASE) as u64;
            carry = value / BASE;
        }
        if carry != 0 {
            groups.push(carry as u64);
        }
    }
    let digits = groups.iter().rev().flat_map(|group| {
        (0..DIGITS_PER_WORD as u32).rev().map(move |i| group / 58u64.pow(i) % 58)
    });
    let digits = std::iter::repeat_n(0, zeros).chain(digits.skip_while(|&digit| digit == 0));
    digits.map(|digit| char::from(ALPHABET[digit as usize])).collect()
}
