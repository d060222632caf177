//! A real Dovecot with one mailbox, under an authority of its own.

use std::fs;
use std::io::Write as _;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use kedalio_core::Timestamp;
use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustix::process::{getgid, getuid};
use tempfile::TempDir;

use super::Dns;
use crate::Mailbox;
use crate::client::{quote_folder, trust_in_this_process};

const MASTER: &str = "/usr/sbin/dovecot";
const IMAP: &str = "/usr/lib/dovecot/imap";
const MISSING: &str = "Dovecot runs; scripts/install-dovecot installs it";
const NOBODY: u32 = 65534;
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// It stops when it is dropped. Mail can be delivered while it is stopped.
#[derive(Debug)]
pub struct Dovecot {
    folder: TempDir,
    address: SocketAddr,
    master: Mutex<Option<Child>>,
    dns: Dns,
}

impl Dovecot {
    pub const USER: &str = "owner@example.com";
    /// It also serves as an OAuth access token.
    pub const PASSWORD: &str = "test-mail-password";
    /// A further user of the same mail, whose password is not ASCII.
    pub const UTF8_LOGIN: (&str, &str) = ("utf8@example.com", "perché-\"sì\"");

    /// This process trusts its certificate. Another needs `SSL_CERT_FILE` set to [`Self::ca_file`].
    pub fn start() -> Self {
        Self::create(true)
    }

    /// Not even this process trusts its certificate.
    pub fn start_untrusted() -> Self {
        Self::create(false)
    }

    fn create(is_trusted: bool) -> Self {
        // Its sockets need a short path, which Dovecot's user can reach.
        let folder = tempfile::tempdir_in("/tmp").expect("a temporary folder");
        let (uid, gid) = account();
        chown(folder.path(), Some(uid), Some(gid)).expect("the folder is ours");
        let address = free_address();
        let mut dovecot = Self { folder, address, master: Mutex::default(), dns: Dns::start() };
        dovecot.make_certificates(is_trusted).expect("certificates");
        let (user, password) = Self::UTF8_LOGIN;
        let users = format!("{}:{{PLAIN}}{}\n", Self::USER, Self::PASSWORD);
        dovecot.write("users", &format!("{users}{user}:{{PLAIN}}{password}\n"));
        // Another test may take the port before Dovecot does.
        for _ in 0..5 {
            dovecot.write("dovecot.conf", &dovecot.configuration());
            if dovecot.try_to_start() {
                return dovecot;
            }
            dovecot.address = free_address();
        }
        panic!("Dovecot did not start: {}", dovecot.log());
    }

    /// Its mailbox, with [`Self::dns`] as the DNS server.
    pub fn mailbox(&self) -> Mailbox {
        let (server, user) = (self.address.to_string(), Self::USER.to_owned());
        Mailbox { server, user, oauth: false, dns: Some(self.dns.address()) }
    }

    pub fn ca_file(&self) -> PathBuf {
        self.path("ca.pem")
    }

    pub fn dns(&self) -> &Dns {
        &self.dns
    }

    /// Kills it, and waits until its port is closed.
    pub fn stop(&self) {
        if let Some(mut master) = self.master.lock().take() {
            // Its other processes end when they find the master gone.
            let _ = master.kill();
            let _ = master.wait();
            wait_until(|| TcpStream::connect(self.address).is_err());
        }
    }

    /// Starts it again, on the same port.
    pub fn restart(&self) {
        self.stop();
        assert!(self.try_to_start(), "Dovecot did not start: {}", self.log());
    }

    /// Puts a message in the inbox.
    pub fn deliver(&self, message: &[u8]) {
        self.deliver_all("INBOX", SystemTime::now().into(), [message]);
    }

    /// Puts messages in a folder that exists, as if they had come at `arrived`.
    pub fn deliver_all(
        &self,
        folder: &str,
        arrived: Timestamp,
        messages: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) {
        let date = arrived.format("%d-%b-%Y %H:%M:%S +0000");
        let mut command = format!("APPEND {}", quote_folder(folder)).into_bytes();
        for message in messages {
            let message = message.as_ref();
            command.extend(format!(" \"{date}\" {{{}+}}\r\n", message.len()).bytes());
            command.extend(message);
        }
        self.imap(&[command]);
    }

    pub fn create_folder(&self, folder: &str) {
        self.imap(&[format!("CREATE {}", quote_folder(folder))]);
    }

