package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
)

// inputsAt returns the inputs at these paths, not yet read.
func inputsAt(paths []string) (inputs []outfile.Input) {
	for _, path := range paths {
		inputs = append(inputs, outfile.Input{Path: results.FileIn(path)})
	}
	return inputs
}

// readInputs fills in the inputs' texts. They are all held at once, so together they have the limits of one result.
func readInputs(inputs []outfile.Input, stdin io.Reader) (missing error) {
	if len(inputs) == 0 || len(inputs) > compare.MaxSystems {
		return fmt.Errorf("give from 1 to %d files to compare, not %d", compare.MaxSystems, len(inputs))
	}
	var size record.Size
	length := 0
	for i, input := range inputs {
		text, err := textfile.ReadFrom(input.Path, stdin)
		if errors.Is(err, os.ErrNotExist) {
			missing = errors.Join(missing, err)
			continue
		} else if err != nil {
			return errors.Join(missing, err)
		}
		inputs[i].Text = text
		if length += len(text); length > textfile.MaxBytes {
			err = fmt.Errorf("the text is larger than %d MiB, which is the limit", textfile.MaxBytes>>20)
		} else {
			err = size.Add([]byte(text))
		}
		if err != nil && i > 0 {
			return fmt.Errorf("%s, with the files before it: %w", input.Path, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", input.Path, err)
		}
	}
	return missing
}
