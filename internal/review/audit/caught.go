package audit

import (
	"context"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the errors that code catches wholesale. No process then ends badly, though a step was left undone.

var (
	tryInR      = lazyregexp.New(`(^|[^\w.:])try\(`)
	tryCatchInR = lazyregexp.New(`(^|[^\w.:])tryCatch\(`)
	// exceptAll is a handler of Python for any error.
	exceptAll = lazyregexp.New(`^(\s*except)(?: +(?:Base)?Exception)?( +as +\w+)? *:`)
	// forksInR keeps a worker's error as its value, and so does a pool of Python whose answer nobody takes.
	forksInR = lazyregexp.New(`(?:parallel::)?\bmclapply\(`)
	idleMap  = lazyregexp.New(`^(\s*)(\w+\.(?:map|imap|imap_unordered)\(.*\))\s*$`)
	idleTask = lazyregexp.New(`^(\s*(?:for .*: *)?\w+\.submit\(.*\))\s*$`)
	// goesOnInChunk is the option with which knitr or Quarto pass over one.
	goesOnInChunk = lazyregexp.New(`\berror ?= ?T(?:RUE)?\b|^\s*(?:#\| )?error: *true`)
	suppressAll   = lazyregexp.New(`\bsuppress\((?:Base)?Exception\)`)
	// isChore is code whose failure leaves no finding undone.
	isChore = lazyregexp.New(`setwd|chdir|dev\.off|library\(|require|import |mkdir|makedirs|dir\.create|remove|unlink|rstudioapi|ipython|font|\b(?:float|int)\(`)
)

// withoutHandlers returns code that stops at an error which it would catch.
func withoutHandlers(code string) string {
	const longestChore = 3
	lines := strings.Split(code, "\n")
	for i, one := range lines {
		if exceptAll().MatchString(one) && !isChore().MatchString(strings.Join(lines[max(0, i-longestChore):i], "\n")) {
			lines[i] = exceptAll().ReplaceAllString(one, "$1 ()$2:")
		} else if !isChore().MatchString(one) {
			one = tryCatchInR().ReplaceAllString(one, "$1(function(..., error) base::tryCatch(...))(")
			one = forksInR().ReplaceAllString(one, "(function(..., mc.cores, mc.preschedule, mc.set.seed, mc.silent) lapply(...))(")
			one = idleTask().ReplaceAllString(idleMap().ReplaceAllString(one, "${1}list($2)"), "$1.result()")
			one = goesOnInChunk().ReplaceAllStringFunc(one, strings.NewReplacer("TRUE", "FALSE", "T", "F", "true", "false").Replace)
			one = suppressAll().ReplaceAllString(one, "suppress()")
			lines[i] = tryInR().ReplaceAllString(one, "$1(function(expr, ...) expr)(")
		}
	}
	return strings.Join(lines, "\n")
}

// findCaught runs the command without those handlers, and sees whether it then fails.
func (t *typing) findCaught(ctx context.Context) (*Unexplained, error) {
	var edits []experiment.Edit
	for _, script := range t.account.With(experiment.Code) {
		if code := t.commit.Text(script); hasSuffix(script, ".py .r .rmd .qmd") && withoutHandlers(code) != code {
			edits = append(edits, experiment.Edit{File: script, Rewrite: experiment.RewriteText(withoutHandlers)})
		}
	}
	if edits == nil {
		return nil, nil
	}
	edited, err := t.question.With(ctx, "no handlers for errors, to see whether the code meets one", edits...)
	if err != nil || !edited.Broke {
		return nil, err
	}
	return &Unexplained{edits[0].File, "the code meets an error, catches it and goes on: it fails without the handlers in " + edits[0].File}, nil
}
