//! Secrets at rest: XChaCha20-Poly1305, under keys that are kept outside the database.
//!
//! A key is never overwritten. If the keys are lost, a secret saved later gets a new one beside
//! them, so putting the old file back opens everything again.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use hex::FromHex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::random::random_bytes;
use crate::{Error, FileError, Result, SecretPurpose, VaultError};

/// The folder, inside the data folder, that holds the vault's keys.
pub const VAULT_FOLDER: &str = "vault";

type Key = [u8; 32];

#[derive(Debug)]
pub(crate) struct Vault {
    folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sealed {
    key_id: String,
    #[serde(with = "hex")]
    nonce: [u8; 24],
    #[serde(with = "hex")]
    ciphertext: Vec<u8>,
}

impl Vault {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Encrypts a secret so that only the same `purpose` opens it. So a change to the database
    /// cannot send it somewhere else.
    pub(crate) fn seal(&self, purpose: &SecretPurpose, secret: &str) -> Result<Sealed> {
        let (key, nonce, aad) = (self.current_key()?, random_bytes(), purpose.to_string());
        let payload = Payload { msg: secret.as_bytes(), aad: aad.as_bytes() };
        let ciphertext = XChaCha20Poly1305::new(&key.into()).encrypt(&nonce.into(), payload);
        let ciphertext = ciphertext.expect("secrets are short");
        Ok(Sealed { key_id: id_of(&key), nonce, ciphertext })
    }

    pub(crate) fn open<T: TryFrom<String>>(
        &self,
        purpose: &SecretPurpose,
        sealed: &Sealed,
    ) -> Result<T> {
        let key = self.keys().find(|key| id_of(key) == sealed.key_id).ok_or_else(|| {
            let file = self.file_of(&sealed.key_id).display().to_string();
            VaultError::VaultKeyMissing { purpose: purpose.clone(), file }
        })?;
        let aad = purpose.to_string();
        let payload = Payload { msg: &sealed.ciphertext, aad: aad.as_bytes() };
        let plain = XChaCha20Poly1305::new(&key.into()).decrypt(&sealed.nonce.into(), payload);
        let secret = plain.ok().and_then(|bytes| T::try_from(String::from_utf8(bytes).ok()?).ok());
        secret.ok_or_else(|| VaultError::SecretDamaged { purpose: purpose.clone() }.into())
    }

    /// The keys, read at each use so that one which is put back works at once.
    fn keys(&self) -> impl Iterator<Item = Key> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        files.filter_map(|file| {
            let text = fs::read_to_string(file.path()).ok()?;
            Key::from_hex(text.trim_start_matches('\u{feff}').trim()).ok()
        })
    }

    /// The key to seal with, made if there is none.
    pub(crate) fn current_key(&self) -> Result<Key> {
        self.keys().max().map_or_else(|| self.write_key(random_bytes()), Ok)
    }

    pub(crate) fn export(&self) -> Vec<String> {
        self.keys().map(hex::encode).collect()
    }

    pub(crate) fn import(&self, keys: &[String]) -> Result<()> {
        for key in keys {
            let key = Key::from_hex(key).map_err(Error::damaged)?;
            if self.keys().all(|known| known != key) {
                self.write_key(key)?;
            }
        }
        Ok(())
    }

    /// The files of those of the keys that are not here.
    pub(crate) fn missing(&self, key_ids: &BTreeSet<String>) -> Vec<PathBuf> {
        let here = BTreeSet::from_iter(self.keys().map(|key| id_of(&key)));
        key_ids.difference(&here).map(|id| self.file_of(id)).collect()
    }

    /// Writes a key to the disk, which must happen before anything is sealed with it.
    fn write_key(&self, key: Key) -> Result<Key> {
        let write = || -> io::Result<()> {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            let path = self.file_of(&id_of(&key));
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
            // An empty file would stand in the way of the next try.
            let line = hex::encode(key) + "\n";
            file.write_all(line.as_bytes()).inspect_err(|_| drop(fs::remove_file(&path)))?;
            file.sync_all()?;
            File::open(&self.folder)?.sync_all()
        };
        write().map(|()| key).map_err(|error| {
            let folder = self.folder.display().to_string();
            FileError::VaultKeyNotMade { folder, cause: error.to_string() }.into()
        })
    }

    fn file_of(&self, key_id: &str) -> PathBuf {
        self.folder.join(format!("{key_id}.key"))
    }
}

fn id_of(key: &Key) -> String {
    hex::encode(&Sha256::digest(key)[..8])
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: SecretPurpose = SecretPurpose::WebPushKey;
    const TWO: SecretPurpose = SecretPurpose::WebPushSubscription;

    #[test]
    fn a_secret_opens_only_for_its_own_purpose() {
        let folder = tempfile::tempdir().unwrap();
        let vault = Vault::new(folder.path().join("vault"));
        let sealed = vault.seal(&ONE, "hunter2").unwrap();
        assert_eq!(vault.open::<String>(&ONE, &sealed).unwrap(), "hunter2");
        assert_eq!(
            vault.open::<String>(&TWO, &sealed).unwrap_err().to_string(),
            "a browser's push subscription is damaged; save it again"
        );
        assert_ne!(vault.seal(&ONE, "hunter2").unwrap().ciphertext, sealed.ciphertext);
    }

    #[test]
    fn a_key_that_cannot_be_written_is_the_servers_fault_so_that_callers_try_again() {
        let not_a_folder = tempfile::NamedTempFile::new().unwrap();
        let error = Vault::new(not_a_folder.path().join("vault")).current_key().unwrap_err();
        assert_eq!((error.code(), error.kind()), ("store", None));
    }

    #[test]
    fn a_lost_key_is_named_and_loses_nothing_once_it_is_back() {
        let folder = tempfile::tempdir().unwrap();
        let vault = Vault::new(folder.path().join("vault"));
        let old = vault.seal(&ONE, "first").unwrap();
        let file = vault.file_of(&old.key_id);
        let backup = fs::read_to_string(&file).unwrap();
        fs::write(&file, "").unwrap();
        let message = vault.open::<String>(&ONE, &old).unwrap_err().to_string();
        assert!(message.contains(file.to_str().unwrap()), "{message}");

        let new = vault.seal(&TWO, "second").unwrap();
        fs::write(&file, format!("\u{feff}{}", backup.replace('\n', "\r\n"))).unwrap();
        assert_eq!(vault.open::<String>(&ONE, &old).unwrap(), "first");
        assert_eq!(vault.open::<String>(&TWO, &new).unwrap(), "second");
    }
}
