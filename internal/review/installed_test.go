package review

import "testing"

func TestWhichVersionsOfAPackageMayComputeOtherwise(t *testing.T) {
	for _, c := range []struct {
		series, installed, code string
		want                    bool
	}{
		{"1.5", "2.0.1", "", true},
		{"1.5", "1.9.0", "", true},
		{"1.9", "1.5.0", "", true},
		{"1.5", "1.8.2", "", false},
		{"1.5", "1.6.0", "fit(random_state=1)", true},
		{"1.1", "1.10.0", "fit(random_state=1)", true},
		{"1.5", "1.5.3", "fit(random_state=1)", false},
		{"1.5", "", "", false},
	} {
		if got := mayComputeOtherwise(c.series, c.installed, c.code); got != c.want {
			t.Errorf("%s against %s with %q: got %v", c.series, c.installed, c.code, got)
		}
	}
}
