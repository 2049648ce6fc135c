//go:build !linux && !darwin

package reflink

import "errors"

func clone(string, string) error { return errors.ErrUnsupported }
