package cli

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/plumbing/process"
)

// launchCommand returns `kneepoint launch`. It does what ulimit would, in images that have no shell.
func launchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "launch -- PROGRAM [ARGUMENT...]",
		Short: "Become another program, with all the open files that the hard limit allows",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			program, err := exec.LookPath(args[0])
			if err != nil {
				return err
			}
			if err := process.RaiseFileLimit(); err != nil {
				return err
			}
			return fmt.Errorf("starting %s: %w", program, syscall.Exec(program, args, os.Environ()))
		},
	}
}
