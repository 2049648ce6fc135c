// Package sandbox confines the commands of a claim.
//
// Detect finds the strongest mechanism that this machine allows, by trying. New turns a Plan into
// a view of the file system and an environment, and Run runs one step in that view, with a proxy
// as its only way out. On Linux the step's supervisor (see package process) builds the confinement
// just before it starts the command, so no helper program and no privilege is needed.
//
// docs/sandbox.md has the threat model.
package sandbox

import (
	"context"
	"fmt"
)

// A Mode is how much confinement the user asks for.
type Mode string

// The modes.
const (
	Auto    Mode = "auto"    // the best there is, with a notice if that is not all
	Require Mode = "require" // run nothing without a sandbox
	Off     Mode = "off"
)

// ParseMode reads the name of a mode.
func ParseMode(name string) (Mode, error) {
	if mode := Mode(name); mode == Auto || mode == Require || mode == Off {
		return mode, nil
	}
	return "", fmt.Errorf("%q is not auto, require or off", name)
}

// A Kind is a means of confinement.
type Kind string

// The kinds, strongest first.
const (
	Namespaces Kind = "namespaces"
	Landlock   Kind = "landlock"
	None       Kind = "none"
)

// A Mechanism is the confinement that steps get on this machine.
type Mechanism struct {
	Kind Kind
	// Reason says why there is nothing stronger. It is empty for Namespaces.
	Reason string
	// Gaps says what this mechanism leaves open that Namespaces does not.
	Gaps []string

	features features
}

// features are the parts of the kernel that a step's supervisor is told to use.
type features struct {
	// Seccomp is whether system calls can be filtered.
	Seccomp bool
	// Broker is whether the supervisor can make system calls on the command's behalf.
	Broker bool
	// ABI is the version of Landlock.
	ABI int
}

// Confines reports whether steps are confined at all.
func (m Mechanism) Confines() bool { return m.Kind == Namespaces || m.Kind == Landlock }

// Detect returns the mechanism for a mode. It is for the caller to refuse None under Require.
func Detect(ctx context.Context, mode Mode) Mechanism {
	if mode == Off {
		return Mechanism{Kind: None, Reason: "the sandbox was turned off"}
	}
	return detect(ctx)
}
