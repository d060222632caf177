//! Tests of a cluster's settings, of a job's life, and of the parts of a transcript.

use std::time::Duration;

use kedalio_api::cluster::{Cluster, Job, JobStep};
use kedalio_api::{HostSettings, TranscriptPart};
use kedalio_core::Timestamp;

const NOMAD: &str = include_str!("../../../deploy/nomad/cluster.json");
const KUBERNETES: &str = include_str!("../../../deploy/kubernetes/cluster.json");

#[test]
fn settings_are_read_as_windows_saves_them_and_a_mistake_is_named() {
    Cluster::parse(&format!("\u{feff}{}", NOMAD.replace('\n', "\r\n"))).unwrap();
    for (settings, right, wrong, cause) in [
        (NOMAD, "https://nomad", "http://nomad", "`url`: plain http"),
        (NOMAD, "https://nomad", "nomad", "address of the cluster's API"),
        (NOMAD, "nomad.token", "", "`token_file` or `ca_file`"),
        (NOMAD, "\"jobs_max\": 4", "\"jobs_max\": 0", "line 6"),
        (NOMAD, "token_file", "token", "unknown field `token`"),
        (NOMAD, "\"namespace\": \"", "\"namespace\": \"a&", "`namespace`"),
        (NOMAD, "TaskGroups", "Groups", "one group"),
        (KUBERNETES, "\"name\": \"token\"", "\"name\": \"key\"", "mounts the volume"),
    ] {
        let error = Cluster::parse(&settings.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_job_loses_its_token_before_it_is_stopped_and_keeps_its_place_until_it_is_gone() {
    let at = |seconds| Timestamp::UNIX_EPOCH + Duration::from_secs(seconds);
    let (gone, silent) = ("it has ended, or was never created", "it is silent");
    // When it was heard and revoked, whether it is active and needed, since when the server has
    // listened, and the time.
    for (heard, revoked, is_active, is_needed, listening, now, expected) in [
        (None, None, false, true, 0, 29, None),
        (None, None, false, true, 0, 30, Some(JobStep::Revoke(gone))),
        (Some(1), None, false, true, 0, 2, Some(JobStep::Revoke(gone))),
        (None, None, true, true, 0, 599, None),
        (None, None, true, true, 0, 600, Some(JobStep::Revoke(silent))),
        (Some(1), None, true, true, 500, 700, None),
        (Some(1), None, true, false, 0, 100, None),
        (Some(1), Some(9), true, true, 0, 10, None),
        (Some(1), Some(9), true, true, 0, 14, Some(JobStep::Stop)),
        (Some(1), Some(9), false, true, 0, 10, Some(JobStep::Forget)),
    ] {
        let new = Job::new("team".parse().unwrap(), "0", at(0));
        let job = Job { heard_at: heard.map(at), revoked_at: revoked.map(at), ..new };
        let step =
            job.next_step(is_active, is_needed, &HostSettings::default(), at(listening), at(now));
        assert_eq!(step, expected, "{job:?} at {now}");
    }
}

#[test]
fn a_transcript_is_cut_between_characters_and_its_earlier_parts_stay_as_it_grows() {
    let text = "€".repeat(100_000);
    let [parts, later] = [&text, &text.repeat(2)].map(|it| TranscriptPart::split("a/b.jsonl", it));
    assert_eq!(String::from_iter(parts.iter().map(|part| part.text.as_str())), text);
    assert_eq!(Vec::from_iter(parts.iter().map(|part| part.is_last)), [false, false, true]);
    assert_eq!(parts[..2], later[..2]);
    later.iter().try_for_each(TranscriptPart::check).unwrap();
    let outside = ["/a.jsonl", "../a.jsonl", "a/../../b.jsonl", "config.toml", "a\0.jsonl"];
    assert!(!outside.into_iter().any(TranscriptPart::is_file_name));
}
