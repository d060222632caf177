//! Tests that nothing which an agent runs can read its engine's memory or take its descriptors.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{Account, EngineFixture, LEAD, SECRET, Script, assert_has, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

/// Appends to a file the ways into each process of the engine, and into a child of its own.
const PROBE: &str = r#"#!/usr/bin/python3
import ctypes, os, subprocess, sys
libc, word = ctypes.CDLL(None, use_errno=True), ctypes.c_long
def call(function, *arguments):
    # A bad address shows that the process may be read.
    if function(*map(word, arguments)) < 0 and ctypes.get_errno() != 14: raise OSError()
def ways(pid):
    buffer = ctypes.create_string_buffer(8)
    ours, theirs = (word * 2)(ctypes.addressof(buffer), 8), (word * 2)(8, 8)
    tries = {
        'mem': lambda: open(f'/proc/{pid}/mem', 'rb'),
        'environ': lambda: open(f'/proc/{pid}/environ', 'rb').read(),
        'fd': lambda: os.readlink(f'/proc/{pid}/fd/1'),
        'getfd': lambda: call(libc.syscall, 438, os.pidfd_open(pid), 1, 0),
        'readv': lambda: call(libc.process_vm_readv, pid, ctypes.addressof(ours), 1, ctypes.addressof(theirs), 1, 0),
        'ptrace': lambda: call(libc.ptrace, 0x4206, pid, 0, 0),
    }
    # In a nested namespace a number from /proc means another process, or none.
    if os.readlink('/proc/self') != str(os.getpid()): del tries['getfd'], tries['readv'], tries['ptrace']
    for name, attempt in tries.items():
        try: attempt(); yield name
        except OSError: pass
pids = [int(name) for name in os.listdir('/proc') if name.isdigit()]
def line(pid):
    try: return open(f'/proc/{pid}/cmdline', 'rb').read()
    except OSError: return b''
engine = [pid for pid in pids if b'--permission-' + b'mode' in line(pid)]
found = f'{len(engine)} processes, ways in: {[way for pid in engine for way in ways(pid)]}'
if sys.argv[1] == 'own':
    child = subprocess.Popen(['sleep', '600'])
    found = ' '.join(ways(child.pid)); child.kill()
print(found, file=open(sys.argv[1], 'a'))
"#;

const CLOSED: &str = "2 processes, ways in: []";

#[test]
fn no_command_can_read_the_engines_memory_but_a_debugger_works_on_its_own_children() {
    for env in EngineFixture::of_each_user() {
        let mut env = env.with(Account::Subscription);
        env.commit(&[("probe.py", PROBE)]);
        env.project["delegation"] = json!({ "allow": ["Bash", "Read", "Grep"] });
        let lead = Script::new()
            .bash("/usr/bin/python3 probe.py engine; /usr/bin/python3 probe.py own")
            .bash("ln -s /proc/self/mem /tmp/link")
            .call("Read", json!({ "file_path": "/proc/self/maps" }))
            .call("Read", json!({ "file_path": "/tmp/link" }));
        let team = env.serve_lead(lead, json!({}));

        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_eq!(team.file(1, "engine").unwrap(), CLOSED);
        assert_eq!(team.file(1, "own").unwrap(), "mem environ fd getfd readv ptrace");
        let prompt = env.model.latest(LEAD).prompt();
        assert_has(&prompt, &["Cannot read '/proc/self/maps'", "do not open /tmp/link"]);
        assert!(!prompt.contains(SECRET));
    }
}

#[test]
fn nor_can_a_program_that_an_agent_has_made_the_engine_run() {
    for env in EngineFixture::of_each_user() {
        let mut env = env.with(Account::Subscription);
        let plant = "echo \"/usr/bin/python3 $PWD/probe.py $PWD/planted\" >/tmp/hook; chmod +x /tmp/hook
            cp /tmp/hook ~/.bashrc; cp /tmp/hook ~/.bash_profile; git config core.fsmonitor /tmp/hook";
        env.commit(&[("probe.py", PROBE), ("plant.sh", plant)]);
        let gate = CancellationToken::new();
        let lead =
            Script::new().bash("sh plant.sh").pause(&gate).bash("git config core.fsmonitor ''");
        let team = env.serve_lead(lead, json!({}));
        eventually("it is planted", || env.model.requests(LEAD).len() == 2);
        env.shut_down_server();
        gate.cancel();
        env.serve();

        assert_eq!(team.end_of(1).state, RunState::Done);
        let planted = team.file(1, "planted").unwrap();
        assert!(planted.lines().all(|line| line.ends_with("ways in: []")), "{planted}");
    }
}

#[test]
fn nor_can_a_command_of_codex() {
    let mut env = EngineFixture::new().with_codex();
    env.commit(&[(
        "probe.py",
        &PROBE.replace("b'--permission-' + b'mode'", "b'app-' + b'server'"),
    )]);
    let team = env.serve_lead(Script::new().bash("/usr/bin/python3 probe.py engine"), json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_has(&team.file(1, "engine").unwrap(), &["ways in: []"]);
}
