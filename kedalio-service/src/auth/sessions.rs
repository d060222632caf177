//! Signing in: one-time links, and the sessions that browsers keep in a cookie.

use chrono::TimeDelta;
use kedalio_core::Digest;
use secrecy::{ExposeSecret, SecretString};

use super::Auth;
use crate::clock::now;
use crate::random::{hash, random_secret};
use crate::{Caller, Error, Result};

/// How long a sign-in link works.
const CODE_LIFETIME: TimeDelta = TimeDelta::minutes(10);

/// How long a browser stays signed in.
pub const SESSION_LIFETIME: TimeDelta = TimeDelta::days(30);

impl Auth {
    /// Makes the code of a link that signs in once. Only a process that can open the database
    /// gets one, so no token leads to a session.
    pub async fn create_sign_in_code(&self) -> Result<SecretString> {
        let code = random_secret();
        self.store.add_sign_in_code(&hash(&code), now() + CODE_LIFETIME).await?;
        Ok(code)
    }

    /// A link with a new code, at the server's public address.
    pub async fn sign_in_link(&self) -> Result<SecretString> {
        let code = self.create_sign_in_code().await?;
        let path = format!("/login?code={}", code.expose_secret());
        Ok(self.settings.public_url().await?.join(&path).into())
    }

    /// Uses up a link's code, and gives the secret of a new session.
    pub async fn sign_in_with_code(&self, code: &SecretString) -> Result<SecretString> {
        if !self.store.take_sign_in_code(&hash(code), now()).await? {
            return Err(Error::Unauthenticated);
        }
        self.open_session(None).await
    }

    /// The owner, if `secret` is that of a live session.
    pub async fn resume_session(&self, secret: SecretString) -> Result<Caller> {
        let is_live = self.store.has_session(&hash(&secret), now()).await?;
        is_live.then(|| Caller::signed_in(secret)).ok_or(Error::Unauthenticated)
    }

    /// Uses up the key of a form that must not be sent twice. False if it was used before.
    pub async fn use_form_key(&self, caller: &Caller, key: &str) -> Result<bool> {
        caller.session()?;
        self.store.use_form_key(&Digest::of(&key), now() + SESSION_LIFETIME).await
    }

    /// Ends the caller's session.
    pub async fn sign_out(&self, caller: &Caller) -> Result<()> {
        self.store.remove_session(&caller.session()?).await
    }

    /// Ends every session, the caller's too, and voids the links that are still unused.
    pub async fn sign_out_everywhere(&self, caller: &Caller) -> Result<()> {
        caller.owner()?;
        let mut settings = self.store.lock_settings().await?;
        settings.remove_sessions().await?;
        settings.commit().await
    }

    pub(super) async fn open_session(&self, passkey: Option<&str>) -> Result<SecretString> {
        let secret = random_secret();
        self.store.add_session(&hash(&secret), passkey, now() + SESSION_LIFETIME).await?;
        Ok(secret)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Installation;

    #[tokio::test]
    async fn a_code_and_a_session_lapse() {
        let Installation { folder: _folder, service, .. } = Installation::new().await;
        let code = service.auth().create_sign_in_code().await.unwrap();
        let late = now() + CODE_LIFETIME;
        assert!(!service.store().take_sign_in_code(&hash(&code), late).await.unwrap());

        let session = hash(&service.auth().open_session(None).await.unwrap());
        assert!(service.store().has_session(&session, now()).await.unwrap());
        assert!(!service.store().has_session(&session, now() + SESSION_LIFETIME).await.unwrap());
    }

    #[tokio::test]
    async fn codes_sessions_and_tokens_do_not_stand_in_for_each_other() {
        let Installation { folder: _folder, service, .. } = Installation::new().await;
        let code = service.auth().create_sign_in_code().await.unwrap();
        let session = service.auth().open_session(None).await.unwrap();
        let token = service.auth().create_owner_token(None).await.unwrap();
        for (secret, expected) in [
            (session, [true, false, false]),
            (token, [false, true, false]),
            (code, [false, false, true]),
        ] {
            let works = [
                service.auth().resume_session(secret.clone()).await.is_ok(),
                service.auth().authenticate(secret.clone()).await.is_ok(),
                service.auth().sign_in_with_code(&secret).await.is_ok(),
            ];
            assert_eq!(works, expected);
        }
    }
}
