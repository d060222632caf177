//! Listing a remote repository's branches with git's own HTTP protocol. That is the same on every
//! forge, and needs no permission that a push does not.

use kedalio_api::ForgeFault;
use reqwest::StatusCode;

use super::RemoteRepository;
use super::survey::{Access, Survey};
use crate::{ForgeObjection, Result};

impl RemoteRepository {
    pub(crate) async fn survey(&self, access: Access) -> Result<Survey> {
        let refs = self.advertised_refs("git-upload-pack").await?;
        if access == Access::Write {
            self.advertised_refs("git-receive-pack").await?;
        }
        parse(&refs).ok_or_else(|| self.client.refused(ForgeObjection::NotAnsweringAsGit))
    }

    async fn advertised_refs(&self, service: &str) -> Result<Vec<u8>> {
        let forge = &self.client.forge;
        let url = format!("{}/{}.git/info/refs?service={service}", forge.url, self.path);
        let response = self.client.send(self.client.git_request(&url)).await?;
        let fault = match response.status {
            StatusCode::FORBIDDEN if response.rate_wait().is_none() => ForgeFault::CannotPush,
            StatusCode::NOT_FOUND => ForgeFault::NoRepository(self.path.clone()),
            _ => return Ok(self.client.checked(response)?.body),
        };
        Err(forge.explain(&fault).into())
    }
}

/// Each packet is its length in four hex digits, then `HASH REF`. The first ref is followed by a
/// NUL and the server's capabilities, among them where HEAD points.
fn parse(mut rest: &[u8]) -> Option<Survey> {
    let mut survey = Survey::default();
    while let Some((length, after)) = rest.split_at_checked(4) {
        let length = usize::from_str_radix(str::from_utf8(length).ok()?, 16).ok()?;
        let (packet, after) = after.split_at_checked(length.saturating_sub(4))?;
        rest = after;
        let packet = String::from_utf8_lossy(packet);
        let (line, capabilities) = packet.split_once('\0').unwrap_or((&packet, ""));
        if let Some((_, branch)) = line.trim_end().split_once(" refs/heads/") {
            survey.branches.push(branch.to_owned());
        }
        let mut capabilities = capabilities.split_whitespace();
        if let Some(head) =
            capabilities.find_map(|capability| capability.strip_prefix("symref=HEAD:refs/heads/"))
        {
            survey.default_branch = Some(head.to_owned());
        }
    }
    Some(survey)
}
