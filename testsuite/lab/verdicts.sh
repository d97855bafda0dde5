# shellcheck shell=bash
# For suites that are no cases: a line "PASS label" or "FAIL label" for each check, and their sum.

# expect LABEL SHELL_TEXT: shows the output only if it fails.
expect() {
  local said
  said=$(mktemp)
  if eval "$2" >"$said" 2>&1; then echo "PASS $1"; else echo "FAIL $1" && tail -n 60 "$said"; fi
  rm -f "$said"
}

# Passes on all but the passes, and ends with "N passed, N failed".
sum_up() {
  awk '/^PASS / { passed++; next } /^FAIL / { failed++ } { print }
    END { printf "%d passed, %d failed\n", passed, failed; exit failed || !passed }'
}
