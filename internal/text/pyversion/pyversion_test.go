package pyversion

import "testing"

func TestAdmits(t *testing.T) {
	for text, want := range map[string]bool{
		">=3.9": true, ">=3.11": true, ">=3.12": false, ">=3.11.8": false, "<3.11": false, "<=3.11": true,
		">3.10": true, "3.11": true, "==3.11.*": true, "!=3.11": false, "~=3.9": true, "~=3.9.1": false,
		">= 3.8, <3.12": true, ">=3.8,<3.10": false,
	} {
		requirement, err := Parse(text)
		if err != nil || requirement.Admits(Version{3, 11, 7}) != want {
			t.Errorf("%q with 3.11.7: want %v, error %v", text, want, err)
		}
	}
}
