//! Tests of reading a "when" back in words.

use kedalio_api::{NewWhen, ReadBack};
use kedalio_core::Outcome;
use kedalio_core::assignment::When;
use kedalio_core::time::Language;
use kedalio_testkit::time::{at, zone};
use kedalio_text::Localizer;

#[test]
fn reading_back_says_what_clock_changes_do_to_a_fixed_time() {
    let (now, rome) = (at("2027-01-04T12:00"), zone("Europe/Rome"));
    let read = |text| {
        let when = NewWhen::typed(text).read(now, &rome).unwrap();
        let localizer = Localizer { zone: rome.clone(), ..Localizer::default() };
        let (words, notes) = (localizer.when(&when), localizer.when_notes(&when, now));
        ReadBack::new(&when, now, &rome, 2, words, notes).unwrap()
    };
    let nightly = read("30 2 * * *");
    assert_eq!(nightly.next, [at("2027-01-05T01:30"), at("2027-01-06T01:30")]);
    assert_eq!(
        nightly.notes,
        [
            "The clocks go forward and skip 2027-03-28 02:30: it fires right after the change.",
            "The clocks go back and repeat 2027-10-31 02:30: it fires the first time only.",
        ]
    );
    assert!(read("30 8 * * *").notes.is_empty() && read("30 * * * *").notes.is_empty());
    assert_eq!(read("9:00").words, "Once, on 2027-01-05 at 09:00");
}

#[test]
fn the_outcomes_that_an_assignment_follows_are_named_in_each_language() {
    let outcomes = vec![Outcome::Done, Outcome::OutOfBudget];
    let when = When::After { after: "nightly".parse().unwrap(), outcomes };
    let words = |language| Localizer { language, ..Localizer::default() }.when(&when);
    assert_eq!(words(Language::En), "When a team of nightly ends as done or out of budget");
    assert!(words(Language::It).ends_with("di nightly finisce come completata o senza budget"));
}
