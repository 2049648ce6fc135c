// Command sortnet proves that a network of comparators sorts 16 inputs.
// A network sorts everything if it sorts every sequence of zeros and ones, so it tries them all.
package main

import (
	"fmt"
	"math/bits"
	"os"
	"strings"
)

const wires = 16

type comparator struct{ low, high uint }

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: sortnet NETWORK")
		os.Exit(2)
	}
	network, err := read(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	for input := range uint(1 << wires) {
		if !sorts(network, input) {
			fmt.Printf("not sorted: %016b\n", input)
			os.Exit(1)
		}
	}
	fmt.Printf("%d comparators sort all %d inputs\n", len(network), 1<<wires)
}

func read(path string) ([]comparator, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var network []comparator
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		var c comparator
		if _, err := fmt.Sscan(line, &c.low, &c.high); err != nil || c.low >= c.high || c.high >= wires {
			return nil, fmt.Errorf("%s: %q is not two wires in rising order", path, line)
		}
		network = append(network, c)
	}
	return network, nil
}

// sorts reports whether the network moves every one of input to the high wires.
func sorts(network []comparator, input uint) bool {
	for _, c := range network {
		if input>>c.low&1 > input>>c.high&1 {
			input ^= 1<<c.low | 1<<c.high
		}
	}
	zeros := wires - bits.OnesCount(input)
	return input == 1<<wires-1<<zeros
}
