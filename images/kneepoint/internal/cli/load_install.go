package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
)

func loadInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install DIR",
		Short: "Copy this program to DIR/kneepoint, for a container of another image to run",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := installWrapper(args[0]); err != nil {
				return fmt.Errorf("copying kneepoint to %s: %w", args[0], err)
			}
			return nil
		},
	}
}

// installWrapper renames a finished copy into place, so that it can be run again, even on itself.
func installWrapper(folder string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	source, err := os.Open(self)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	// The other image's user is not this one's.
	copied, err := renameio.NewPendingFile(filepath.Join(folder, "kneepoint"), renameio.WithTempDir(folder), renameio.WithStaticPermissions(0o755))
	if err != nil {
		return err
	}
	defer func() { _ = copied.Cleanup() }()
	if _, err := io.Copy(copied, source); err != nil {
		return err
	}
	return copied.CloseAtomicallyReplace()
}
