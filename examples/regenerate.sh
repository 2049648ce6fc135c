#!/bin/bash
# Remakes EXAMPLE/runs with the real tools: regenerate.sh [EXAMPLE...]
#
# On Debian it needs Go and these packages:
#   python3-pytest python3-matplotlib python3-nbconvert python3-ipykernel hyperfine zip zstd
# Each run is made in /tmp/example-RUN, under a neutral host and user name.
set -euo pipefail
cd "$(dirname "$0")"

# The edit to the source that changes one result.
declare -A changes=(
  [archives]='s/0\.92/0.93/'
  [floats]='s/RATE = 0\.3$/RATE = 0.300001/'
  [go-test]='s/2, 4, 9/2, 4, 6/'
  [hyperfine]='s/grep -q 999/grep -q 1001/'
  [matplotlib]='s/0\.92/0.93/'
  [notebook]='s/4, 9/4, 6/'
  [pytest]='s/== 3$/== 2/'
  [script]='s/SEED = 7/SEED = 8/'
)
# Four honest runs where a test drafts a policy from three.
declare -A more=([archives]=1 [go-test]=1 [matplotlib]=1 [script]=1)

make_run() {
  local example=$1 run=$2 folder=/tmp/example-$2
  mkdir "$folder" # fails rather than touch a folder that is not ours
  cp -R "$example/source/." "$folder"
  if [ "$run" = changed ]; then sed -i "${changes[$example]}" "$folder"/*; fi
  mkdir "$folder/out"
  env -i -C "$folder" PATH="/usr/bin:/bin:$(go env GOROOT)/bin" GOCACHE="$(go env GOCACHE)" \
    HOME="$folder" USER=reviewer LANG=C.UTF-8 \
    unshare --map-root-user --uts sh -c "hostname host-$run && sh -e run.sh" ||
    { rm -r "$folder"; exit 1; }
  mv "$folder/out" "$example/runs/$run"
  rm -r "$folder"
  sleep 2 # zip keeps times to two seconds
}

for example in ${@:-${!changes[@]}}; do
  : "${changes[$example]:?is not an example}"
  rm -rf "$example/runs"
  mkdir "$example/runs"
  for run in first second ${more[$example]:+third fourth} changed; do make_run "$example" "$run"; done
done
