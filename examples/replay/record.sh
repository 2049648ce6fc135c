#!/bin/sh
# Records reviewed.tar.gz anew: the input, one run's outputs, and what it printed.
# Review the run, and then update the archive's digest in recheck/example-replay.json.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
# The run records where its input was, and the claim names this root.
run=/tmp/reviewed-run
mkdir "$run" "$run/inputs"
trap 'rm -r "$run"' EXIT
echo '{"below": 20000}' >"$run/inputs/range.json"
(cd "$here" && go run . "$run/inputs" "$run/out") >"$run/run.log"
tar -C "$run" --sort=name --owner=0 --group=0 --numeric-owner -czf "$here/reviewed.tar.gz" inputs out run.log
cat "$run/run.log"
