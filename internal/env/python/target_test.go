package python

import (
	"strings"
	"testing"
)

var linux = &Target{Glibc: "2.31", Markers: map[string]string{
	"python_version": "3.10", "python_full_version": "3.10.4", "implementation_name": "cpython",
	"sys_platform": "linux", "platform_machine": "x86_64", "os_name": "posix",
}}

func TestMarkers(t *testing.T) {
	for marker, want := range map[string]bool{
		"":                                  true,
		"python_version > '3.9'":            true, // as text it is not
		"'3.9' >= python_version":           false,
		"python_full_version == '3.10.*'":   true,
		"python_full_version == '3.1.*'":    false,
		"python_full_version != '3.10.*'":   false,
		"python_full_version ~= '3.10.1'":   true,
		"python_full_version ~= '3.9.1'":    false,
		`os.name=="posix"`:                  true,
		"'arm' not in platform_machine":     true,
		"sys_platform in 'darwin or win32'": false,
		"extra == 'plots'":                  true,
		"extra != 'plots' or 'x' == extra":  false,
		"os_name == 'posix' or os_name == 'nt' and python_version < '3'":   true,
		"(os_name == 'posix' or os_name == 'nt') and python_version < '3'": false,
	} {
		if got, err := linux.Holds(marker, "plots"); got != want || err != nil {
			t.Errorf("%s: got %v, %v", marker, got, err)
		}
	}
	for _, marker := range []string{"os_name", "(os_name == 'posix'", "colour == 'red'", "os_name = 'posix'", "os_name == 'posix' x", "os_name == 'posix"} {
		if _, err := linux.Holds(marker); err == nil || !strings.Contains(err.Error(), "cannot read the marker") {
			t.Errorf("%s: got %v", marker, err)
		}
	}
	if !linux.Admits(">=3.9, <3.13") || linux.Admits("==3.11.*") || linux.Admits(">=3.8,!=3.10.4") {
		t.Error("a requirement of Python was misjudged")
	}
}

func TestFilesAreRankedAsInstallersDo(t *testing.T) {
	bestFirst := []string{
		"a-1-cp310-cp310-manylinux_2_28_x86_64.whl", "a-1-cp310-cp310-manylinux_2_17_x86_64.manylinux2014_x86_64.whl",
		"a-1-1build-cp310-cp310-manylinux1_x86_64.whl", "a-1-cp39-abi3-manylinux2014_x86_64.whl", "a-1-cp37-abi3-manylinux_2_28_x86_64.whl",
		"a-1-py3-none-manylinux1_x86_64.whl", "a-1-py2.py3-none-any.whl", "a-1.tar.gz", "a-1.exe",
	}
	for i, file := range bestFirst[1:] {
		if linux.Rank(bestFirst[i]) <= linux.Rank(file) {
			t.Errorf("%s is not preferred to %s", bestFirst[i], file)
		}
	}
	for _, tags := range []string{
		"cp310-cp310-manylinux_2_34_x86_64", "cp310-cp310-manylinux2014_aarch64", "cp310-cp310-musllinux_1_1_x86_64", "cp39-cp39-manylinux1_x86_64",
		"cp311-abi3-manylinux1_x86_64", "cp310-cp310-macosx_10_9_x86_64", "py2-none-any", "pp310-pypy310_pp73-manylinux1_x86_64", "x",
	} {
		if linux.Rank("a-1-"+tags+".whl") != 0 {
			t.Errorf("%s was taken to fit", tags)
		}
	}
}
