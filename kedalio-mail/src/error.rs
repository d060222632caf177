//! Why a mailbox could not be read, or its settings were refused.

use kedalio_core::messages;

messages! {
    /// No variant holds a secret, or any part of a message but its sender's validated address.
    pub enum MailError {
        MailServerInvalid => "write the mail server as imap.example.com or imap.example.com:993";
        MailUserInvalid { max: usize } => "a mailbox needs a user name: one line of at most {max} \
            bytes";
        MailSecretInvalid => "the password or token must be one line, and not empty";
        MailSendersMissing => "a mail trigger needs its senders; give addresses, or @ and a domain";
        MailSendersTooMany { max: usize } => "a mail trigger takes at most {max} senders; give @ \
            and a domain for those that share one";
        MailSenderInvalid { text: String } => "{text} is not a sender; write it as \
            alerts@example.com or @example.com";
        MailFolderInvalid { max: usize } => "a folder's name is one line of at most {max} bytes; \
            leave it out for the inbox";
        MailSubjectInvalid { max: usize } => "the subject's text is one line of at most {max} \
            bytes; leave it out to match any subject";
        MailUnreachable { server: String, cause: String } => "the mail server {server} cannot be \
            reached: {cause}";
        MailSilent { seconds: u64 } => "the mail server gave no whole answer within {seconds} \
            seconds";
        MailDisconnected => "the mail server closed the connection";
        MailUnavailable { answer: String } => "the mail server cannot answer now; it said {answer}";
        MailCertificateRefused { server: String, cause: String } => "the certificate of {server} \
            is not trusted ({cause}); check the server's name, or name your own authority's file \
            in SSL_CERT_FILE";
        MailNotTls { server: String } => "{server} does not speak TLS; use its port for IMAP over \
            TLS, usually 993";
        MailNotImap => "the mail server's answer is not IMAP as Kedalio reads it; check its name \
            and port";
        MailLoginRefused { user: String } => "the mail server refused the password or token of \
            {user}; save the mailbox again with one that works";
        MailFolderMissing { folder: String } => "the mailbox has no folder {folder} that can be \
            read; write its whole name, as in INBOX/Alerts or INBOX.Alerts";
        MailOauthInvalid => "an OAuth secret is an access token, or a JSON object with token_url \
            (https), client_id, refresh_token and perhaps client_secret";
        MailOauthRefused { status: u16 } => "the OAuth server gave no access token for the refresh \
            token (HTTP {status}); save the mailbox again with a new one";
        MailOauthUnavailable { cause: String } => "the OAuth server cannot give a token now: \
            {cause}";
        MailDnsUnconfigured => "this machine names no DNS server to ask for DKIM keys; save the \
            mailbox again with one";
        MailDnsFailed { sender: String } => "DNS gives no answer for the key that would prove a \
            message from {sender}; that message waits";
    }
}

impl MailError {
    /// Whether it may pass by itself, so that the owner need not hear of it at once.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::MailUnreachable { .. }
                | Self::MailSilent { .. }
                | Self::MailDisconnected
                | Self::MailUnavailable { .. }
                | Self::MailOauthUnavailable { .. }
                | Self::MailDnsFailed { .. }
        )
    }
}
