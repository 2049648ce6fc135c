package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/testutil/testneed"
)

// A browser is one tab of Chromium, driven by the DevTools protocol over a pipe.
type browser struct {
	t       *testing.T
	to      *os.File
	from    *bufio.Reader
	session string
	calls   int
}

// parameters holds those of every method that is called here.
type parameters struct {
	URL        string `json:"url,omitempty"`
	TargetID   string `json:"targetId,omitempty"`
	Flatten    bool   `json:"flatten,omitempty"`
	Expression string `json:"expression,omitempty"`
	Type       string `json:"type,omitempty"`
	Key        string `json:"key,omitempty"`
	Text       string `json:"text,omitempty"`
	AutoRepeat bool   `json:"autoRepeat,omitempty"`
}

type outcome struct {
	TargetID, SessionID string
	Result              struct{ Value string }
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		testneed.Lacking(t, "chromium is not installed")
	}
	commands, to, err := os.Pipe()
	must(t, err)
	from, answers, err := os.Pipe()
	must(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	// Chromium's own sandbox does not start as root, or in most containers. It resolves no name, and so reaches only the page.
	cmd := exec.CommandContext(ctx, program, "--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+t.TempDir(), "--remote-debugging-pipe")
	cmd.ExtraFiles = []*os.File{commands, answers}
	must(t, cmd.Start(), commands.Close(), answers.Close())
	t.Cleanup(func() {
		defer cancel()
		to.Close()     // The browser ends when its pipe does.
		_ = cmd.Wait() // How it ends says nothing of the page.
		from.Close()
	})
	b := &browser{t: t, to: to, from: bufio.NewReader(from)}
	tab := b.call("Target.createTarget", parameters{URL: "about:blank"})
	b.session = b.call("Target.attachToTarget", parameters{TargetID: tab.TargetID, Flatten: true}).SessionID
	return b
}

func (b *browser) call(method string, params parameters) outcome {
	b.t.Helper()
	b.calls++
	message, err := json.Marshal(struct {
		ID      int        `json:"id"`
		Session string     `json:"sessionId,omitempty"`
		Method  string     `json:"method"`
		Params  parameters `json:"params"`
	}{b.calls, b.session, method, params})
	must(b.t, err)
	_, err = b.to.Write(append(message, 0))
	must(b.t, err)
	for {
		message, err := b.from.ReadBytes(0)
		must(b.t, err)
		var answer struct {
			ID     int
			Result outcome
			Error  *struct{ Message string }
		}
		must(b.t, json.Unmarshal(message[:len(message)-1], &answer))
		// A page that is still loading may refuse to evaluate, and await asks again.
		if answer.Error != nil && method != "Runtime.evaluate" {
			b.t.Fatalf("%s: %s", method, answer.Error.Message)
		}
		if answer.ID == b.calls {
			return answer.Result
		}
	}
}

// press types each character as a key of its own. A carriage return is Enter.
func (b *browser) press(keys string) {
	b.t.Helper()
	for _, r := range keys {
		key := string(r)
		if r == '\r' {
			key = "Enter"
		}
		b.call("Input.dispatchKeyEvent", parameters{Type: "keyDown", Key: key, Text: string(r)})
		b.call("Input.dispatchKeyEvent", parameters{Type: "keyUp", Key: key})
	}
}

// await waits until an expression has a value, as text.
func (b *browser) await(expression, want string) {
	b.t.Helper()
	var got string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got = b.call("Runtime.evaluate", parameters{Expression: fmt.Sprintf("String(%s)", expression)}).Result.Value; got == want {
			return
		}
	}
	b.t.Fatalf("%s is %q, and not %q. The page says:\n%s", expression, got, want, b.call("Runtime.evaluate", parameters{Expression: "document.body.innerText"}).Result.Value)
}
