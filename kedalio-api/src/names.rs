//! Checks on the names of projects, forges, accounts and hosts.

use kedalio_core::validate::{Field, check_name, quoted};

use crate::{ApiRefusal, NameOf, Result};

/// Checks the name of a project, which is like a folder's.
pub fn check_project_name(name: &str) -> Result<()> {
    check_name(Field::ProjectName, name)?;
    if name.split('/').all(is_plain) {
        return Ok(());
    }
    Err(ApiRefusal::ProjectNameInvalid { name: quoted(name) })
}

/// Checks the name of a forge, an account or a host, which is used bare in addresses and commands.
pub fn check_plain_name(of: NameOf, name: &str) -> Result<()> {
    check_name(Field::Name, name)?;
    if is_plain(name) {
        return Ok(());
    }
    Err(ApiRefusal::NameNotPlain { of })
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter))
}
