//! The owner's named API tokens. The short-lived token of a single command is not listed.

use kedalio_api::TokenView;
use kedalio_core::validate::{Field, check_name};
use secrecy::SecretString;

use super::Auth;
use crate::random::{hash, random_token};
use crate::{Caller, NotFound, Result};

/// How much of a token's hash is its id.
const ID_LENGTH: usize = 12;

impl Auth {
    /// Makes a permanent token for the owner, at the server's own terminal.
    pub async fn create_api_token(&self, name: Option<&str>) -> Result<SecretString> {
        name.iter().try_for_each(|name| check_name(Field::TokenName, name))?;
        let token = random_token();
        self.store.add_api_token(&hash(&token), name).await?;
        Ok(token)
    }

    /// Makes a token in the app. This needs a session, so a revoked token cannot have made others.
    pub async fn add_api_token(&self, caller: &Caller, name: &str) -> Result<SecretString> {
        caller.session()?;
        self.create_api_token(Some(name)).await
    }

    /// The owner's tokens, the oldest first.
    pub async fn api_tokens(&self, caller: &Caller) -> Result<Vec<TokenView>> {
        caller.owner()?;
        let tokens = self.store.api_tokens().await?.into_iter();
        let shorten = |token: TokenView| TokenView { id: token.id[..ID_LENGTH].into(), ..token };
        Ok(tokens.map(shorten).collect())
    }

    /// Revokes one of the owner's tokens.
    pub async fn revoke_api_token(&self, caller: &Caller, id: &str) -> Result<TokenView> {
        caller.owner()?;
        let token =
            self.store.api_tokens().await?.into_iter().find(|token| token.id[..ID_LENGTH] == *id);
        // The id is not repeated, since someone may have given the token itself.
        let token = token.ok_or(NotFound::NoToken)?;
        self.store.remove_token(&token.id).await?;
        Ok(TokenView { id: id.to_owned(), ..token })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Installation;

    #[tokio::test]
    async fn a_token_from_before_names_is_listed_and_revoked_and_a_commands_own_is_not_listed() {
        let Installation { folder: _folder, service, owner } = Installation::new().await;
        let old = owner.credential();
        let own = service.auth().create_owner_token(Some("1h".parse().unwrap())).await.unwrap();
        let owner = service.auth().authenticate(own).await.unwrap();
        let [TokenView { id, name: None, .. }] =
            &service.auth().api_tokens(&owner).await.unwrap()[..]
        else {
            panic!("only the permanent token is listed");
        };
        service.auth().revoke_api_token(&owner, id).await.unwrap();
        service.auth().authenticate(old).await.unwrap_err();
    }
}
