//! The JSON body in which an engine's own record of a conversation goes to the server and back.

use super::bodies;
use crate::{ApiRefusal, Result};

bodies! {
    /// A piece of one of the files from which an engine resumes its conversation.
    #[serde(deny_unknown_fields)]
    pub struct TranscriptPart {
        /// The file's path, below the engine's folder of transcripts. It ends in `.jsonl`.
        pub file: String,
        /// Its place in that file, from 0.
        #[schema(maximum = 4_294_967_295_u32)]
        pub number: u32,
        /// At most 128 KiB of the file, with the project's secrets blanked.
        pub text: String,
        /// Whether the file ends with it. Later parts are then deleted.
        pub is_last: bool,
    }
}

impl TranscriptPart {
    /// The most parts that are kept for a run, which is 64 MiB.
    pub const KEPT_MAX: u32 = 512;
    /// The most parts in one answer.
    pub const PAGE_MAX: u32 = 16;
    const TEXT_BYTES_MAX: usize = 128 << 10;
    const FILE_BYTES_MAX: usize = 1 << 10;

    /// Cuts a file into parts. As the file grows, all but the last stay the same.
    pub fn split(file: &str, mut rest: &str) -> Vec<Self> {
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let text;
            (text, rest) = rest.split_at(rest.floor_char_boundary(Self::TEXT_BYTES_MAX));
            let (number, is_last) = (parts.len() as u32, rest.is_empty());
            parts.push(Self { file: file.to_owned(), number, text: text.to_owned(), is_last });
        }
        parts
    }

    /// Whether a file of this name can be a transcript. No such name leads out of its folder.
    pub fn is_file_name(file: &str) -> bool {
        file.len() <= Self::FILE_BYTES_MAX
            && file.ends_with(".jsonl")
            && !file.contains(char::is_control)
            && file.split('/').all(|name| !["", ".", ".."].contains(&name))
    }

    /// Refuses a part that no host would send.
    pub fn check(&self) -> Result<()> {
        let fits = self.text.len() <= Self::TEXT_BYTES_MAX && Self::is_file_name(&self.file);
        let kib = Self::TEXT_BYTES_MAX >> 10;
        fits.then_some(()).ok_or(ApiRefusal::TranscriptPartInvalid { kib })
    }
}
