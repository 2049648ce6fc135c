package process

import "fmt"

// CheckRoom fails if a limit on processes leaves too few for one supervised command. Threads
// count too, and a Go program that cannot start one dies with a stack trace that nothing can catch.
func CheckRoom() error {
	const needed = 14
	if left := room(); left < needed {
		return fmt.Errorf("the limit on processes allows %d more, and running a claim takes %d; "+
			"end some, or raise ulimit -u or the container's limit", max(left, 0), needed)
	}
	return nil
}

// HasRoomToSpare reports whether a Standby would take nothing that a command may need.
func HasRoomToSpare() bool {
	const plenty = 1000
	return room() >= plenty
}
