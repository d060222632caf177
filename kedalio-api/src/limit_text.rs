//! A run's limits as people type and read them. Zero stands for the default, as in an edit.

use crate::{ApiRefusal, Result};

const MIB_PER_GIB: u32 = 1_024;

fn is_default(typed: &str) -> bool {
    ["", "0", "default"].contains(&typed)
}

/// The MiB in a size such as `8G`, `1,5 GB` or `512MiB`, rounded up. Every unit is a power of two.
pub fn parse_size(typed: &str) -> Result<u32> {
    let typed = typed.trim().to_ascii_lowercase();
    if is_default(&typed) {
        return Ok(0);
    }
    mebibytes(&typed).ok_or(ApiRefusal::SizeInvalid)
}

fn mebibytes(typed: &str) -> Option<u32> {
    let (number, unit) = typed.split_at(typed.find(char::is_alphabetic)?);
    let unit: u64 = match unit.trim_end_matches('b').trim_end_matches('i') {
        "m" => 1,
        "g" => 1 << 10,
        "t" => 1 << 20,
        _ => return None,
    };
    let (whole, fraction) = number.trim().split_once(['.', ',']).unwrap_or((number.trim(), ""));
    // Three digits after the mark may be thousands.
    if fraction.len() > 2 {
        return None;
    }
    let hundredths: u64 = format!("{whole}{fraction:0<2}").parse().ok()?;
    hundredths.checked_mul(unit)?.div_ceil(100).try_into().ok().filter(|mib| *mib > 0)
}

/// A size that [`parse_size`] reads back exactly.
pub fn size_text(mib: u32) -> String {
    if mib.is_multiple_of(MIB_PER_GIB) {
        format!("{} GiB", mib / MIB_PER_GIB)
    } else {
        format!("{mib} MiB")
    }
}

/// A number of processes.
pub fn parse_process_count(typed: &str) -> Result<u32> {
    let typed = typed.trim().to_ascii_lowercase();
    if is_default(&typed) {
        return Ok(0);
    }
    typed.parse().map_err(|_| ApiRefusal::ProcessCountInvalid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_read_as_people_type_it_and_one_that_is_ambiguous_is_refused() {
        let sizes = [
            ("8G", 8_192),
            (" 8 gb ", 8_192),
            ("8Gi", 8_192),
            ("512MiB", 512),
            ("1.5G", 1_536),
            ("1,25\u{a0}GB", 1_280),
            ("0.1M", 1),
            ("2T", 2 << 20),
            ("Default", 0),
        ];
        for (typed, mib) in sizes {
            assert_eq!(parse_size(typed).unwrap(), mib, "{typed}");
            assert_eq!(parse_size(&size_text(mib.max(1))).unwrap(), mib.max(1));
        }
        for typed in ["8", "G", "0G", "-1G", "1,024M", "1.2.G", "8 G B", "64K", "5000T", "1e3G"] {
            assert!(parse_size(typed).is_err(), "{typed}");
        }
    }
}
