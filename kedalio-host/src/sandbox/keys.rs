//! Lists the paths of credentials and sockets, which the sandbox hides.
//!
//! The home folder's dot files are hidden anyway. This covers those that a link or a variable puts
//! elsewhere.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::environment::paths_in;
use crate::data_folder::{HOST_LOCK, JOINED_FOLDER, LATER_SERVERS_LOCK, SERVER_LOCK};
use crate::fs_util::list_folder;

const IN_HOME: &str = "
    .ssh .gnupg .password-store .pki .local/share/keyrings .Xauthority .mozilla snap
    .aws .azure .kube .docker .oci .terraform.d .vault-token .config/gcloud .config/rclone
    .netrc .git-credentials .gitconfig .config/git .config/gh .config/glab-cli .config/tea
    .npmrc .yarnrc.yml .pypirc .pip .config/pip .cargo/credentials .cargo/credentials.toml
    .gem/credentials .m2/settings.xml .gradle/gradle.properties .pgpass .my.cnf
    .claude .claude.json .codex .local/share/kedalio
    .bashrc .bash_profile .bash_history .profile .zshrc .zshenv .zprofile .zsh_history .config/fish";

const PATH_VARIABLES: &str = "
    SSH_AUTH_SOCK GNUPGHOME XAUTHORITY XDG_RUNTIME_DIR PASSWORD_STORE_DIR NETRC PGPASSFILE
    AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE AZURE_CONFIG_DIR
    CLOUDSDK_CONFIG GOOGLE_APPLICATION_CREDENTIALS KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR
    NPM_CONFIG_USERCONFIG CLAUDE_CONFIG_DIR CODEX_HOME KEDALIO_DATA CREDENTIALS_DIRECTORY";

/// What only root can read.
const SYSTEM_SECRETS: &str = "
    /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /etc/wireguard";

pub(super) fn paths(home: Option<&Path>) -> Vec<PathBuf> {
    let mut paths = paths_in(PATH_VARIABLES);
    // ssh looks in the account's home, whatever `HOME` says.
    for home in home.map(Path::to_owned).into_iter().chain(passwd_home()) {
        paths.extend(IN_HOME.split_whitespace().map(|name| home.join(name)));
    }
    if rustix::process::getuid().is_root() {
        paths.extend(SYSTEM_SECRETS.split_whitespace().map(PathBuf::from));
    }
    paths.extend(sockets());
    paths.extend(data_folders());
    paths
}

/// The data folders of this user's other servers and hosts, found by their open lock files.
fn data_folders() -> Vec<PathBuf> {
    let locks = [SERVER_LOCK, LATER_SERVERS_LOCK, &format!("{JOINED_FOLDER}/{HOST_LOCK}")];
    let name = |process: &Path| fs::read(process.join("comm")).ok();
    let own_name = name(Path::new("/proc/self"));
    let processes = list_folder("/proc").map(|entry| entry.path());
    let same_program = processes.filter(|process| name(process) == own_name);
    let descriptors = same_program.flat_map(|process| list_folder(process.join("fd")));
    let data_folder = |file: PathBuf| {
        let lock = locks.iter().find(|lock| file.ends_with(lock) && file.exists())?;
        file.ancestors().nth(lock.split('/').count()).map(Path::to_owned)
    };
    descriptors.flat_map(|entry| entry.path().read_link()).filter_map(data_folder).collect()
}

fn passwd_home() -> Option<PathBuf> {
    let user = rustix::process::getuid().as_raw().to_string();
    let accounts = fs::read_to_string("/etc/passwd").ok()?;
    let own = accounts.lines().find(|line| line.split(':').nth(2) == Some(&user))?;
    own.split(':').nth(5).map(PathBuf::from)
}

/// A read-only socket can still be connected to, and behind it may be a key agent, Docker or a
/// database that trusts the user.
fn sockets() -> Vec<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let path = |line: &str| Some(PathBuf::from(&line[line.find(" /")? + 1..]));
    let mut sockets: Vec<_> = String::from_utf8_lossy(&table).lines().filter_map(path).collect();
    sockets.sort_unstable();
    sockets.dedup();
    // The name may be that of another sandbox's socket, and here belong to something else.
    sockets.retain(|path| {
        path.symlink_metadata().is_ok_and(|metadata| metadata.file_type().is_socket())
    });
    sockets
}
