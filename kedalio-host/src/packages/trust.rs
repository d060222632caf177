//! The authorities that the host trusts, and the files that make a run's tools trust one more.

use std::env;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

/// Where a run finds these files.
pub(super) const FOLDER: &str = "/run/kedalio";
const BUNDLE: &str = "roots.pem";
const NODE_BUNDLE: &str = "extra-roots.pem";
const JAVA_STORE: &str = "roots.jks";
/// Each of these replaces a tool's roots, and wins over its settings files.
const BUNDLE_VARIABLES: &str = "
    SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO CARGO_HTTP_CAINFO
    NPM_CONFIG_CAFILE";
/// Node adds these to its own roots, and parses them at every start.
const NODE_VARIABLE: &str = "NODE_EXTRA_CA_CERTS";
/// The password of the JVM's own store. It only seals the file.
const JAVA_PASSWORD: &str = "changeit";

type Root = CertificateDer<'static>;

/// The authorities that the host's system, variables and package managers trust.
pub(super) struct Roots {
    pub(super) all: Vec<Root>,
    for_node: Vec<Root>,
}

impl Roots {
    pub(super) fn load(files: &[PathBuf]) -> Self {
        let named = BUNDLE_VARIABLES.split_whitespace().filter_map(env::var_os).map(PathBuf::from);
        let mut files: Vec<_> = named.chain(files.iter().cloned()).collect();
        files.sort();
        files.dedup();
        let for_node = env::var_os(NODE_VARIABLE).map(|file| read(file.as_ref()));
        let mut all = rustls_native_certs::load_native_certs().certs;
        all.extend(
            files.iter().flat_map(|file| read(file)).chain(for_node.iter().flatten().cloned()),
        );
        Self { all: usable(all), for_node: usable(for_node.unwrap_or_default()) }
    }

    /// The name and content of each file in [`FOLDER`].
    pub(super) fn files_with(&self, authority: &Root) -> [(&'static str, Vec<u8>); 3] {
        let all: Vec<_> = [authority].into_iter().chain(&self.all).collect();
        let for_node: Vec<_> = [authority].into_iter().chain(&self.for_node).collect();
        [(BUNDLE, pem(&all)), (NODE_BUNDLE, pem(&for_node)), (JAVA_STORE, java_store(&all))]
    }
}

fn read(file: &Path) -> Vec<Root> {
    Root::pem_file_iter(file).into_iter().flatten().map_while(Result::ok).collect()
}

/// Some tools refuse a whole file for one certificate that they cannot parse.
fn usable(mut roots: Vec<Root>) -> Vec<Root> {
    roots.sort_by(|a, b| a.as_ref().cmp(b));
    roots.dedup();
    roots.retain(|root| RootCertStore::empty().add(root.clone()).is_ok());
    roots
}

/// The variables that point tools at the files.
pub(super) fn variables() -> impl Iterator<Item = (String, String)> {
    let bundles = BUNDLE_VARIABLES.split_whitespace().map(|name| (name, BUNDLE));
    let files = bundles.chain([(NODE_VARIABLE, NODE_BUNDLE)]);
    files.map(|(name, file)| (name.to_owned(), format!("{FOLDER}/{file}")))
}

pub(super) fn java_option() -> String {
    format!("-Djavax.net.ssl.trustStore={FOLDER}/{JAVA_STORE}")
}

fn pem(roots: &[&Root]) -> Vec<u8> {
    let mut file = String::new();
    for root in roots {
        file.push_str("-----BEGIN CERTIFICATE-----\n");
        for line in root.chunks(48) {
            STANDARD.encode_string(line, &mut file);
            file.push('\n');
        }
        file.push_str("-----END CERTIFICATE-----\n");
    }
    file.into_bytes()
}

/// A Java key store (JKS, version 2) of trusted certificates, which every JVM reads.
fn java_store(roots: &[&Root]) -> Vec<u8> {
    const MAGIC: usize = 0xfeed_feed;
    const TRUSTED_CERTIFICATE: usize = 2;
    let number = |value: usize| (value as u32).to_be_bytes();
    let text = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let mut file = [MAGIC, 2, roots.len()].map(number).concat();
    for (position, root) in roots.iter().enumerate() {
        let (alias, date) = (text(&position.to_string()), [0; 8]);
        let entry: [&[u8]; 6] = [
            &number(TRUSTED_CERTIFICATE),
            &alias,
            &date,
            &text("X.509"),
            &number(root.len()),
            root,
        ];
        file.extend_from_slice(&entry.concat());
    }
    let mut seal = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
    JAVA_PASSWORD.encode_utf16().for_each(|unit| seal.update(&unit.to_be_bytes()));
    // The format prescribes these words.
    seal.update(b"Mighty Aphrodite");
    seal.update(&file);
    file.extend_from_slice(seal.finish().as_ref());
    file
}
