//! The certificate authority of one run. Its key never leaves the host's memory.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use kedalio_api::http::crypto_provider;
use parking_lot::Mutex;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

pub(super) struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// By host. Each also holds the sessions that its clients resume.
    acceptors: Mutex<HashMap<String, TlsAcceptor>>,
}

impl Authority {
    pub(super) fn new() -> Result<Self, rcgen::Error> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "Kedalio's package proxy");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;
        Ok(Self { issuer, acceptors: Mutex::default() })
    }

    pub(super) fn certificate(&self) -> &CertificateDer<'static> {
        self.issuer.der()
    }

    /// Answers TLS as `host`, whatever name the client asks for.
    pub(super) fn acceptor(&self, host: &str) -> Result<TlsAcceptor, Box<dyn Error + Send + Sync>> {
        let mut acceptors = self.acceptors.lock();
        if let Some(acceptor) = acceptors.get(host) {
            return Ok(acceptor.clone());
        }
        let (mut params, key) = (CertificateParams::new([host.to_owned()])?, KeyPair::generate()?);
        params.distinguished_name.push(DnType::CommonName, "A package host");
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        // Python 3.13 and later refuse a certificate without it.
        params.use_authority_key_identifier_extension = true;
        let chain = vec![params.signed_by(&key, &self.issuer)?.der().clone()];
        let mut config = ServerConfig::builder_with_provider(crypto_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        // Without HTTP/2, cargo downloads only two files at a time.
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(acceptors.entry(host.to_owned()).or_insert(Arc::new(config).into()).clone())
    }
}
