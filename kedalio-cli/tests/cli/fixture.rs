//! Runs the `kedalio` program in a scratch home folder and repository, on pipes or a terminal.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, thread};

use kedalio_testkit::e2e::{
    ApiClient, ChildGuard, RunClient, assert_has, eventually, git, installed, isolated,
};
use rustix::process::Signal;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};
use serde_json::Value;
use tempfile::TempDir;

/// Escape codes that would clear the screen, set the window's title, and reverse what follows.
pub(crate) const HOSTILE: &str = "\x1b[2J\x1b]0;title\x07\u{9b}1m\u{202e}";
pub(crate) const COLUMNS: u16 = 80;

pub(crate) struct CliFixture {
    pub(crate) home: PathBuf,
    pub(crate) repository: PathBuf,
    pub(crate) data: PathBuf,
    pub(crate) variables: Vec<(&'static str, String)>,
    _root: TempDir,
}

/// The status and output of a finished command.
#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

/// A running command, and its output so far.
pub(crate) struct RunningCommand {
    process: ChildGuard,
    input: Option<Box<dyn Write>>,
    printed: Arc<Mutex<Vec<u8>>>,
    reader: Option<thread::JoinHandle<()>>,
    /// How much of the output earlier waits have consumed.
    consumed: usize,
}

impl CliFixture {
    pub(crate) fn new() -> Self {
        let root = TempDir::new_in(env::temp_dir().canonicalize().unwrap()).unwrap();
        let [home, repository, data] =
            ["home", "my app", "data"].map(|name| root.path().join(name));
        let cli = Self { home, repository, data, variables: Vec::new(), _root: root };
        cli.write("README.md", "An app.");
        for arguments in ["init -qb main", "add .", "commit -qm First"] {
            cli.git(arguments);
        }
        cli
    }

    /// With a project whose teams are external, so that the test plays their agents.
    pub(crate) fn with_external_project() -> Self {
        let cli = Self::new();
        cli.kedalio(&["project", "add", "--engine", "external"]).ok();
        cli
    }

    /// Writes a file in the repository, or with `~/` in the home folder.
    pub(crate) fn write(&self, name: &str, content: impl ToString) -> PathBuf {
        let path =
            name.strip_prefix("~/").map_or(self.repository.join(name), |name| self.home.join(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content.to_string()).unwrap();
        path
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) -> String {
        git(&self.repository, arguments).unwrap()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = isolated(installed::kedalio());
        command.args(arguments).current_dir(&self.repository);
        command.env("HOME", &self.home).env("KEDALIO_DATA", &self.data);
        command.envs(self.variables.iter().cloned());
        command
    }

    pub(crate) fn kedalio(&self, arguments: &[&str]) -> Output {
        self.piped(arguments, "")
    }

    pub(crate) fn piped(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        Output::of(&mut self.command(arguments), input.as_ref())
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        self.kedalio(&[arguments, &["--json"]].concat()).json()
    }

    pub(crate) fn spawn(&self, arguments: &[&str]) -> RunningCommand {
        let ((input, keys), (output, screen)) =
            (std::io::pipe().unwrap(), std::io::pipe().unwrap());
        let mut command = self.command(arguments);
        command.stdin(input).stdout(screen.try_clone().unwrap()).stderr(screen);
        RunningCommand::start(command, keys, output)
    }

    pub(crate) fn spawn_in_terminal(&self, arguments: &[&str]) -> RunningCommand {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let controller = pty::openpt(flags).unwrap();
        pty::unlockpt(&controller).unwrap();
        let size = Winsize { ws_row: 40, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&controller, size).unwrap();
        let terminal = pty::ioctl_tiocgptpeer(&controller, flags).unwrap();
        let mut command = self.command(arguments);
        command.env("TERM", "xterm").env("NO_COLOR", "1").stdin(terminal.try_clone().unwrap());
        command.stdout(terminal.try_clone().unwrap()).stderr(terminal);
        RunningCommand::start(
            command,
            File::from(controller.try_clone().unwrap()),
            File::from(controller),
        )
    }

    pub(crate) fn serve(&self) -> RunningCommand {
        let mut server = self.spawn(&["serve", "--listen", "127.0.0.1:0"]);
        server.wait_for("is ready");
        server
    }

    /// A client of the running server, with the owner's token.
    pub(crate) fn owner(&self) -> ApiClient {
        let lock = fs::read_to_string(self.data.join("server.lock")).unwrap();
        ApiClient::of_owner(lock.lines().next().unwrap().to_owned(), &self.data)
    }

    /// The lead of the team that a `kedalio run` starts.
    pub(crate) fn lead_of(&self, run: &mut RunningCommand) -> RunClient {
        run.wait_for("Team ");
        let team = run.wait_for("\n");
        RunClient { id: format!("{}-1", team.trim()), client: self.owner() }
    }

    pub(crate) fn has_server(&self) -> bool {
        File::open(self.data.join("server.lock")).is_ok_and(|lock| lock.try_lock().is_err())
    }
}

impl Output {
    /// Also checks that nothing in the output could control a terminal.
    pub(crate) fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(input).unwrap();
        let output = command.stdin(Stdio::from(file.reopen().unwrap())).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_no_controls(&format!("{out}{err}"));
        Self { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.status, 0, "{self:?}");
        self.out
    }

    #[track_caller]
    pub(crate) fn json(self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// Checks that it failed, with this in its error.
    #[track_caller]
    pub(crate) fn fails(self, expected: &str) -> String {
        assert_ne!(self.status, 0, "{self:?}");
        assert_has(&self.err, &[expected]);
        self.err
    }
}

impl RunningCommand {
    fn start(
        mut command: Command,
        input: impl Write + 'static,
        mut output: impl Read + Send + 'static,
    ) -> Self {
        let (process, printed) =
            (ChildGuard::spawn(&mut command), Arc::new(Mutex::new(Vec::new())));
        let collected = printed.clone();
        let reader = thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                collected.lock().unwrap().extend(&bytes[..count]);
            }
        });
        Self { process, input: Some(Box::new(input)), printed, reader: Some(reader), consumed: 0 }
    }

    pub(crate) fn printed(&self) -> String {
        String::from_utf8_lossy(&self.printed.lock().unwrap()).replace("\r\n", "\n")
    }

    /// Waits for `expected` to be printed, and returns the output since the last wait.
    #[track_caller]
    pub(crate) fn wait_for(&mut self, expected: &str) -> String {
        eventually(expected, || self.printed()[self.consumed..].contains(expected));
        let printed = self.printed();
        let (before, _) = printed[self.consumed..].split_once(expected).unwrap();
        self.consumed += before.len() + expected.len();
        before.to_owned()
    }

    pub(crate) fn send(&mut self, text: &str) {
        self.input.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    pub(crate) fn signal(&self, signal: Signal) {
        self.process.signal(signal);
    }

    /// Waits for its end, checks its status, and returns all of its output.
    #[track_caller]
    pub(crate) fn ends_with(mut self, status: i32) -> String {
        let reader = self.reader.take().unwrap();
        eventually("the command ends", || reader.is_finished());
        assert_eq!(self.process.0.wait().unwrap().code(), Some(status));
        self.printed()
    }
}

impl Drop for RunningCommand {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", self.printed());
        }
    }
}

#[track_caller]
pub(crate) fn assert_no_controls(text: &str) {
    let is_control = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
    assert!(!text.contains(is_control), "{text:?}");
}
