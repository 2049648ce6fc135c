// Package bytesize reads and writes sizes as people do: 500MB, 1.5 GiB.
package bytesize

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

var units = map[string]float64{
	"": 1, "b": 1,
	"k": 1 << 10, "kib": 1 << 10, "kb": 1e3,
	"m": 1 << 20, "mib": 1 << 20, "mb": 1e6,
	"g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
	"t": 1 << 40, "tib": 1 << 40, "tb": 1e12,
}

// Parse reads a size. It admits half the range of an int64, which leaves room to read past a limit.
func Parse(text string) (bytes int64, ok bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	suffix := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64)
	unit, known := units[strings.TrimSpace(suffix)]
	if err != nil || !known || number*unit >= math.MaxInt64/2 {
		return 0, false
	}
	return int64(number * unit), true
}

// FromEnv reads a size from an environment variable.
func FromEnv(name string, unset int64) (int64, error) {
	text := os.Getenv(name)
	if strings.TrimSpace(text) == "" {
		return unset, nil
	}
	bytes, ok := Parse(text)
	if !ok {
		return 0, fmt.Errorf("%s is %q, which is not a size; write one such as 500MB or 20GiB", name, text)
	}
	return bytes, nil
}

// Format writes a number of bytes for people.
func Format(bytes int64) string {
	size, unit := float64(bytes), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB", "PiB"} {
		if size < 1024 {
			break
		}
		size, unit = size/1024, larger
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + " " + unit
}
