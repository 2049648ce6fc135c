package cli

import (
	"errors"
	"time"
)

// durationFlag takes a time above zero, such as 90s or 10m. A bare number is seconds.
type durationFlag struct{ value *time.Duration }

func (f durationFlag) Type() string { return "time" }

func (f durationFlag) String() string {
	if *f.value == 0 {
		return ""
	}
	return f.value.String()
}

func (f durationFlag) Set(text string) error {
	value, err := time.ParseDuration(text)
	if err != nil {
		value, err = time.ParseDuration(text + "s")
	}
	if err != nil || value <= 0 {
		return errors.New("it must be a time above zero, such as 90s or 10m")
	}
	*f.value = value
	return nil
}
