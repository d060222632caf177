//! Tests of reading an agent's conversation, and of talking to it.

use kedalio_testkit::e2e::EngineFixture;

#[test]
fn an_agent_is_read_written_to_answered_and_continued_across_restarts() {
    EngineFixture::new().check_talk();
}

#[test]
fn output_that_is_huge_secret_or_no_text_is_cut_blanked_and_spelled_out() {
    EngineFixture::new().check_wild_output();
}
