package cache

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// DefaultLimit is the size that Trim keeps to unless RECHECK_CACHE_LIMIT is set.
const DefaultLimit = 20 << 30

var units = map[string]float64{
	"": 1, "b": 1,
	"k": 1 << 10, "kib": 1 << 10, "kb": 1e3,
	"m": 1 << 20, "mib": 1 << 20, "mb": 1e6,
	"g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
	"t": 1 << 40, "tib": 1 << 40, "tb": 1e12,
}

// SizeFromEnv reads a size such as 500MB or 1.5GiB from an environment variable.
func SizeFromEnv(name string, unset int64) (int64, error) {
	text := strings.ToLower(strings.TrimSpace(os.Getenv(name)))
	if text == "" {
		return unset, nil
	}
	suffix := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64)
	unit, known := units[strings.TrimSpace(suffix)]
	if err != nil || !known || number*unit >= math.MaxInt64/2 {
		return 0, fmt.Errorf("%s is %q, which is not a size; write one such as 500MB or 20GiB", name, os.Getenv(name))
	}
	return int64(number * unit), nil
}

// FormatSize writes a number of bytes for people.
func FormatSize(bytes int64) string {
	size, unit := float64(bytes), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB", "PiB"} {
		if size < 1024 {
			break
		}
		size, unit = size/1024, larger
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + " " + unit
}
