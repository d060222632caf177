use kedalio_api::backlog::read_briefs;

#[test]
fn a_list_reads_the_same_however_it_was_typed_or_saved() {
    for list in [
        "Fix #12\nand test it\n".replace("\nand", "\n  and") + "Tidy up",
        "\u{feff}Fix #12  \r\n\tand test it\r\n\r\n\r\nTidy up\r\n".into(),
        "Fix #12\r    and test it\rTidy up\r".into(),
        "# Tonight\n\n- Fix #12\n  and test it\n- [x] Old\n  and its note\n\n---\n* [ ] Tidy up\n-\n".into(),
        "## Tonight\n  1. Fix #12\n     and test it\n  2) Tidy up\n".into(),
        "Tonight:\n\n1. Fix #12\nand test it\n<!-- later:\n- Rest -->\n2. Tidy up".into(),
        "•\u{a0}Fix #12\n\u{a0}and test it\n•\tTidy up".into(),
    ] {
        assert_eq!(read_briefs(&list), ["Fix #12\nand test it", "Tidy up"], "{list:?}");
    }
}

#[test]
fn text_that_only_looks_like_a_marker_stays() {
    let briefs = ["#12 is open", "-v is ignored", "2.5 is out", "Do this:\n\n- first\n  - then"];
    let list = briefs.map(|brief| brief.replace('\n', "\n  ")).join("\n");
    assert_eq!(read_briefs(&list), briefs);
}

#[test]
fn fenced_code_stays_with_its_brief() {
    let code = "```sh\n# all of them\n- cargo test\n```";
    let briefs = read_briefs(&format!("Make this pass:\n\n{code}\n- Tidy up"));
    assert_eq!(briefs, [format!("Make this pass:\n\n{code}"), "Tidy up".into()]);
}
