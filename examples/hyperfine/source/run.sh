seq 1000 >numbers.txt
echo 'sleep 0.02; grep -q 999 numbers.txt' >search.sh
# hyperfine takes as many samples as fit in three seconds.
hyperfine --style none --ignore-failure --export-json out/timing.json 'sleep 0.1; sh search.sh' 2>/dev/null
