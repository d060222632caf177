//! Names in a server's or a host's data folder, by which the sandbox finds such folders to hide.

/// The file that the folder's first server locks.
pub const SERVER_LOCK: &str = "server.lock";
/// The file that any further servers on the folder lock together.
pub const LATER_SERVERS_LOCK: &str = "later-servers.lock";
/// The folder of a host that has joined a server on another machine.
pub const JOINED_FOLDER: &str = "joined";
/// The file that a host locks in its own folder.
pub(crate) const HOST_LOCK: &str = "lock";
