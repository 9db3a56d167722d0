package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/record"
)

// checkOut refuses --out before any load is sent, so that no measurement is made only to be thrown away.
func (f loadFlags) checkOut() error {
	if f.out == "" || isStream(f.out) {
		return nil
	}
	config, request, err := f.parse()
	if err != nil || config.Pods < 1 {
		// No load will be sent, and the user needs to see the bad setting first.
		return nil
	}
	expected := record.Part{Index: f.part, Rate: request.PodRate(config)}
	if err := partFile(f.out, expected, nil).Check(); err != nil {
		return fmt.Errorf("%w; choose another --out", err)
	}
	return nil
}

func (f loadFlags) writeOut(part record.Part, content []byte) error {
	if isStream(f.out) {
		return os.WriteFile(f.out, content, 0o644)
	}
	return outfile.Write(partFile(f.out, part, content))
}

// isStream is true of a path such as /dev/stdout, which holds nothing to lose.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe) != 0
}

// partFile replaces an attempt that measured nothing, or the same pod's measurement of the same rate.
func partFile(path string, part record.Part, content []byte) outfile.File {
	return outfile.File{Path: path, Content: content, MayReplace: func(text string) error {
		var fields struct {
			Index, Rate, Due, Replies *int
			Problems                  []json.RawMessage
		}
		switch err := json.Unmarshal([]byte(text), &fields); {
		case err != nil || fields.Index == nil || fields.Rate == nil || fields.Due == nil || fields.Replies == nil:
			return errors.New("it is not what `kneepoint load` saves")
		case *fields.Due == 0:
			return nil
		case len(part.Problems) > 0 && len(fields.Problems) == 0:
			return errors.New("it holds a valid measurement, and this one is invalid")
		case *fields.Index != part.Index || *fields.Rate != part.Rate:
			return fmt.Errorf("it holds another measurement, of part %d at %d requests/s", *fields.Index, *fields.Rate)
		}
		return nil
	}}
}
