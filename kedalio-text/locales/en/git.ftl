git-pulls = Pull requests
git-no-pulls = No pull requests here
git-no-pulls-advice = To open one, choose a branch below.
git-also-closed = Also show merged and closed ones
git-only-open = Show only open ones
git-local = This repository is on no forge, so it has no pull requests. Merge its branches with git.
git-unreadable = The repository cannot be read

git-branches = Branches
git-search = Branch's name
git-no-branches = No branch found
git-no-branches-advice = Push a first commit to the base branch. Then each agent's branch shows here.
git-base = Base
git-protected = Protected
git-base-lead = The project's base branch.
git-ahead = { $commits ->
    [one] 1 commit
   *[other] { $commits } commits
} beyond { $base }, in { $files ->
    [one] 1 file
   *[other] { $files } files
}.
git-nothing-new = Nothing here that { $base } lacks
git-nothing-new-advice = The branch is merged, or has no commits of its own yet.
git-incomplete = This branch is too long to show whole. Its oldest commits or some files are left out.
git-commits = Commits
git-commit = Commit { $commit }

git-differences = Differences
git-no-changes = No file changes.
git-too-long = Too long to show here. Read it on the forge, or with git.
git-diff-too-large = These differences are too large to show. Read them with git.
git-more-files = Changed files that are not listed here: { $count }.

git-has-pull = This branch has a pull request already:
git-open-pull = Open a pull request
git-title = Title
git-description = Description
git-open-into = Open it into { $base }
git-open = Open
git-merged = Merged
git-closed = Closed
git-on-forge = On the forge
git-conversation = Conversation
git-your-comment = Your comment
git-comment = Comment
git-approve = Approve
git-request-changes = Request changes
git-approved = Approved
git-wants-changes = Asked for changes
git-method = How to merge
git-method-merge = With a merge commit
git-method-squash = As one commit (squash)
git-method-rebase = Commit by commit (rebase)
git-merge-hint = It merges { $commit }, as shown above, and nothing that was pushed since.
git-draft = This is a draft. Mark it as ready on the forge to merge it.
git-not-mergeable = The forge has found a conflict, or is still checking for one.
git-merge-into = Merge into { $base }
