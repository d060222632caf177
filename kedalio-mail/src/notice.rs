//! What the owner should know of a look that went well.

use kedalio_core::messages;

messages! {
    /// A `sender` is a well-formed address that the filter lists. It is not proved.
    pub enum MailNotice {
        MailUnproven { sender: String, fault: ProofFault } => "a message from {sender} did not \
            fire, because its sender is not proved: {fault}";
        MailTooLarge { sender: String, megabytes: u32, max: u32 } => "a message from {sender} did \
            not fire, because it has {megabytes} MB, and Kedalio reads at most {max} MB";
        MailAutomatic { sender: String } => "a message from {sender} did not fire, because it is \
            an automatic reply or a bounce";
        MailFromBefore { sender: String } => "a message from {sender} did not fire, because it \
            dates from before the folder was watched";
        MailWaitsForDns { sender: String } => "a message from {sender} waits, because DNS gives no \
            answer for its DKIM key";
        MailDnsGivenUp { sender: String, days: i64 } => "a message from {sender} did not fire, \
            because DNS gave no answer for its DKIM key in {days} days";
        MailRenumbered => "the mail server renumbered the folder (its UIDVALIDITY changed), so \
            recent mail is read again; none fires twice";
    }

    /// Why a message does not prove its sender.
    pub enum ProofFault {
        MailUnsigned => "it has no DKIM signature";
        MailNotAligned => "its DKIM signature is from another domain than the sender's";
        MailPartlySigned => "its DKIM signature leaves out the sender, the subject or part of the \
            body";
        MailWeaklySigned => "its DKIM signature uses SHA-1";
        MailSignatureExpired => "its DKIM signature had expired when it arrived";
        MailKeyMissing => "DNS has no usable key for its DKIM signature";
        MailSignatureWrong => "its DKIM signature does not match, so it was forged or changed on \
            the way";
        MailAmbiguous => "it names several senders, or a header such as From or Subject is \
            repeated or malformed";
    }
}
