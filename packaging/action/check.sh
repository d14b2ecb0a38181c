#!/usr/bin/env bash
# The action's second step: annotates the findings, and writes what changed to the job summary.
set -euo pipefail

# GitHub drops a summary of more than 1 MiB whole.
readonly LONGEST_SUMMARY=1000000

if [[ -z $SINCE && $GITHUB_EVENT_NAME == pull_request ]]; then
  # The checkout is a merge commit, whose first parent is the base branch.
  SINCE='HEAD^1'
elif [[ -z $SINCE && $BEFORE_PUSH =~ [^0] ]] && git cat-file -e "$BEFORE_PUSH^{commit}" 2>/dev/null; then
  SINCE=$BEFORE_PUSH
fi

options=(--output github)
[[ $STRICT == false ]] || options+=(--strict)
if [[ -z $SINCE ]]; then
  echo "::notice title=stateward::There is no earlier commit to compare with, so lost entries are not looked for."
  exec "$STATEWARD" check "${options[@]}"
fi

status=0
"$STATEWARD" check "${options[@]}" "--since=$SINCE" || status=$?
((status < 2)) || exit "$status"

summary=$(mktemp)
trap 'rm -f "$summary"' EXIT
"$STATEWARD" diff --output markdown "$SINCE" >"$summary"
if (($(wc -c <"$summary") > LONGEST_SUMMARY)); then
  head -c "$LONGEST_SUMMARY" "$summary" | sed '$d'
  printf '\nThe rest is too long to show here.\n'
else
  cat "$summary"
fi >>"$GITHUB_STEP_SUMMARY"
exit "$status"
