//! The demo's repository: a bakery's site, with a few things wrong.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io};

use anyhow::anyhow;
use tokio::process::Command;

const FILES: [(&str, &str); 7] = [
    ("README.md", "# The bakery's site\n\nPlain HTML. What is on `main` is live.\n"),
    (
        "index.html",
        r#"<!doctype html>
<title>The corner bakery</title>
<link rel="stylesheet" href="style.css">
<h1>The corner bakery</h1>
<p>Bread from a wood oven, every morning.</p>
<a href="old-site/opening.html">Opening hours</a>
"#,
    ),
    (
        "hours.html",
        r#"<!doctype html>
<title>Opening hours</title>
<link rel="stylesheet" href="style.css">
<h1>Opening hours</h1>
<p>Monday to Saturday, 7:00 to 19:30</p>
<p>Sunday, 7:00 to 31:00</p>
"#,
    ),
    ("style.css", "body {\n  background: #fffaf0;\n  color: #33261a;\n  font-family: serif;\n}\n"),
    ("old-site/index.html", "<marquee>Under construction</marquee>\n"),
    ("old-site/guestbook.html", "<h1>Sign our guestbook</h1>\n"),
    (
        "scripts/check-links",
        r#"for link in $(sed -n 's/.*href="\([^"]*\)".*/\1/p' ./*.html); do
    [ -e "$link" ] || { echo "broken link: $link"; exit 1; }
done
"#,
    ),
];

const PUBLISH: &str = "git init -q && git symbolic-ref HEAD refs/heads/main && git add . \
    && git -c user.name=Demo -c user.email=demo@kedalio.invalid commit -qm 'Start the site' \
    && git branch dev && git clone -q --bare . ../bakery.git";

/// Makes the repository inside `folder`, and gives its path.
pub(super) async fn create(folder: &Path) -> anyhow::Result<PathBuf> {
    let draft = folder.join("draft");
    for (name, text) in FILES {
        write(&draft.join(name), text)?;
    }
    let published = shell(&draft, PUBLISH).await?;
    published.map_err(|output| anyhow!("the demo needs git on PATH, and it failed: {output}"))?;
    fs::remove_dir_all(&draft)?;
    Ok(folder.join("bakery.git"))
}

/// Writes a file, and creates its folder if needed.
pub(super) fn write(file: &Path, text: &str) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(file, text)
}

/// Runs one of the script's own commands, away from the user's git settings. It gives what
/// that printed, as the inner error if it failed.
pub(super) async fn shell(folder: &Path, command: &str) -> io::Result<Result<String, String>> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).current_dir(folder).stdin(Stdio::null()).kill_on_drop(true);
    shell.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    let output = shell.env("GIT_CONFIG_NOSYSTEM", "1").output().await?;
    let printed =
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
    Ok(if output.status.success() { Ok(printed) } else { Err(printed) })
}
