//! Typed messages about rules: what is wrong with them, and how to mend it.

use crate::{Verdict, messages};

messages! {
    /// What is wrong with some rules, as an error or a lint finding says it.
    #[derive(Eq)]
    #[non_exhaustive]
    pub enum RulesProblem {
        FaultyRule { list: Verdict, rule: String, fault: RuleFault }
            => "the {list} rule `{rule}` {fault}";
        SettingsNotJson { error: String } => "the settings are not JSON: {error}";
        SettingsMergeConflict => "the settings hold a merge-conflict marker";
        PermissionsNotObject => "the permissions are not an object";
        RulesNotStrings { key: String } => "`{key}` is not a list of strings";
        BaselineNotBoolean => "`baseline` is neither true nor false";
        UnknownRuleList { key: String } => "`{key}` is not a list of rules that exists";
        NestedRuleLists { key: String } => "the rules under `{key}` would be ignored";
        UnknownRestrictionsKey { key: String } => "the owner's rules have no key {key:?}";
        AllowInRestrictions => "the owner's rules restrict every chain, so they have no `allow` list";
        BypassPermissionsMode
            => "the mode bypassPermissions makes Claude Code run whatever no rule restricts";
    }

    /// What is wrong with one rule. Its text follows the rule's name in a sentence.
    #[derive(Eq)]
    #[non_exhaustive]
    pub enum RuleFault {
        StrayBlanks => "has stray blanks";
        NamesNoTool => "names no tool";
        NamesNoHost => "names no host";
        EmptyPattern => "has an empty pattern";
        SeveralPatterns => "holds several patterns";
        TextAfterPattern => "has text after its `)`";
        UnclosedPattern => "is never closed";
        QuotedCommand => "quotes a whole command";
        ParentOrVariableInPath => "holds a `..` or a variable";
        TooManyPatterns => "expands to too many patterns";
        ClimbsOutOfStart => "climbs out of its start";
        PatternTooDeep => "is too deep";
        WildcardInToolName => "has a wildcard in its tool's name";
        WildcardToolWithPattern => "has both a wildcard name and a pattern";
        UnsupportedPattern => "has a pattern that its tool does not take";
        MatchesNothing => "matches nothing";
        // Only the linter finds the rest.
        SingleLeadingSlash
            => "has one leading `/`, which Claude Code does not read as the file system's root";
        NamesProtectedPath => "names a protected path, which no allow rule covers";
        NamesProgramAsTool => "names a tool, so it does not stop the program of that name";
        ScriptFragment => "is a piece of a script, and no command";
        WildcardAcrossCommands
            => "has a wildcard across several commands, which are matched one by one";
        StarBeforePrefixMark => "ends in `:*`, which makes its other `*` a plain star";
        IgnoredByClaudeCode => "holds in Kedalio, but Claude Code ignores it";
        AllowsEveryCommand => "allows every command";
        AllowsAnyScript => "lets any code run, since it names no script";
        AllowsAnyProgram { example: String } => "lets any code run, as in `{example}`";
        CoversHomeFolder => "covers your whole home folder, with its keys and tokens";
        RepeatsRule { location: RuleLocation } => "is already {location}";
        OverriddenByRule { list: Verdict, other: String, location: RuleLocation }
            => "has no effect: the {list} rule `{other}` {location} always wins";
        CoveredByRule { other: String, location: RuleLocation }
            => "adds nothing to `{other}` {location}";
    }

    /// Where another rule is, seen from the rule that a lint finding is about.
    #[derive(Eq)]
    pub enum RuleLocation {
        InSameFile { line: usize } => "on line {line}";
        InOtherFile { line: usize, file: String } => "on line {line} of {file}";
    }

    /// How to mend a [`RulesProblem`].
    #[derive(Eq)]
    #[non_exhaustive]
    pub enum Hint {
        WriteInstead { text: String } => "write `{text}`";
        WriteOneRule { text: String } => "write `{text}`, and one rule to a string";
        SpellTool { tool: &'static str } => "spell it `{tool}`";
        CheckJsonSyntax => "look for a missing quote, comma or bracket here or just before";
        FinishSettingsMerge => "finish the merge: keep the lines that you want and delete the markers";
        WritePermissionsObject => r#"write them as `{{"allow": [], "deny": []}}`"#;
        WriteBaselineFalse => r#"write `"baseline": false`, or leave it out"#;
        NameKnownList => "name it `allow`, `ask`, `serious` or `deny`";
        UseRestrictiveList => "use `ask`, `serious` or `deny`";
        UnnestLists => "give the lists directly, or in a settings file under `permissions`";
        AllowInDelegation => "put allow rules in the delegation of a project or a team";
        WriteToolName => "write one tool's name, as in `WebSearch`, or `Bash(…)` for a command";
        WriteToolOrPattern { tool: String }
            => "write `{tool}` for every use of the tool, or give a pattern";
        WriteToolOrInputTest { tool: String }
            => "write `{tool}` alone, or test one input as `{tool}(name:value)`";
        WriteDomain => "write it as `WebFetch(domain:example.com)`";
        SplitPatterns => "give each a rule of its own";
        SplitCommands => "give each command a rule of its own";
        RemoveQuotes => "take the quotes off";
        AnchorPath => "start it with `/` for the worktree, `~/` for home or `//` for the root";
        AnchorPathAtRoot => "give the path from `//`";
        UseFewerBraces => "use fewer braces";
        NameParentFolder => "name a folder above it";
        NameExceptedPath => "name a path after the `!`";
        NameEachTool => "name each tool, or one server's tools as `mcp__server__*`";
        NameOneTool => "name one tool";
        NameSkill => "name the skill alone, or end in ` *`";
        NameCommandsInFull => "name the commands in full";
        NameNeededFolders => "name the folders that are needed";
        RemoveRule => "remove it";
        RemoveUnusedPattern => "remove it, since its tool takes no pattern";
        RemoveProtectedPathRule => "remove it; such an edit is always asked about";
        ReplaceScriptWithCommands => "remove it, and allow each command that the script runs";
        ReplaceModeWithRules => "remove it, and write allow rules";
        RemoveOrNarrow { other: String } => "remove it, or narrow `{other}`";
        RemoveOrNarrowOther => "remove it, or narrow the other";
        KeepOneRule => "keep one of the two, unless the files serve different people or projects";
    }
}
