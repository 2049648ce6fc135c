package slurm

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/claim"
)

func TestOptionsAreJoinedOrRefused(t *testing.T) {
	for _, test := range []struct {
		args          []string
		want, refusal string
	}{
		{args: []string{"-p", "gpu", "--qos", "long", "--account my lab", "-t 5"}, want: "-pgpu|--qos=long|--account=my lab|-t5"},
		{args: []string{"--comment=a b", "--wait-all-nodes=1", "--exclusive", "--export=ALL", "-pa"}, want: "--comment=a b|--wait-all-nodes=1|--exclusive|--export=ALL|-pa"},
		{args: []string{"--hold", "other.sh"}, want: "--hold=other.sh"},
		{args: []string{"other.sh"}, refusal: "is not an option"},
		{args: []string{"--mem=1G", ":"}, refusal: "is not an option"},
		{args: []string{"--"}, refusal: "is not an option"},
		{args: []string{""}, refusal: "is not an option"},
		{args: []string{"--arr=1-3"}, refusal: "each claim is one job"},
		{args: []string{"-HW"}, refusal: "follows all of the jobs itself"},
		{args: []string{"-o", "out"}, refusal: "reads the job's log"},
		{args: []string{"--export=NONE"}, refusal: "needs the environment"},
	} {
		options, err := parseOptions(test.args)
		var args []string
		for _, o := range options {
			args = append(args, o.arg)
		}
		if got := strings.Join(args, "|"); got != test.want || (err == nil) != (test.refusal == "") || err != nil && !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%q gives %q, %v; want %q, %q", test.args, got, err, test.want, test.refusal)
		}
	}
}

func TestEnvironment(t *testing.T) {
	user := []string{
		"PATH=/bin", "SBATCH_ACCOUNT=lab", "SBATCH_WAIT=1", "SQUEUE_STATES=R", "SCANCEL_INTERACTIVE=1",
		"SLURM_JOB_ID=7", "SLURM_MEM_PER_CPU=1", "SLURM_CONF=/etc/s.conf", "SBATCH_CLUSTERS=old",
	}
	slurm, err := newCommands(user, []option{parseOption("-Mnew")})
	if want := []string{"PATH=/bin", "SBATCH_ACCOUNT=lab", "SLURM_CONF=/etc/s.conf", "SLURM_CLUSTERS=new"}; err != nil || !slices.Equal(slurm.env, want) || slurm.cluster != "new" {
		t.Errorf("got %q, %v; want %q", slurm, err, want)
	}
	if _, err := newCommands([]string{"SLURM_CLUSTERS=a,b"}, nil); err == nil || !strings.Contains(err.Error(), "several clusters") {
		t.Errorf("several clusters give %v", err)
	}
}

func TestResources(t *testing.T) {
	for _, test := range []struct {
		hardware    string
		user        []string
		largestNode int
		want        string
	}{
		{"cpu", nil, 0, "--mem=4096M"},
		{"cpu", nil, 2000, "--mem=2000M"},
		{"cpu-16gb", nil, 2000, "--mem=16384M"},
		{"gpu-24gb", nil, 500000, "--mem=32768M --gres=gpu:1"},
		{"gpu-8gb", []string{"--mem-per-gpu=8G", "-G2"}, 0, "--mem-per-gpu=8G -G2"},
		{"gpu-8gb", []string{"--mem-bind=local", "--gres-flags=enforce-binding"}, 0, "--mem=16384M --gres=gpu:1 --mem-bind=local --gres-flags=enforce-binding"},
	} {
		options, _ := parseOptions(test.user)
		args := sbatchArgs(&claim.Manifest{Needs: claim.Needs{Hardware: test.hardware}}, "/job", options, test.largestNode)
		if got := strings.Join(args[2:slices.Index(args, "--parsable")], " "); got != test.want {
			t.Errorf("%s with %q asks for %q, want %q", test.hardware, test.user, got, test.want)
		}
	}
	for _, class := range claim.HardwareClasses() {
		if classes[class].mebibytes == 0 {
			t.Errorf("%s asks for no memory", class)
		}
	}
}

func TestTimeLimitCoversEveryStep(t *testing.T) {
	m := &claim.Manifest{
		Timeout: 10 * time.Minute, Setup: make([][]string, 2), Replay: &claim.Replay{},
		Controls: []claim.Control{{Mutate: &claim.Mutation{}}, {}},
	}
	if got := limitMinutes(m); got != 75 {
		t.Errorf("seven steps of ten minutes get %d minutes, want 75", got)
	}
	m.Timeout = 1e9 * time.Second
	if got := limitMinutes(m); got != 365*24*60 {
		t.Errorf("the longest timeout gets %d minutes, want a year", got)
	}
}

func TestPause(t *testing.T) {
	for _, test := range []struct {
		median   time.Duration
		failures int
		want     time.Duration
	}{
		{0, 0, time.Second},
		{150 * time.Second, 0, 15 * time.Second},
		{time.Hour, 0, 30 * time.Second},
		{0, 3, 8 * time.Second},
		{1000 * time.Hour, 1000, 30 * time.Second},
	} {
		if got := usualPace.pause([]time.Duration{2000 * time.Hour, 0, test.median}, test.failures); got != test.want {
			t.Errorf("at age %s after %d failures the pause is %s, want %s", test.median, test.failures, got, test.want)
		}
	}
}
