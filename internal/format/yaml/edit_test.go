package yaml_test

import (
	"testing"

	"github.com/recheck/recheck/internal/format/typed/typedtest"
	"github.com/recheck/recheck/internal/testutil/utf16test"
)

func TestChangesOneNumber(t *testing.T) {
	const file = "# a fit\nfit: {größe: [1, 2.5e-3, .nan], name: '7', 3: 0x10}\nloss:\n  - -0.25 # the last\n"
	typedtest.Edits(t, "yaml", []byte(file), 4)
	typedtest.Edits(t, "yaml", []byte(utf16test.Windows(file)), 4)
	typedtest.Edits(t, "yaml", []byte(file+"---\n[5]\n"), 5)
}
