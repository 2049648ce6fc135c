go test -json -count=1 -parallel=4 ./... >out/test.jsonl
