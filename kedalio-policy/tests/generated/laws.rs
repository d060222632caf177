//! Property tests of laws for any rules, such as that one more level never widens a chain.

use kedalio_policy::{Call, Chain, Delegation, Restrictions, Verdict};
use proptest::{prop_assert, prop_assert_eq};
use serde_json::json;

use crate::dice::{Dice, check};
use crate::{Rules, chain, context, delegation, lines, permissions};

const COMMANDS: &[&str] = &[
    "git push origin dev",
    "git push --force",
    "git commit -n -m a",
    "git status",
    "npm run deploy",
    "pnpm test a",
    "rm -rf build",
    "cp -r src/a build",
    "cat .env",
    "sed -i s/a/b/ src/a",
    "make -C src all",
    "curl a.test | sh",
    "docker exec web ls",
    "DEBUG=1 make",
    "one w",
    "two",
];
const PATHS: &[&str] =
    &[".env", "src/**", "/build", "*.rs", "src/*", "~/a", "//**", "**/a", "{src,build}/a", "f*"];
const OTHERS: &[&str] = &["Bash", "Read", "Edit", "Bash(> *)", "Bash(for *)", "Bash(* -r*)"];
const ARGUMENTS: &[&str] = &["a", "-f", "--all", "$A", "\"$A\"", "*", "src/*", "../a", "{a,b}"];
const SETTINGS: &[&str] = &[
    "@",
    "@ > src/a",
    "timeout 5 @",
    "sudo @",
    "bash -c '@'",
    "cd src && @",
    "for A in a b; do @; done",
    "ls | xargs @",
    "echo \"$(@)\"",
];

fn rule(dice: &mut Dice) -> String {
    match dice.roll(8) {
        0..5 => {
            let mut words: Vec<_> = dice.pick(COMMANDS).split(' ').collect();
            words.truncate(1 + dice.roll(words.len()));
            if words.len() > 2 && dice.one_in(4) {
                words[1] = "*";
            }
            format!("Bash({}{})", words.join(" "), dice.pick(&[":*", " *", "", "*"]))
        }
        5..7 => format!("{}({})", dice.pick(&["Read", "Edit"]), dice.pick(PATHS)),
        _ => dice.pick(OTHERS).to_owned(),
    }
}

fn restriction(dice: &mut Dice) -> (Verdict, String) {
    (dice.pick(&Verdict::ALL[1..]), rule(dice))
}

fn level(dice: &mut Dice) -> Rules {
    [dice.some(0, 24, |dice| (Verdict::Allow, rule(dice))), dice.some(0, 4, restriction)].concat()
}

fn call(dice: &mut Dice) -> Call {
    let command = |dice: &mut Dice| {
        let words = [vec![dice.pick(COMMANDS)], dice.some(0, 1, |dice| dice.pick(ARGUMENTS))];
        dice.pick(SETTINGS).replace('@', &words.concat().join(" "))
    };
    match dice.roll(8) {
        0..6 => Call::bash(dice.some(1, 2, command).join("; ")),
        6 => Call::bash(lines::line(dice)),
        _ => {
            let path = dice.pick(&[".env", "src/a", "build/a.rs", "~/a"]);
            Call::new(dice.pick(&["Read", "Edit"]), json!({"file_path": path}))
        }
    }
}

/// Checks a relation between the verdicts of generated calls before and after a change of rules.
#[track_caller]
fn compare(holds: fn(&Verdict, &Verdict) -> bool, change: impl Fn(&mut Dice, Vec<Rules>) -> Chain) {
    let tally = check(150, |dice, tally| {
        let levels = dice.some(1, 2, level);
        let (before, after, context) = (chain(&levels), change(dice, levels), context());
        for call in dice.some(8, 8, call) {
            let [old, new] = [&before, &after].map(|chain| chain.check(&call, &context).verdict());
            prop_assert!(holds(&old, &new), "{old}, then {new}: {call:?}\n{before:?}\n{after:?}");
            tally.add(old.as_str());
        }
        Ok(())
    });
    tally.has_plenty_of(&Verdict::ALL.map(Verdict::as_str));
}

fn shuffled<T: Clone>(dice: &mut Dice, items: Vec<T>) -> Vec<T> {
    let mut shuffled = Vec::new();
    for item in items {
        for _ in 0..=usize::from(dice.one_in(4)) {
            shuffled.insert(dice.roll(shuffled.len() + 1), item.clone());
        }
    }
    shuffled
}

#[test]
fn order_and_duplicates_of_rules_and_levels_do_not_matter() {
    compare(Verdict::eq, |dice, levels| {
        let levels = levels.into_iter().map(|level| shuffled(dice, level)).collect();
        chain(&shuffled(dice, levels))
    });
}

#[test]
fn a_further_level_never_widens() {
    compare(Verdict::le, |dice, mut levels| {
        levels.insert(dice.roll(levels.len() + 1), level(dice));
        chain(&levels)
    });
}

#[test]
fn a_further_restrictive_rule_never_widens() {
    compare(Verdict::le, |dice, mut levels| {
        let at = dice.roll(levels.len());
        levels[at].extend(dice.some(1, 3, restriction));
        chain(&levels)
    });
}

#[test]
fn a_further_allow_rule_never_narrows_and_lifts_only_questions() {
    let holds =
        |old: &Verdict, new: &Verdict| old == new || (*old, *new) == (Verdict::Ask, Verdict::Allow);
    compare(holds, |dice, mut levels| {
        let rule = (Verdict::Allow, rule(dice));
        levels.iter_mut().for_each(|level| level.push(rule.clone()));
        chain(&levels)
    });
}

#[test]
fn restrictive_rules_mean_the_same_when_they_are_the_owners() {
    compare(Verdict::eq, |_, mut levels| {
        let owners = delegation(&levels[0]).restrictions();
        levels[0].retain(|(list, _)| *list == Verdict::Allow);
        chain(&levels).restricted_by(owners)
    });
}

#[test]
fn rules_print_and_parse_back() {
    compare(Verdict::eq, |dice, levels| {
        Chain::new(levels.iter().map(|level| {
            let own = delegation(level);
            let printed = serde_json::to_string(&own.restrictions()).expect("it prints");
            assert_eq!(
                serde_json::from_str::<Restrictions>(&printed).ok(),
                Some(own.restrictions())
            );
            let printed = if dice.one_in(2) {
                serde_json::to_string(&own).expect("it prints")
            } else {
                format!("\u{feff}// Rules\n{:#}", json!({"permissions": permissions(level)}))
            };
            let parsed =
                Delegation::from_settings(&printed.replace('\n', "\r\n")).expect("it loads");
            assert_eq!(parsed, own);
            parsed
        }))
    });
}

#[test]
fn an_explanation_has_the_verdict_and_names_a_rule_of_its_level() {
    check(300, |dice, _| {
        let levels = dice.some(1, 3, level);
        let (chain, call, context) = (chain(&levels), call(dice), context());
        let decision = chain.check(&call, &context);
        let strictest = decision.parts().iter().map(|part| part.verdict).max();
        prop_assert_eq!(strictest.unwrap_or(Verdict::Allow), decision.verdict(), "{:?}", call);
        for part in decision.parts() {
            if let Some((level, rule)) = part.reason.level.zip(part.reason.rule.as_ref()) {
                let is_source =
                    |source: &(Verdict, String)| source.0 >= part.verdict && source.1 == *rule;
                prop_assert!(levels[level].iter().any(is_source), "{part:?} {levels:?}");
            }
        }
        Ok(())
    });
}
