package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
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
			s := toolchainSandbox(home, "PATH="+filepath.Join(home, c.path))
			expectVisible(t, s, home, c.visible, ".ssh/key "+c.withheld)
			if want := strings.ReplaceAll(c.env, "~", home); want != "" && !slices.Contains(s.env, want) {
				t.Errorf("%s is not in %q", want, s.env)
			}
		})
	}
}

func TestToolchainsFollowLinksAndBaseInterpreters(t *testing.T) {
	const visible = "apps/venv/bin/tool.sh apps/venv/lib/tool.py pythons/3/bin/python pythons/3/lib/os.py"
	home := homeWith(t, visible+" .local/bin/other apps/secret")
	check(t, os.Symlink("../../apps/venv/bin/tool.sh", home+"/.local/bin/tool"))
	check(t, os.WriteFile(home+"/apps/venv/pyvenv.cfg", []byte("home = "+home+"/pythons/3/bin\n"), 0o644))
	expectVisible(t, toolchainSandbox(home, "PATH="+home+"/.local/bin"), home, visible, "apps/secret")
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

func toolchainSandbox(home, path string) *Sandbox {
	tools := findToolchains([]string{"HOME=" + home, path}, nil)
	s := &Sandbox{env: tools.env}
	s.view.addToolchains(tools, nil)
	return s
}

func expectVisible(t *testing.T, s *Sandbox, home, visible, withheld string) {
	t.Helper()
	for want, files := range map[access]string{readable: visible, hidden: withheld} {
		for file := range strings.FieldsSeq(files) {
			if got := s.cover(home + "/" + file); got.Access != want {
				t.Errorf("%s falls under %+v", file, got)
			}
		}
	}
}

func TestGPUDevices(t *testing.T) {
	dev := homeWith(t, "nvidia0 nvidiactl nvidia-caps/1 dri/renderD128 kfd sda mem tty1")
	if got := strings.Join(gpuDevices(dev), " "); got != "dri kfd nvidia-caps nvidia0 nvidiactl" {
		t.Errorf("got %s", got)
	}
}

func TestReadQuery(t *testing.T) {
	const query = "\x12\x34\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x04Data\x07example\x00\x00\x01\x00\x01"
	if name, answer := readQuery([]byte(query)); name != "data.example" || string(answer[:4]) != "\x12\x34\x81\x83" {
		t.Errorf("got %q, %q", name, answer)
	}
	for cut := range len(query) {
		if name, answer := readQuery([]byte(query[:cut])); name != "" || answer != nil {
			t.Errorf("cut at %d: got %q, %q", cut, name, answer)
		}
	}
}
