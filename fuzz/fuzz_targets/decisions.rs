//! Fuzzes a chain and a call. The input is rules, one to a line, then an empty line and the call.
//!
//! A rule starts with `+` to allow, `?` to ask, `!` for serious or `-` to deny. Any other line
//! starts the next level.

#![no_main]

use kedalio_fuzz::{call, context, verdict};
use kedalio_policy::{Chain, Delegation, Verdict, suggest};

const MARKS: [char; 4] = ['+', '?', '!', '-'];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((rules, call_text)) = text.split_once("\n\n") else { return };
    let lines: Vec<_> = rules.lines().take(16).collect();
    let sections = || lines.split(|line| !line.starts_with(MARKS)).take(3);
    let Some(levels) = sections().map(|lines| load(lines.iter())).collect::<Option<Vec<_>>>()
    else {
        return;
    };
    let (chain, call) = (Chain::new(levels.clone()), call(call_text));
    let own = verdict(&chain, &call);

    let alone = |level: &Delegation| verdict(&Chain::new([level.clone()]), &call);
    assert_eq!(levels.iter().map(alone).max(), Some(own), "the strictest level decides");

    // The order of `!` patterns does matter.
    if !lines.iter().any(|line| line.rfind('!') > Some(0)) {
        let reordered =
            sections().map(|lines| load(lines.iter().rev().chain(lines)).expect("it loads"));
        assert_eq!(verdict(&Chain::new(reordered), &call), own, "order and duplicates matter");
    }

    let offered: Vec<_> =
        suggest(&chain, [(&call, &context())]).into_iter().map(|offer| offer.rule).collect();
    if !offered.is_empty() {
        assert_eq!(own, Verdict::Ask);
        let alone = Delegation::from_lists(offered.clone(), [], []).expect("it loads");
        assert_eq!(alone.warnings(), []);
        let widen = |level: &Delegation| {
            level.with_rules(Verdict::Allow, offered.clone()).expect("it loads")
        };
        assert_eq!(verdict(&Chain::new(levels.iter().map(widen)), &call), Verdict::Allow);
    }
});

fn load<'a>(lines: impl Iterator<Item = &'a &'a str> + Clone) -> Option<Delegation> {
    let list =
        |mark| lines.clone().filter_map(|line| line.strip_prefix::<char>(mark)).collect::<Vec<_>>();
    let [allow, ask, serious, deny] = MARKS.map(list);
    let lists = serde_json::json!({"allow": allow, "ask": ask, "serious": serious, "deny": deny});
    Delegation::from_value(&lists).ok()
}
