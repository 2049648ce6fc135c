package solve

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func builtOn(daysLater int, version string) release {
	return release{Version: version, Milliseconds: firstDay.AddDate(0, 0, daysLater).UnixMilli()}
}

// frozen is a search for 60 exact versions. The channel has only the first 10, and has no p59 for 500 days.
func frozen(t *testing.T, solve func(asked string) error) *search {
	var requirements strings.Builder
	builds := catalogue{}
	for i := range 60 {
		fmt.Fprintf(&requirements, "p%d==1.0.1\n", i)
		name := fmt.Sprint("p", i)
		builds[name] = []release{builtOn(i/59*500, "2.0")}
		if i < 10 {
			builds[name] = append(builds[name], builtOn(0, "1.0.1"))
		}
	}
	return &search{
		survey: surveyFiles(t, map[string]string{"requirements.txt": requirements.String() + "private"}), catalogue: builds,
		status: func(string) {}, today: firstDay.AddDate(0, 0, 2000),
		solve: func(_ context.Context, wants []*want, _ time.Time) ([]byte, error) {
			return []byte(listed(wants)), solve(listed(wants))
		},
	}
}

func conflictInP3(asked string) error {
	if _, rest, found := strings.Cut(asked, "; p3 "); found {
		version, _, _ := strings.Cut(rest, ";")
		return &noSolution{explanation: "The following packages are incompatible ├─ p3 " + version + " cannot be installed"}
	}
	return nil
}

func TestAFrozenListTakesFewRunsAndKeepsWhatFits(t *testing.T) {
	s := frozen(t, conflictInP3)
	lock, day, err := s.run(t.Context(), firstDay)
	if err != nil || !day.Equal(firstDay.AddDate(0, 0, 500)) || s.tries > 6 || len(s.unmapped) != 1 {
		t.Fatalf("got %v after %d runs, without %q: %v", day, s.tries, s.unmapped, err)
	}
	if got := strings.Join(s.absent, " "); got != "private" {
		t.Errorf("got the absent packages %q", got)
	}
	if !strings.Contains(string(lock), "p2 ==1.0.1; p3; p4 ==1.0.1;") || strings.Count(string(lock), "==") != 9 {
		t.Errorf("got %s", lock)
	}
}

func TestTheNearestSolutionSoFarIsTakenWhenTimeRunsOut(t *testing.T) {
	for allowed := range 5 {
		var s *search
		s = frozen(t, func(asked string) error {
			if s.tries > allowed {
				return errOutOfTime
			}
			return conflictInP3(asked)
		})
		lock, _, err := s.run(t.Context(), firstDay)
		if allowed < 2 && !errors.Is(err, errOutOfTime) || allowed >= 2 && (err != nil || !s.hurried || string(lock) != listed(s.wants)) {
			t.Errorf("with time for %d runs: got %q, %v", allowed, lock, err)
		}
	}
}

func TestAPreferredPythonReturnsOnceItsConflictIsGone(t *testing.T) {
	s := &search{
		survey: surveyFiles(t, map[string]string{"Pipfile": "[packages]\na = '==1.0.1'\n[requires]\npython_version = '3.6'"}),
		status: func(string) {}, today: firstDay,
		solve: func(_ context.Context, wants []*want, _ time.Time) ([]byte, error) {
			if asked := listed(wants); strings.Contains(asked, "; a ") {
				return nil, &noSolution{explanation: asked}
			}
			return []byte(listed(wants)), nil
		},
	}
	if lock, _, err := s.run(t.Context(), firstDay); string(lock) != "python 3.6.*; a" || err != nil {
		t.Errorf("got %q, %v", lock, err)
	}
}

func TestAPackageIsBlamedByItsNameAlone(t *testing.T) {
	refusal := &noSolution{explanation: "geopandas 0.7.0 would require └─ pandas >=0.23, for which no candidates were found."}
	s := surveyFiles(t, map[string]string{"requirements.txt": "six==1.11.0\npandas==0.22.0"})
	if got := listed(refusal.blames(s.wants)); got != "pandas ==0.22.0" {
		t.Errorf("got %s", got)
	}
}

func TestVersionsAreMatchedAsCondaDoes(t *testing.T) {
	for c, want := range map[[2]string]bool{
		{"1.0.0", "==1.0"}: true, {"1", "==1.0"}: true, {"2018.04", "==2018.4"}: true, {"1.2_18", "==1.2_18"}: true, {"1.2.3", "1.2.*"}: true,
		{"1.2.3", "==1.2.*"}: true, {"0.1", ">=1"}: false, {"1.10", ">=1.9,<2"}: true, {"2.0rc1", ">=2"}: false, {"3", "1.*|3.*"}: true, {"3", ""}: true, {"1.2.1", "==1.2"}: false, {"1.20", "1.2.*"}: false, {"1.2rc1", "==1.2"}: false,
	} {
		if mayMeet(c[0], c[1]) != want {
			t.Errorf("%q: want %v", c, want)
		}
	}
}
