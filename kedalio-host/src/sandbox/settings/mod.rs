//! Copies the settings of git and package managers into a sandbox, with their mirrors but without
//! their credentials.

mod lines;
mod maven;
mod yarn;

use std::fs;
use std::path::Path;

/// A setting whose name holds one of these is not copied.
const SECRET_NAMES: [&str; 6] = ["auth", "token", "pass", "secret", "key", "header"];
/// In lower case, and with letters only. Go's `GOPROXY` is a mirror, and so is not among them.
const PROXY_NAMES: [&str; 5] = ["proxy", "httpproxy", "httpsproxy", "allproxy", "noproxy"];

/// What a run gets of a file, unless it cannot be read.
pub(super) fn cleaned(path: &Path, keeps_proxies: bool) -> Option<String> {
    let bytes = fs::read(path).ok()?;
    let cleaned = clean(path, &encoding_rs::UTF_8.decode(&bytes).0, keeps_proxies);
    let warn = |error: &String| {
        tracing::warn!("runs get no copy of {}, which cannot be read: {error}", path.display());
    };
    cleaned.inspect_err(warn).ok()
}

fn clean(path: &Path, text: &str, keeps_proxies: bool) -> Result<String, String> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("xml") => maven::clean(text, keeps_proxies),
        Some("yml") => yarn::clean(text, keeps_proxies),
        _ => Ok(lines::clean(text, keeps_proxies)),
    }
}

/// A proxy is left out where the host applies it, since the run could not reach it.
fn is_kept(name: &str, keeps_proxies: bool) -> bool {
    let name = name.to_lowercase();
    let last = name.rsplit('.').next().unwrap_or_default();
    let letters: String = last.chars().filter(char::is_ascii_alphabetic).collect();
    !SECRET_NAMES.iter().any(|word| name.contains(word))
        && (keeps_proxies || !PROXY_NAMES.contains(&letters.as_str()))
}

/// A text whose addresses have lost their users and passwords.
fn without_users(text: &str) -> String {
    let without_user = |address: &'_ str| {
        let end = address.find(['/', ' ', '"']).unwrap_or(address.len());
        address[address[..end].rfind('@').map_or(0, |at| at + 1)..].to_owned()
    };
    let mut parts = text.split("://");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, address| text + "://" + &without_user(address))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the file as editors save it, too.
    #[track_caller]
    fn check(name: &str, text: &str, expected: &str) {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into(), windows.into_bytes(), wide] {
            assert_eq!(
                clean(Path::new(name), &encoding_rs::UTF_8.decode(&bytes).0, false).unwrap(),
                expected
            );
        }
    }

    #[test]
    fn settings_keep_their_mirrors_and_lose_their_credentials() {
        let settings = "# old: SECRET
registry=https://auth.example.test/npm/
//auth.example.test/npm/:_authToken=SECRET
_auth = SECRET==
[global]
index-url = https://me:SEC@RET@mirror.example.test/@scope https://SECRET@other.example.test
[registries]
ours = { index = \"sparse+https://example.test\", token = \"SECRET\" }
[http]
    extraHeader = Authorization: Bearer SECRET
[user]
    email = me@example.test";
        let expected = "registry=https://auth.example.test/npm/
[global]
index-url = https://mirror.example.test/@scope https://other.example.test
[registries]
[http]
[user]
    email = me@example.test\n";
        check("config", settings, expected);
    }

    #[test]
    fn settings_lose_the_variables_that_they_set() {
        let settings = "[env]\nGH_PAT = 'SECRET'\nPEM = '''\nSECRET\n'''\n[tools]\nnode = '24'";
        check("config.toml", settings, "[tools]\nnode = '24'\n");
    }

    #[test]
    fn settings_keep_a_proxy_only_where_the_run_can_reach_it() {
        let proxies = "https-proxy=http://a.test\nhttp.proxy = 'a.test'\nproxy: http://a.test\n";
        let mirrors = "GOPROXY=https://b.test/proxy\nnpm-proxy = { index = 'https://b.test' }\n";
        check("config", &format!("{proxies}{mirrors}"), mirrors);
        assert_eq!(lines::clean(proxies, true), proxies);
    }

    #[test]
    fn yarns_settings_keep_their_registries() {
        let classic = "registry \"https://auth.test/\"\n\"//auth.test/:_authToken\" \"SECRET==\"\n\
                       _auth SECRET\nproxy \"http://a.test\"";
        check(".yarnrc", classic, "registry \"https://auth.test/\"\n");
        let berry = "npmRegistryServer: https://me:SECRET@a.test # SECRET
npmAuthToken: >-
  SECRET
httpsProxy: http://proxy.test
npmScopes:
  keys: { npmRegistryServer: 'https://b.test', npmAuthIdent: 'me:SECRET' }
unsafeHttpWhitelist: [a.test]
enableTelemetry: false";
        let expected = r#"{"enableTelemetry":false,"npmRegistryServer":"https://a.test","npmScopes":{"keys":{"npmRegistryServer":"https://b.test"}},"unsafeHttpWhitelist":["a.test"]}"#;
        let cleaned = clean(Path::new(".yarnrc.yml"), berry, false).unwrap();
        let as_json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(as_json(&cleaned), as_json(expected));
        check(".yarnrc.yml", berry, &cleaned);
        check(".yarnrc.yml", "# nothing yet", "{}");
    }

    #[test]
    fn mavens_settings_keep_their_mirrors_and_repositories() {
        let settings = r#"<?xml version="1.0" encoding="UTF-8"?>
<settings xmlns="http://maven.apache.org/SETTINGS/1.2.0"><!-- SECRET -->
  <servers><server><id>ours</id><password>SECRET</password></server></servers>
  <proxies><proxy><host>proxy.test</host><password>SECRET</password></proxy></proxies>
  <mirrors><mirror><id>ours</id><url><![CDATA[https://me:SECRET@a.test/?a&b]]></url></mirror></mirrors>
  <profiles><profile>
    <properties><sonar.login>SECRET</sonar.login></properties>
    <repositories><repository><url>https://b.test</url></repository></repositories>
  </profile></profiles>
</settings>"#;
        let expected = "<settings><mirrors><mirror><id>ours</id><url>https://a.test/?a&amp;b</url>\
            </mirror></mirrors><profiles><profile><repositories><repository><url>https://b.test\
            </url></repository></repositories></profile></profiles></settings>";
        check("settings.xml", settings, expected);
        let open = maven::clean(settings, true).unwrap();
        assert!(open.contains("<proxy><host>proxy.test</host></proxy>"), "{open}");
    }

    #[test]
    fn a_broken_file_is_not_copied_or_quoted() {
        for (name, text) in [("settings.xml", "<a><b>SECRET</a>"), (".yarnrc.yml", "a: [SECRET")] {
            assert!(!clean(Path::new(name), text, false).unwrap_err().contains("SECRET"));
        }
    }
}
