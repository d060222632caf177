//! Keeps an engine's memory and descriptors from the commands that it runs.
//!
//! Linux lets no process of the same user trace, read or dump a process whose dynamic loader it
//! could not read when it started. So while an engine starts, the sandbox has a copy of the loader
//! that can only be executed. It is readable again before the first command, since linkers and
//! debuggers need that. This holds against every child of the engine, however it was started.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::layout::{Layout, backing_folder};
use crate::error::{At, HostError, Result};
use crate::fs_util::ignore_missing;

const EXECUTE_ONLY: u32 = 0o111;
const READABLE: u32 = 0o555;

/// The start of a 64-bit, little-endian ELF file. Engines are built for no other kind.
const ELF_START: [u8; 6] = *b"\x7fELF\x02\x01";
const PT_INTERP: u64 = 3;
const PATH_BYTES_MAX: u64 = 4_096;

/// The copies that a sandbox has in place of its loaders.
#[derive(Debug, Default)]
pub(super) struct Loaders(Vec<PathBuf>);

impl Loaders {
    /// Makes the loaders of these programs unreadable, with copies in `folder`.
    pub(super) fn conceal(layout: &mut Layout, programs: &[&Path], folder: &Path) -> Result<Self> {
        let mut copies = Vec::new();
        for loader in programs.iter().filter_map(|program| loader_of(program)?.canonicalize().ok())
        {
            let copy = backing_folder(folder, &loader);
            if copies.contains(&copy) {
                continue;
            }
            ignore_missing(fs::remove_file(&copy)).at(&copy)?;
            fs::copy(&loader, &copy).at(&loader)?;
            set_mode(&copy, EXECUTE_ONLY).at(&copy)?;
            if copy.metadata().at(&copy)?.permissions().mode() & 0o777 != EXECUTE_ONLY {
                return Err(HostError::Run(format!(
                    "the file system of {} keeps no permissions, which the sandbox needs. Move the \
                     data folder",
                    folder.display()
                )));
            }
            layout.replace_file(&loader, copy.clone());
            copies.push(copy);
        }
        Ok(Self(copies))
    }

    pub(super) fn reveal(self) -> Result<()> {
        self.0.iter().try_for_each(|copy| set_mode(copy, READABLE).at(copy))
    }
}

fn set_mode(file: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(file, Permissions::from_mode(mode))
}

/// The loader that a program names. A script or a static program has none.
fn loader_of(program: &Path) -> Option<PathBuf> {
    let file = File::open(program).ok()?;
    let bytes = |offset: u64, length: u64| {
        let mut bytes = vec![0; length.min(PATH_BYTES_MAX) as usize];
        file.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
    };
    let number = |offset: u64, length: u64| {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        Some(bytes(offset, length)?.iter().rev().fold(0, append))
    };
    (bytes(0, 6)? == ELF_START).then_some(())?;
    let (table, entry_size, entries) = (number(0x20, 8)?, number(0x36, 2)?, number(0x38, 2)?);
    let mut headers = (0..entries).filter_map(|index| table.checked_add(index * entry_size));
    let header = headers.find(|header| number(*header, 4) == Some(PT_INTERP))?;
    let path = String::from_utf8(bytes(number(header + 8, 8)?, number(header + 32, 8)?)?).ok()?;
    Some(path.trim_end_matches('\0').into())
}
