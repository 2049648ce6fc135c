package lockfile

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/env/python"
)

// spell fills in the parts that every lock repeats.
var spell = strings.NewReplacer("SUM", strings.Repeat("ab", 32), "HOST", "https://packages.example.org").Replace

func read(text, name string) (string, error) {
	target := &python.Target{Glibc: "2.36", Markers: map[string]string{
		"python_version": "3.11", "python_full_version": "3.11.2", "implementation_name": "cpython", "sys_platform": "linux", "platform_machine": "x86_64",
	}}
	lock, err := Read([]byte(spell(text)), Choice{Platform: "linux-64", Name: name, Target: func() (*python.Target, error) { return target, nil }})
	if err != nil {
		return "", err
	}
	var found []string
	for _, f := range slices.Concat(lock.Conda, lock.Python) {
		found = append(found, f.Name)
	}
	for _, r := range lock.Requirements {
		found = append(found, r.Package)
	}
	return strings.Join(slices.Concat(found, lock.Projects, lock.Indexes), " "), nil
}

const pixi6 = `version: 6
environments:
  default:
    packages:
      linux-64:
      - conda: HOST/noarch/a-b-1-0.conda
      - conda: HOST/linux-64/x264-1%21164-0.tar.bz2
      - pypi: direct+HOST/w-1-py3-none-any.whl
      - pypi: ./
  mac:
    packages:
      osx-arm64:
      - conda: HOST/noarch/a-b-1-0.conda
packages:
- {conda: HOST/noarch/a-b-1-0.conda, sha256: SUM, depends: [x264 >=1]}
- {conda: HOST/linux-64/x264-1%21164-0.tar.bz2, sha256: SUM}
- {pypi: direct+HOST/w-1-py3-none-any.whl, name: w, sha256: SUM}
- {pypi: ./, name: own}
`

const condaLock = `version: 1
package:
- {name: a, manager: conda, platform: linux-64, url: HOST/linux-64/a-1-0.conda, hash: {sha256: SUM}, dependencies: {b: ""}}
- {name: b, manager: conda, platform: linux-64, url: HOST/linux-64/b-1-0.conda, hash: {sha256: SUM}, category: dev}
- {name: c, manager: conda, platform: linux-64, url: HOST/linux-64/c-1-0.conda, hash: {md5: abc}, category: docs}
- {name: a, manager: conda, platform: win-64, url: HOST/win-64/a-1-0.conda, hash: {md5: abc}}
- {name: w, manager: pip, platform: linux-64, url: HOST/w-1.tar.gz, hash: {sha256: SUM}}
`

const uv = `version = 1
requires-python = ">=3.9"
[[package]]
name = "own"
source = { virtual = "." }
dependencies = [
  { name = "a", version = "1", marker = "python_full_version < '3.10'" },
  { name = "a", version = "2", extra = ["fast"], marker = "python_full_version >= '3.10'" },
]
[package.optional-dependencies]
git = [{ name = "g" }]
[package.dev-dependencies]
dev = [{ name = "d" }]
[[package]]
name = "a"
version = "1"
[[package]]
name = "a"
version = "2"
sdist = { url = "HOST/a-2.tar.gz", hash = "sha256:SUM" }
wheels = [{ url = "HOST/a-2-cp311-cp311-win_amd64.whl" }, { url = "HOST/a-2-cp311-cp311-manylinux1_x86_64.whl", hash = "sha256:SUM" }]
[package.optional-dependencies]
fast = [{ name = "f" }]
slow = [{ name = "g" }]
[[package]]
name = "d"
dependencies = [{ name = "own" }]
sdist = { url = "HOST/d-1.tar.gz", hash = "sha256:SUM" }
[[package]]
name = "f"
source = { url = "HOST/f-1.zip" }
sdist = { hash = "sha256:SUM" }
[[package]]
name = "g"
source = { git = "HOST/g.git#abc" }
`

