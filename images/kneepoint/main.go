// Command kneepoint runs the benchmark workflow's steps, and reads its results.
package main

import (
	"os"

	"kneepoint/images/kneepoint/internal/cli"
)

var version = "unreleased"

func main() { os.Exit(int(cli.Run(version))) }