    /// Rebuilds the inbox with the same mail, under a new UIDVALIDITY and from UID 1, and restarts.
    pub fn reset_uid_validity(&self) {
        self.stop();
        self.imap(&["CREATE Kept", "SELECT INBOX", "UID MOVE 1:* Kept"]);
        fs::remove_dir_all(self.path("mail/mailboxes/INBOX")).expect("the inbox exists");
        self.imap(&["SELECT Kept", "UID MOVE 1:* INBOX", "CLOSE", "DELETE Kept"]);
        self.restart();
    }

    /// Runs IMAP commands as the owner, each of which must succeed, and returns all the answers.
    pub fn imap(&self, commands: &[impl AsRef<[u8]>]) -> String {
        let mut imap = self.command(IMAP);
        imap.env("USER", Self::USER).env("HOME", self.folder.path());
        let imap = imap.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut imap = imap.spawn().expect(MISSING);
        let mut input = imap.stdin.take().expect("a pipe");
        let lines = commands.iter().map(AsRef::as_ref).chain([&b"LOGOUT"[..]]);
        let script = Vec::from_iter(lines.map(|line| [b"tag ", line, b"\r\n"].concat())).concat();
        // The pipe stays open, since Dovecot would take its end for a client that left.
        let writer = thread::spawn(move || input.write_all(&script).map(|()| input));
        let output = imap.wait_with_output().expect("its output");
        drop(writer.join());
        let answers = String::from_utf8_lossy(&output.stdout).into_owned();
        let succeeded = answers.lines().filter(|line| line.starts_with("tag OK")).count();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(succeeded, commands.len() + 1, "{answers}{errors}");
        answers
    }

    fn try_to_start(&self) -> bool {
        let _ = fs::remove_dir_all(self.path("run"));
        let mut master = self.command(MASTER);
        let mut master = master.arg("-F").spawn().expect(MISSING);
        let mut has_ended = || master.try_wait().expect("a child").is_some();
        // It writes this file once it listens.
        wait_until(|| has_ended() || self.path("run/master.pid").exists());
        let is_running = !has_ended();
        *self.master.lock() = is_running.then_some(master);
        is_running
    }

    fn command(&self, program: &str) -> Command {
        let (mut command, (uid, gid)) = (Command::new(program), account());
        command.arg("-c").arg(self.path("dovecot.conf")).env_clear().uid(uid).gid(gid);
        command.current_dir(self.folder.path()).stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    fn make_certificates(&self, is_trusted: bool) -> Result<(), rcgen::Error> {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, format!("Tests {}", self.address));
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
        let key = KeyPair::generate()?;
        let server = CertificateParams::new([self.address.ip().to_string()])?;
        self.write("server.pem", &server.signed_by(&key, &authority)?.pem());
        self.write("server.key", &key.serialize_pem());
        self.write("ca.pem", &authority.pem());
        if is_trusted {
            trust_in_this_process(authority.der().clone());
        }
        Ok(())
    }

    fn configuration(&self) -> String {
        let ((uid, gid), folder) = (account(), self.folder.path().display());
        let name = |option| {
            let output = Command::new("id").arg(option).uid(uid).gid(gid).output().expect("`id`");
            String::from_utf8_lossy(&output.stdout).trim().to_owned()
        };
        include_str!("dovecot.conf")
            .replace("@FOLDER@", &folder.to_string())
            .replace("@PORT@", &self.address.port().to_string())
            .replace("@USER@", &name("-un"))
            .replace("@GROUP@", &name("-gn"))
    }

    fn write(&self, name: &str, text: &str) {
        let (uid, gid) = account();
        fs::write(self.path(name), text).expect("the folder is writable");
        chown(self.path(name), Some(uid), Some(gid)).expect("the file is ours");
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }
}

impl Drop for Dovecot {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("Dovecot's log:\n{}", self.log());
        }
        self.stop();
    }
}

/// Dovecot refuses to read mail as root.
fn account() -> (u32, u32) {
    if getuid().is_root() { (NOBODY, NOBODY) } else { (getuid().as_raw(), getgid().as_raw()) }
}

fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr()).expect("a free port")
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < START_TIMEOUT, "Dovecot neither started nor stopped");
        thread::sleep(Duration::from_millis(10));
    }
}
