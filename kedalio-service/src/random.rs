//! Random bytes, secrets and tokens, and the hashes that are stored in their place.

use kedalio_core::TeamId;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

const PREFIX: &str = "kdl_";

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random source");
    bytes
}

/// A secret for a session or a link, which must not look like a token.
pub(crate) fn random_secret() -> SecretString {
    random_hex::<32>().into()
}

pub(crate) fn random_token() -> SecretString {
    encode_token(&random_bytes::<32>())
}

pub(crate) fn encode_token(bytes: &[u8]) -> SecretString {
    format!("{PREFIX}{}", hex::encode(bytes)).into()
}

// A token has 256 random bits, so a fast hash without salt is enough.
pub(crate) fn hash(token: &SecretString) -> String {
    hex::encode(Sha256::digest(token.expose_secret()))
}

/// `N` random bytes, in hexadecimal.
pub(crate) fn random_hex<const N: usize>() -> String {
    hex::encode(random_bytes::<N>())
}

/// Leaves out the letters that are easily misread.
const ID_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

pub(crate) fn random_team_id() -> TeamId {
    let letters = random_bytes::<10>().map(|byte| char::from(ID_ALPHABET[usize::from(byte % 32)]));
    String::from_iter(letters).parse().expect("the alphabet is lower-case letters and digits")
}
