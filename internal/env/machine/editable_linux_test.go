package machine

import (
	"os"
	"testing"
)

func TestEditablePackagesOfTheChosenPythonAreVisible(t *testing.T) {
	const site, sources = "venv/lib/python3.12/site-packages/", "one/src/a.py two/b/__init__.py two/c.py"
	home := homeWith(t, sources+" venv/bin/python.sh "+site+"a.pth one/notes.txt two/.env .ssh/key")
	check(t, os.WriteFile(home+"/"+site+"a.pth", []byte("import x\n"+home+"/one/src\n"+home+"\n"), 0o644))
	mapping := "MAPPING: dict[str, str] = {'b': '" + home + "/two/b', 'c': '" + home + "/two/c'}\n"
	check(t, os.WriteFile(home+"/"+site+"__editable___b_1_finder.py", []byte(mapping), 0o644))

	s := toolchainSandbox(t, home, "PATH=", home+"/venv/bin/python.sh")
	expectVisible(t, s, home, sources, "one/notes.txt two/.env .ssh/key")
	// A claim that has no use for Python sees none of them.
	expectVisible(t, toolchainSandbox(t, home, "PATH="+home+"/venv/bin"), home, "", sources)
}
