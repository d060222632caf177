//! Mail addresses, in a form that is safe to compare and to show.

use url::Host;

const LOCAL_PART_BYTES_MAX: usize = 64;
const LABEL_BYTES_MAX: usize = 63;
const DOMAIN_BYTES_MAX: usize = 253;

/// An address in lower-case ASCII, with no spaces or quotes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Address {
    local_part: String,
    pub(crate) domain: String,
}

impl Address {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (local_part, domain) = text.split_once('@')?;
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || ".!#$%&'*+-/=?^_`{|}~".contains(c);
        let is_valid = (1..=LOCAL_PART_BYTES_MAX).contains(&local_part.len())
            && local_part.chars().all(is_allowed);
        let domain = parse_domain(domain).filter(|_| is_valid)?;
        Some(Self { local_part: local_part.to_ascii_lowercase(), domain })
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}@{}", self.local_part, self.domain)
    }
}

/// A domain of two labels or more, in lower-case ASCII.
pub(crate) fn parse_domain(text: &str) -> Option<String> {
    // `Host` would decode percent escapes, which mail does not have.
    let Ok(Host::Domain(domain)) = Host::parse(text) else { return None };
    (!text.contains('%') && domain.contains('.') && is_dns_name(&domain)).then_some(domain)
}

pub(crate) fn is_dns_name(name: &str) -> bool {
    let is_label = |label: &str| {
        (1..=LABEL_BYTES_MAX).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    name.len() <= DOMAIN_BYTES_MAX && name.split('.').all(is_label)
}
