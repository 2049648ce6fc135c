// Command recheck rechecks a published claim, and shows that the check could have failed.
package main

import (
	"os"

	"github.com/recheck/recheck/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
