//! Describes a tool call as a step: its subject, its edit as a diff, and the rest of its input.

use kedalio_core::{Call, RequestId, Verdict};
use serde_json::Value;

use super::StepContent;

impl StepContent {
    /// The step of a call that got this verdict. A path below `worktree` is shown from there.
    pub fn of_call(
        id: &str,
        call: &Call,
        worktree: &str,
        verdict: Verdict,
        request: Option<RequestId>,
    ) -> Self {
        let shorten =
            |path: &str| path.strip_prefix(&format!("{worktree}/")).unwrap_or(path).to_owned();
        let text = |key: &str| call.input[key].as_str();
        let named = call.logged_subject().or(text("question")).or(text("brief"));
        let (subject, edit) = match call.tool.as_str() {
            "apply_patch" => {
                let patch = named.unwrap_or_default();
                let files = patch
                    .lines()
                    .filter_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
                let files = Vec::from_iter(files.map(|(_, path)| shorten(path)));
                (Some(files.join(", ")), Some(diff_of_patch(patch)))
            }
            "Edit" | "Write" | "NotebookEdit" => {
                let new = text("new_string").or(text("content")).or(text("new_source"));
                (
                    named.map(shorten),
                    new.map(|new| diff(text("old_string").unwrap_or_default(), new)),
                )
            }
            "Bash" => (named.map(str::to_owned), None),
            _ => (named.map(shorten), None),
        };
        let has_more = edit.is_none() && call.tool != "Bash";
        let input = has_more.then(|| other_inputs(&call.input, named)).flatten();
        let (id, tool) = (id.to_owned(), call.tool.clone());
        Self::Call { id, tool, subject, input, edit, verdict, request }
    }
}

fn other_inputs(input: &Value, subject: Option<&str>) -> Option<String> {
    let is_other = |(_, value): &(&String, &Value)| subject.is_none() || value.as_str() != subject;
    let others =
        input.as_object()?.iter().filter(is_other).map(|(key, it)| (key.clone(), it.clone()));
    let others = serde_json::Map::from_iter(others);
    (!others.is_empty()).then(|| format!("{:#}", Value::Object(others)))
}

/// One hunk, in which only the lines that both texts start or end with count as kept.
fn diff(old: &str, new: &str) -> String {
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = from_the_end.take_while(|(old, new)| old == new).count();
    let parts = [
        (' ', &old[..start]),
        ('-', &old[start..old.len() - end]),
        ('+', &new[start..new.len() - end]),
        (' ', &old[old.len() - end..]),
    ];
    let lines = parts
        .into_iter()
        .flat_map(|(sign, lines)| lines.iter().map(move |line| format!("{sign}{line}\n")));
    std::iter::once("@@\n".to_owned()).chain(lines).collect()
}

/// Codex's patch, with its headings as those of hunks.
fn diff_of_patch(patch: &str) -> String {
    let line_of = |line: &str| match line.strip_prefix("*** ") {
        Some("Begin Patch" | "End Patch" | "End of File") => None,
        Some(heading) => Some(format!("@@ {heading}\n")),
        None => Some(format!("{line}\n")),
    };
    patch.lines().filter_map(line_of).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(tool: &str, input: Value) -> [Option<String>; 3] {
        match StepContent::of_call("1", &Call::new(tool, input), "/w", Verdict::Allow, None) {
            StepContent::Call { subject, input, edit, .. } => [subject, input, edit],
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn an_edit_of_either_engine_is_a_diff() {
        let some = |text: &str| Some(text.to_owned());
        let edit = json!({ "file_path": "/w/a", "old_string": "1\n2\n1", "new_string": "1\n1" });
        assert_eq!(shown("Edit", edit), [some("a"), None, some("@@\n 1\n-2\n 1\n")]);
        let write = json!({ "file_path": "/wx/a", "content": "-1\n" });
        assert_eq!(shown("Write", write), [some("/wx/a"), None, some("@@\n+-1\n")]);
        let patch = json!({ "command": "*** Begin Patch\n*** Add File: b\n+2\n*** End Patch" });
        assert_eq!(shown("apply_patch", patch), [some("b"), None, some("@@ Add File: b\n+2\n")]);
        let search = json!({ "path": "/w/src", "pattern": "x" });
        assert_eq!(shown("Grep", search), [some("src"), some("{\n  \"pattern\": \"x\"\n}"), None]);
    }
}
