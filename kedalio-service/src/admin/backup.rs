//! Backing an installation up into one file, and restoring it into either store.
//!
//! The file ends with the SHA-256 of all before it, since SQLite reads a cut or changed file as if
//! it were whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::Admin;
use crate::error::file_error;
use crate::folder::DataFolder;
use crate::store::Archive;
use crate::vault::Vault;
use crate::{Error, FileError, NotFound, Result, VAULT_FOLDER};

/// Writes a data folder's installation, as it is at one moment and with the vault's keys, to a new
/// `file` that only this user can read. Servers go on working. The file appears once it is whole.
///
/// It gives the files of any keys that the folder lacks, whose secrets the backup cannot restore.
pub async fn back_up(data: &Path, file: &Path) -> Result<Vec<PathBuf>> {
    let taken = || Error::File(FileError::BackupFileExists { file: file.display().to_string() });
    if file.exists() {
        return Err(taken());
    }
    let absolute = std::path::absolute(file).map_err(file_error(file))?;
    let folder = absolute.parent().ok_or_else(taken)?;
    let partial =
        NamedTempFile::with_prefix_in(".kedalio-backup-", folder).map_err(file_error(file))?;
    let archive =
        Archive::copy_of(&DataFolder(data.to_owned()).database()?, partial.path()).await?;
    let mut archive =
        archive.ok_or_else(|| NotFound::NoData { folder: data.display().to_string() })?;
    // A key is on the disk before anything is sealed with it, so these cover the copy.
    let vault = Vault::new(data.join(VAULT_FOLDER));
    let missing = vault.missing(&archive.sealing_keys().await?);
    archive.close_with(vault.export()).await?;
    add_checksum(partial.as_file()).map_err(file_error(file))?;
    partial.persist_noclobber(file).map_err(|failed| match failed.error.kind() {
        ErrorKind::AlreadyExists => taken(),
        _ => file_error(file)(failed.error),
    })?;
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(file_error(folder))?;
    Ok(missing)
}

impl Admin {
    /// The files of the vault's keys that this folder lacks, though secrets are sealed with them.
    pub async fn missing_keys(&self) -> Result<Vec<PathBuf>> {
        Ok(self.vault.missing(&self.store.sealing_keys().await?))
    }

    /// Fills an installation that holds no data from a backup: wholly, or not at all.
    pub async fn restore(&self, file: &Path) -> Result<()> {
        let folder = &self.folder.0;
        // A backup of an older format is migrated, and the owner's file must stay as it is.
        let empty =
            NamedTempFile::with_prefix_in("restoring-", folder).map_err(file_error(folder))?;
        let fill = |mut copy: &File| {
            io::copy(&mut File::open(file).map_err(file_error(file))?, &mut copy)
                .map_err(file_error(file))?;
            if !take_checksum(copy).map_err(file_error(folder))? {
                return Err(FileError::BackupIncomplete { file: file.display().to_string() }.into());
            }
            Ok(())
        };
        let mut archive = Archive::open(empty, fill).await?;
        let keys = archive.vault_keys().await?;
        self.store.fill_from(&mut archive, || self.vault.import(&keys)).await
    }
}

fn add_checksum(mut file: &File) -> io::Result<()> {
    let checksum = checksum(file, u64::MAX)?;
    file.write_all(&checksum)?;
    file.sync_all()
}

/// Cuts the checksum off the file, and says whether it was right.
fn take_checksum(mut file: &File) -> io::Result<bool> {
    let length = file.metadata()?.len().saturating_sub(Sha256::output_size() as u64);
    let (expected, mut found) = (checksum(file, length)?, Vec::new());
    file.read_to_end(&mut found)?;
    file.set_len(length)?;
    Ok(found == expected)
}

/// The SHA-256 of the first `length` bytes. It leaves the file's position after them.
fn checksum(mut file: &File, length: u64) -> io::Result<Vec<u8>> {
    file.rewind()?;
    let (mut reader, mut hasher) = (BufReader::new(file.take(length)), Sha256::new());
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hasher.update(bytes);
        let count = bytes.len();
        reader.consume(count);
    }
    Ok(hasher.finalize().to_vec())
}
