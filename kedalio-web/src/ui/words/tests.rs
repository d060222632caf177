use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use axum::http::HeaderValue;

use super::*;

fn words(accepted: &'static str) -> Words {
    let header = (ACCEPT_LANGUAGE, HeaderValue::from_static(accepted));
    Words::new(None, &HeaderMap::from_iter([header]))
}

fn files_under(folder: &Path) -> Vec<String> {
    let paths = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let files = paths.map(|entry| match entry.unwrap().path() {
        path if path.is_dir() => files_under(&path),
        path => vec![fs::read_to_string(path).unwrap()],
    });
    files.flatten().collect()
}

/// Each key of a language, with the variables that its string takes.
fn strings(language: &str) -> BTreeMap<String, BTreeSet<String>> {
    let (mut strings, mut key) = (BTreeMap::<_, BTreeSet<_>>::new(), String::new());
    for line in files_under(&Path::new("../kedalio-text/locales").join(language)).join("\n").lines()
    {
        if line.starts_with(char::is_alphabetic) {
            key = line.split([' ', '=']).next().unwrap().to_owned();
            assert!(strings.insert(key.clone(), BTreeSet::new()).is_none(), "{key} comes twice");
        }
        let after_dollars = line.split('$').skip(1).filter(|_| !line.starts_with('#'));
        for rest in after_dollars.filter(|it| it.starts_with(char::is_alphabetic)) {
            let name = rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap();
            strings.get_mut(&key).unwrap().insert(name.to_owned());
        }
    }
    strings
}

#[test]
fn both_languages_have_every_string_with_the_same_variables() {
    let (english, italian) = (strings("en"), strings("it"));
    for key in english.keys().chain(italian.keys()) {
        assert_eq!(english.get(key), italian.get(key), "{key}");
        let arguments = english[key].iter().map(|name| (name.clone().into(), 1.into())).collect();
        for language in LOCALES.locales() {
            let said = LOCALES.lookup_single_language::<Cow<str>>(language, key, Some(&arguments));
            assert!(said.is_ok(), "{key} in {language}: {said:?}");
        }
    }
}

#[test]
fn the_code_uses_every_string_and_no_other() {
    let source = files_under(Path::new("src")).join("\n");
    let code: String = source.lines().filter(|it| !it.trim_start().starts_with("//")).collect();
    let calls = code.match_indices(concat!("t!", "("));
    let calls = calls.filter(|(at, _)| !code[..*at].ends_with(char::is_alphanumeric));
    let used: BTreeSet<_> = calls.filter_map(|(at, _)| code[at..].split('"').nth(1)).collect();
    let english = strings("en");
    let defined: BTreeSet<_> = english.keys().map(String::as_str).collect();
    assert_eq!(Vec::from_iter(used.difference(&defined)), [&""; 0], "used, but not defined");
    assert_eq!(Vec::from_iter(defined.difference(&used)), [&""; 0], "defined, but not used");
}

#[test]
fn the_browsers_first_known_language_is_spoken() {
    for (accepted, spoken) in
        [("it-IT,it;q=0.9,en;q=0.8", "it"), ("de, it;q=0.5", "it"), ("*", "en")]
    {
        assert_eq!(words(accepted).language().to_string(), spoken);
    }
}

#[test]
fn the_owners_preferences_win_over_the_browser_and_set_the_clock() {
    let preferences = Preferences {
        zone: "Europe/Rome".parse().unwrap(),
        language: Language::It,
        is_language_chosen: true,
        report_at: "07:00".parse().unwrap(),
    };
    let english = HeaderMap::from_iter([(ACCEPT_LANGUAGE, HeaderValue::from_static("en"))]);
    let summer_night = "2001-07-01T22:30:00Z".parse().unwrap();
    let shown = Words::new(Some(preferences), &english).date_time(summer_night);
    assert_eq!(shown, "lun 2 lug 2001, 00:30");
}

#[test]
fn money_is_rounded_and_written_as_each_language_does() {
    let cases = [("10.5", "$10.50"), ("0", "$0.00"), ("1.995", "$2.00"), ("0.00254", "$0.0025")];
    for (amount, shown) in cases {
        assert_eq!(words("en").money(amount.parse().unwrap()), shown);
    }
    assert_eq!(words("it").money("10.5".parse().unwrap()), "10,50\u{a0}$");
}

#[test]
fn a_duration_shows_its_two_largest_units() {
    for (seconds, shown) in [(5, "5 s"), (150, "2 min"), (3_900, "1 h 5 min"), (86_700, "1 d")] {
        assert_eq!(words("en").duration(TimeDelta::seconds(seconds)), shown);
    }
}