func TestLocksAreRead(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"\ufeff# platform: linux-64\r\n@EXPLICIT\r\nHOST/linux-64/a-1-0.conda#SUM\r\n\r\nHOST/noarch/b-1-0.conda#sha256:SUM\r\n# pip w @ HOST/w-1.zip#sha256=SUM", "a-1-0.conda b-1-0.conda w-1.zip"},
		{"@EXPLICIT\rHOST/linux-64/a-1-0.conda#SUM\rHOST/noarch/b-1-0.conda#SUM\r", "a-1-0.conda b-1-0.conda"},
		{"a==1 --hash=sha256:SUM # first\rb==1 \\\r  --hash=sha256:SUM\r", "a b "},
		{pixi6, "x264-1!164-0.tar.bz2 a-b-1-0.conda w-1-py3-none-any.whl ./"},
		{"version: 5\nenvironments:\n  default: {packages: {linux-64: [conda: HOST/a-1-0.conda]}}\npackages:\n- {kind: conda, url: HOST/a-1-0.conda, sha256: SUM}", "a-1-0.conda"},
		{"version: 7\nplatforms: [{name: gpu, subdir: linux-64}]\nenvironments:\n  default: {packages: {gpu: [conda: HOST/a-1-0.conda]}}\npackages:\n- {conda: HOST/a-1-0.conda, sha256: SUM}", "a-1-0.conda"},
		{condaLock, "b-1-0.conda a-1-0.conda w-1.tar.gz"},
		{uv, "d-1.tar.gz a-2-cp311-cp311-manylinux1_x86_64.whl f-1.zip"},
		{"-i HOST/simple\n-e .\nA_b[x]==1 \\\n  --hash=sha256:SUM # via x\nwin==1; sys_platform == 'win32' --hash sha256:SUM\nw @ HOST/w-1.zip --hash=sha256:SUM", "w-1.zip a-b . HOST/simple/{}/"},
	} {
		if got, err := read(c.text, ""); got != spell(c.want) || err != nil {
			t.Errorf("got %q, %v; want %q from\n%s", got, err, c.want, c.text)
		}
	}
}

func TestBadLocksAreRefused(t *testing.T) {
	for _, c := range []struct{ text, name, reason string }{
		{"", "", "it is empty"},
		{"name: x\ndependencies:\n- numpy\n", "", "it is not a pixi.lock"},
		{"@EXPLICIT\n", "", "lists no package"},
		{"@EXPLICIT\nHOST/a-b-1-0.conda", "", "package a-b has no SHA-256"},
		{"@EXPLICIT\nHOST/osx-64/a-1-0.conda#SUM", "", "no packages for linux-64, only for osx-64"},
		{"@EXPLICIT\nfile:///a-1-0.conda#SUM", "", "not an https URL"},
		{"@EXPLICIT\nHOST/-a-1-0.conda#SUM", "", "which no package has"},
		{"@EXPLICIT\nHOST/a.sh#SUM", "", "not a conda package"},
		{"@EXPLICIT\nHOST/a-1-0.conda#SUM\nHOST/a-2-0.conda#SUM", "", "package a twice"},
		{pixi6, "mac", "no packages for linux-64, only for osx-arm64"},
		{pixi6, "gpu", `no environment "gpu", only default, mac`},
		{strings.Replace(pixi6, "name: w, sha256: SUM", "name: w", 1), "", "package w has no SHA-256"},
		{strings.Replace(pixi6, "version: 6", "version: 8", 1), "", "of version 8"},
		{condaLock, "docs", "package c has no SHA-256"},
		{condaLock, "test", `no category "test"`},
		{uv, "git", "package g has no SHA-256"},
		{uv, "docs", `no extra or group "docs", only dev, git`},
		{strings.Replace(uv, ">=3.9", ">=3.12", 1), "", "it is for Python >=3.12"},
		{"# pinned\nnumpy==1.19\n", "", "package numpy has no SHA-256"},
		{"a==1 --hash=sha256:SUM\nb==1 --hash=md5:abc", "", "package b has no SHA-256"},
		{"a==1 --hash=sha256:SUM\n-r more.txt", "", "includes more.txt"},
	} {
		if _, err := read(c.text, c.name); err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("got %v, want %q from\n%s", err, c.reason, c.text)
		}
	}
}

func TestFindTakesTheLocksNearestTheTop(t *testing.T) {
	files := map[string]string{
		"requirements.txt": "numpy\n", "renv.lock": "{}", "docs/uv.lock": "", "env/conda-lock.yml": "", "a/b/pixi.lock": "",
		"env/requirements.txt": "a==1 --hash=sha256:SUM", "env/other.lock": "# platform: none-64\n@EXPLICIT\nHOST/a-1-0.conda#SUM",
		"env/spec.txt": "@EXPLICIT\nHOST/a-1-0.conda#SUM", "env/explicit.txt": "@EXPLICIT\nHOST/a-1-0.conda",
	}
	found := Find(slices.Collect(maps.Keys(files)), func(name string) ([]byte, error) { return []byte(spell(files[name])), nil })
	if want := []string{"env/conda-lock.yml", "env/requirements.txt", "env/spec.txt"}; !slices.Equal(found, want) {
		t.Errorf("got %v", found)
	}
}
