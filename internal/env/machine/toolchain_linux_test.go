package machine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/sandbox"
)

func TestToolchainsShowProgramsAndNotWhatLiesBeside(t *testing.T) {
	for name, c := range map[string]struct{ path, visible, withheld, env string }{
		"pyenv": {".pyenv/shims", ".pyenv/shims/python .pyenv/libexec/pyenv .pyenv/versions/3/lib/os.py .pyenv/version", ".pyenv/.git/config", ""},
		"conda": {"conda/condabin", "conda/condabin/conda conda/conda-meta/history conda/ssl/cert.pem conda/envs/a/bin/python",
			"conda/.condarc conda/envs/a/.condarc conda/pkgs/urls.txt", ""},
		"venv in a project's top": {"project/bin", "project/bin/pip project/pyvenv.cfg project/lib/a.py", "project/.env project/notes.txt", ""},
		"go":                      {"sdk/go/bin", "sdk/go/bin/go sdk/go/pkg/tool/compile sdk/go/src/fmt/print.go", "sdk/notes.txt", ""},
		"rustup":                  {".cargo/bin", ".cargo/bin/rustup .rustup/toolchains/a/bin/rustc .rustup/settings.toml", ".cargo/credentials.toml", "RUSTUP_HOME=~/.rustup"},
		"nvm":                     {".nvm/versions/v1/bin", ".nvm/versions/v1/bin/node .nvm/versions/v1/lib/npm.js", ".nvm/versions/v1/etc/npmrc .npmrc", ""},
		"bin in the home folder":  {"bin", "bin/tool", "lib/letter.txt share/photo", ""},
		"the home folder itself":  {"", "script.sh", "notes.txt", ""},
		"a project's folder":      {"project", "project/build.sh", "project/notes.txt", ""},
		"local": {".local/bin", ".local/bin/tool .local/lib/python3.12/site-packages/a.py", ".local/share/keyrings/login .local/state/history",
			"PYTHONUSERBASE=~/.local"},
	} {
		t.Run(name, func(t *testing.T) {
			home := homeWith(t, c.visible+" .ssh/key "+c.withheld)
			s := toolchainSandbox(t, home, "PATH="+filepath.Join(home, c.path))
			expectVisible(t, s, home, c.visible, ".ssh/key "+c.withheld)
			if want := strings.ReplaceAll(c.env, "~", home); want != "" && !slices.Contains(s.Env(), want) {
				t.Errorf("%s is not in %q", want, s.Env())
			}
		})
	}
}

func TestToolchainsFollowLinksAndBaseInterpreters(t *testing.T) {
	const visible = "apps/venv/bin/tool.sh apps/venv/lib/tool.py pythons/3/bin/python pythons/3/lib/os.py"
	home := homeWith(t, visible+" .local/bin/other apps/secret")
	check(t, os.Symlink("../../apps/venv/bin/tool.sh", home+"/.local/bin/tool"))
	check(t, os.WriteFile(home+"/apps/venv/pyvenv.cfg", []byte("home = "+home+"/pythons/3/bin\n"), 0o644))
	expectVisible(t, toolchainSandbox(t, home, "PATH="+home+"/.local/bin"), home, visible, "apps/secret")
}

func homeWith(t *testing.T, files string) string {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for file := range strings.FieldsSeq(files) {
		check(t, os.MkdirAll(filepath.Dir(home+"/"+file), 0o755))
		check(t, os.WriteFile(home+"/"+file, nil, map[bool]os.FileMode{true: 0o755, false: 0o644}[strings.HasSuffix(file, ".sh")]))
	}
	return home
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func toolchainSandbox(t *testing.T, home, path string, programs ...string) *sandbox.Sandbox {
	t.Helper()
	s, err := sandbox.New(t.Context(), sandbox.Plan{
		Mechanism: sandbox.Mechanism{Kind: sandbox.Landlock},
		Tools:     findToolchains([]string{"HOME=" + home, path}, programs).Tools,
		State:     t.TempDir(),
		Scratch:   t.TempDir(),
	})
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func expectVisible(t *testing.T, s *sandbox.Sandbox, home, visible, withheld string) {
	t.Helper()
	for want, files := range map[bool]string{true: visible, false: withheld} {
		for file := range strings.FieldsSeq(files) {
			if got := s.CanRead(home + "/" + file); got != want {
				t.Errorf("%s is readable: %v", file, got)
			}
		}
	}
}
