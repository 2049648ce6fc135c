package process

import (
	"runtime"
	"slices"
	"strings"
)

// Getenv returns the last value that env gives to name, and whether it gives one.
func Getenv(env []string, name string) (string, bool) {
	for _, entry := range slices.Backward(env) {
		if key := variableName(entry); len(key) < len(entry) && foldName(key) == foldName(name) {
			return entry[len(key)+1:], true
		}
	}
	return "", false
}

// Setenv returns env with value as the only one for name. It reuses env's memory.
func Setenv(env []string, name, value string) []string {
	return append(Unsetenv(env, name), name+"="+value)
}

// Unsetenv returns env without name. It reuses env's memory.
func Unsetenv(env []string, name string) []string {
	return slices.DeleteFunc(env, func(entry string) bool { return foldName(variableName(entry)) == foldName(name) })
}

func withoutRepeats(env []string) []string {
	seen := make(map[string]bool, len(env))
	kept := make([]string, 0, len(env))
	for _, entry := range slices.Backward(env) {
		if name := foldName(variableName(entry)); !seen[name] {
			seen[name] = true
			kept = append(kept, entry)
		}
	}
	slices.Reverse(kept)
	return kept
}

// variableName allows a leading "=", which Windows uses for each drive's working folder.
func variableName(entry string) string {
	if entry == "" {
		return ""
	}
	rest, _, _ := strings.Cut(entry[1:], "=")
	return entry[:1+len(rest)]
}

func foldName(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}
