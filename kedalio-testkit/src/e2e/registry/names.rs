//! Gives every name an address and a certificate.

use std::net::{Ipv4Addr, UdpSocket};
use std::sync::Arc;
use std::thread;

use kedalio_api::http::crypto_provider;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::e2e::NAME_SERVER;

pub(super) fn resolve_every_name(address: Ipv4Addr) {
    let socket = UdpSocket::bind((NAME_SERVER, 53)).unwrap();
    thread::spawn(move || {
        let mut query = [0; 512];
        while let Ok((length, client)) = socket.recv_from(&mut query) {
            let mut answer = query[..length].to_vec();
            answer[2..4].copy_from_slice(&[0x81, 0x80]);
            // The question ends with its type and class. Only IPv4 addresses get a record.
            if answer.ends_with(&[0, 1, 0, 1]) {
                answer[7] = 1;
                answer.extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4]);
                answer.extend(address.octets());
            }
            socket.send_to(&answer, client).unwrap();
        }
    });
}

#[derive(Debug)]
struct Authority(CertifiedIssuer<'static, KeyPair>);

impl ResolvesServerCert for Authority {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let params = CertificateParams::new([hello.server_name()?.to_owned()]).unwrap();
        let key = KeyPair::generate().unwrap();
        let chain = vec![params.signed_by(&key, &self.0).unwrap().der().clone()];
        let key = PrivateKeyDer::try_from(key.serialize_der()).unwrap();
        Some(CertifiedKey::from_der(chain, key, &crypto_provider()).unwrap().into())
    }
}

/// The authority's certificate in PEM, and the settings of a server that uses it.
pub(super) fn certify_every_name() -> (String, Arc<ServerConfig>) {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, "The registry's authority");
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let config = ServerConfig::builder_with_provider(crypto_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    (issuer.pem(), config.with_cert_resolver(Arc::new(Authority(issuer))).into())
}
