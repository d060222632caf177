# Stands in for a filter that this run does not have. Usage: sh missing-filter FILTER PATH
# Content that git has already passes as it is, so files that nobody has changed stay unchanged.
# So does a file as it was checked out, which may have other line endings.
content=$(mktemp) || exit
trap 'rm -f "$content"' EXIT
cat >"$content" || exit
if git cat-file -e "$(git hash-object --no-filters "$content")" 2>/dev/null ||
    git cat-file --filters ":0:$2" 2>/dev/null | cmp -s - "$content"; then
    cat "$content"
else
    echo "Kedalio: $2 must go through the filter $1, which this run does not have." >&2
    echo "Leave that file out of your commits, and mention it in your summary." >&2
    exit 1
fi
