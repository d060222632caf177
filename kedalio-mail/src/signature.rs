//! Which DKIM signatures would prove a message's sender, if their keys bear them out.

use kedalio_core::Timestamp;

use crate::ProofFault;
use crate::address::{Address, is_dns_name, parse_domain};

/// What a `DKIM-Signature` header claims.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub(crate) domain: String,
    pub(crate) selector: String,
    pub(crate) headers: Vec<String>,
    pub(crate) covers_whole_body: bool,
    pub(crate) uses_sha1: bool,
    pub(crate) made: Option<Timestamp>,
    pub(crate) expires: Option<Timestamp>,
}

impl Signature {
    pub(crate) fn covers(&self, header: &str) -> bool {
        self.headers.iter().any(|name| name.eq_ignore_ascii_case(header))
    }

    /// The DNS name of the key to check it with. Expiry counts at the message's arrival, so that
    /// downtime loses nothing.
    pub(crate) fn key_name(
        &self,
        sender: &Address,
        has_subject: bool,
        arrived: Timestamp,
    ) -> Result<String, ProofFault> {
        // A parent domain controls its children's DNS anyway. A child may be a stranger's.
        let is_aligned = |domain: &String| {
            sender.domain == *domain || sender.domain.ends_with(&format!(".{domain}"))
        };
        let domain = parse_domain(&self.domain).filter(is_aligned);
        let name =
            format!("{}._domainkey.{}", self.selector, domain.ok_or(ProofFault::MailNotAligned)?);
        let covers_subject = !has_subject || self.covers("Subject");
        if !(self.covers_whole_body && self.covers("From") && covers_subject) {
            Err(ProofFault::MailPartlySigned)
        } else if self.uses_sha1 {
            Err(ProofFault::MailWeaklySigned)
        } else if self.expires.is_some_and(|expiry| expiry < arrived) {
            Err(ProofFault::MailSignatureExpired)
        } else if !is_dns_name(&name) {
            Err(ProofFault::MailKeyMissing)
        } else {
            Ok(name)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_strong_and_current_signature_of_the_domain_or_a_parent_has_a_key() {
        let arrived: Timestamp = "2027-01-04T08:00:00Z".parse().unwrap();
        let check = |change: &dyn Fn(&mut Signature)| {
            let mut signature = Signature {
                domain: "Ops.Example.com".into(),
                selector: "s".into(),
                headers: vec!["from".into(), "SUBJECT".into()],
                covers_whole_body: true,
                uses_sha1: false,
                made: None,
                expires: Some(arrived),
            };
            change(&mut signature);
            signature.key_name(&Address::parse("a@ops.example.com").unwrap(), true, arrived)
        };
        assert_eq!(check(&|_| ()).unwrap(), "s._domainkey.ops.example.com");
        let parent = check(&|it| it.domain = "example.com".into());
        assert_eq!(parent.unwrap(), "s._domainkey.example.com");
        for other in ["com", "ample.com", "a.ops.example.com", "dev.example.com", ""] {
            assert_eq!(check(&|it| it.domain = other.into()), Err(ProofFault::MailNotAligned));
        }
        for index in 0..2 {
            let partial = check(&|it| drop(it.headers.remove(index)));
            assert_eq!(partial, Err(ProofFault::MailPartlySigned));
        }
        assert_eq!(check(&|it| it.covers_whole_body = false), Err(ProofFault::MailPartlySigned));
        assert_eq!(check(&|it| it.uses_sha1 = true), Err(ProofFault::MailWeaklySigned));
        let expired = check(&|it| it.expires = Some(arrived - chrono::TimeDelta::seconds(1)));
        assert_eq!(expired, Err(ProofFault::MailSignatureExpired));
        assert_eq!(check(&|it| it.selector = "s".repeat(64)), Err(ProofFault::MailKeyMissing));
    }
}
