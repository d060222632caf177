//! Tests of which sequences of calls are loops.

use kedalio_core::loops::{CYCLE_MAX, LoopDetector, Progress, Step};
use kedalio_core::{Call, Digest};

/// After how many calls the agent is told, each time, and after how many it is ended. `step` gives
/// the command, its result and the state of the files.
fn play(step: impl Fn(usize) -> (String, String, usize)) -> (Vec<usize>, Option<usize>) {
    let (mut detector, mut told) = (LoopDetector::default(), Vec::new());
    for number in 1..=150 {
        let (command, result, files) = step(number);
        let step = Step::new(&Call::bash(&command), &result);
        let files = detector.is_repeat(&step).then(|| Digest::of(&files));
        match detector.observe(step, files) {
            Progress::Fine => {}
            Progress::Looping => told.push(number),
            Progress::Stuck => return (told, Some(number)),
        }
    }
    (told, None)
}

#[test]
fn every_cycle_is_told_once_and_ended_within_forty_calls() {
    for length in 1..=CYCLE_MAX {
        let (told, ended) = play(|number| (format!("make {}", number % length), "Error".into(), 0));
        assert!(told.len() == 1 && told[0] >= 8 && ended.is_some_and(|at| at <= 40), "{length}");
        let (told, ended) =
            play(|number| (format!("make {}", number % length), "Error".into(), number));
        assert_eq!((told, ended), (vec![], None), "{length}, with files that change");
    }
}

#[test]
fn timings_hide_no_loop() {
    for form in ["1 failed in 0.Ns", "took N ms", "# duration_ms N.5", "Total time: 1.N seconds"] {
        let (_, ended) = play(|number| ("make".into(), form.replace('N', &number.to_string()), 0));
        assert_eq!(ended, Some(20), "{form}");
    }
}

#[test]
fn polling_waiting_and_an_agent_that_heeds_its_warning_go_on() {
    for form in ["N of 150 done", "12:00:N", "running for Ns", "1.N%"] {
        let polled = play(|number| ("status".into(), form.replace('N', &number.to_string()), 0));
        assert_eq!(polled, (vec![], None), "{form}");
    }
    for line in ["sleep 30; gh run view", "until test -e x; do sleep 1; done", "wait"] {
        assert_eq!(play(|_| (line.into(), "pending".into(), 0)), (vec![], None), "{line}");
    }
    assert_eq!(play(|_| ("grep sleep log".into(), String::new(), 0)).1, Some(20));
    assert_eq!(
        play(|number| (format!("make {}", number.max(9)), "Error".into(), 0)),
        (vec![8], None)
    );
}
