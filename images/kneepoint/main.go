// Command kneepoint runs the benchmark workflow's steps, and reads its results.
package main

import (
	"os"

	"kneepoint/images/kneepoint/internal/cmd/root"
)

var version = "unreleased"

func main() { os.Exit(int(root.Run(version))) }
