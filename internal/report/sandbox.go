package report

import (
	"strings"

	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/sandbox"
)

// SandboxNotice is what a user must hear before claims run with this mechanism, if anything.
func SandboxNotice(mode sandbox.Mode, m sandbox.Mechanism) string {
	switch {
	case m.Kind == sandbox.Landlock:
		return m.Reason + ", so the sandbox falls back to Landlock, which does not cover this:\n- " + strings.Join(m.Gaps, "\n- ")
	case m.Kind == sandbox.None && mode == sandbox.Auto:
		return "no sandbox: " + m.Reason + "\nclaims run unconfined, with all your rights; --sandbox=require refuses to run them"
	}
	return ""
}

// Confinement describes in one line the sandbox that a claim ran in.
func Confinement(c *runner.Confinement) string {
	if c == nil {
		return ""
	}
	if c.Kind == sandbox.None {
		return "none (" + c.Reason + ")"
	}
	var widened []string
	for _, flag := range []struct {
		name   string
		values []string
	}{{"--allow-read", c.AllowRead}, {"--allow-write", c.AllowWrite}, {"--allow-host", c.AllowHost}, {"--pass-env", c.PassEnv}} {
		for _, value := range flag.values {
			widened = append(widened, flag.name+" "+value)
		}
	}
	if len(widened) == 0 {
		return string(c.Kind)
	}
	return string(c.Kind) + ", widened by " + strings.Join(widened, ", ")
}

func (b *block) confinement(result *runner.Result) {
	if result.Confinement == nil || result.Main == nil && len(result.Setup) == 0 {
		return
	}
	b.field("sandbox", Confinement(result.Confinement))
	b.field("setup reached", strings.Join(result.Confinement.SetupReached, ", "))
	if result.Main != nil {
		var hosts []string
		for _, refusal := range result.Main.Refused {
			hosts = append(hosts, refusal.Host)
		}
		b.field("not reached", strings.Join(hosts, ", "))
	}
}
