//! TLS under the system's authorities.

use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};

#[cfg(feature = "testing")]
static TEST_AUTHORITIES: std::sync::Mutex<Vec<rustls::pki_types::CertificateDer<'static>>> =
    std::sync::Mutex::new(Vec::new());

/// For the fixture, since a test cannot safely set `SSL_CERT_FILE` in its own process.
#[cfg(feature = "testing")]
pub(crate) fn trust_in_this_process(authority: rustls::pki_types::CertificateDer<'static>) {
    TEST_AUTHORITIES.lock().expect("no holder panics").push(authority);
}

fn provider() -> CryptoProvider {
    #[allow(deprecated, reason = "ring has no post-quantum exchange, but builds without cmake")]
    rustls::crypto::ring::default_provider()
}

/// The authorities are read each time, so that mending them needs no restart.
pub(super) async fn config() -> ClientConfig {
    let system = tokio::task::spawn_blocking(rustls_native_certs::load_native_certs).await;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(system.map(|found| found.certs).unwrap_or_default());
    #[cfg(feature = "testing")]
    roots.add_parsable_certificates(TEST_AUTHORITIES.lock().expect("no holder panics").clone());
    ClientConfig::builder_with_provider(provider().into())
        .with_safe_default_protocol_versions()
        .expect("ring has the default versions")
        .with_root_certificates(roots)
        .with_no_client_auth()
}
