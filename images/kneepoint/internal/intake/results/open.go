// Package results recognises and opens saved runs, for every command that takes a result.json.
package results

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/record"
)

// Kind is what a text holds, as far as that shows without decoding it.
type Kind int

// The kinds.
const (
	Empty Kind = iota
	// NotJSON is a table or a log.
	NotJSON
	// OtherJSON is a search's history, a k6 summary, or a result that is too damaged to recognise.
	OtherJSON
	Result
)

// KindOf tells a result.json from the other files that commands take.
func KindOf(text string) Kind {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return Empty
	case text[0] != '{':
		return NotJSON
	case strings.Contains(text, `"schema_version"`) && strings.Contains(text, `"trials"`):
		return Result
	}
	return OtherJSON
}

// FileIn returns the result.json of a folder, and any other path as it is.
func FileIn(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, "result.json")
	}
	return path
}

// Open reads a whole run from a result.json, from its folder, or from stdin if path is "-".
func Open(path string, stdin io.Reader) (record.Result, error) {
	path = FileIn(path)
	text, err := textfile.ReadFrom(path, stdin)
	if err != nil {
		return record.Result{}, err
	}
	saved, err := parseRun(text)
	if err != nil {
		return record.Result{}, fmt.Errorf("%s: %w", path, err)
	}
	return saved, nil
}

func parseRun(text string) (record.Result, error) {
	switch KindOf(text) {
	case Empty:
		return record.Result{}, errors.New("the file is empty")
	case NotJSON:
		return record.Result{}, errors.New("not a result.json, which starts with {: for a spreadsheet, use kneepoint analyze or compare")
	}
	saved, err := Parse([]byte(text))
	switch {
	case err != nil:
	case saved.Run == "":
		err = errors.New("the result is damaged: it lacks its run")
	case saved.Plan.Load.SLA.LatencyMS <= 0 && !saved.IsNodeBenchmarks():
		err = errors.New("the result is damaged: it lacks its plan")
	}
	return saved, err
}

// Parse reads a result.json. It refuses one that is past a limit, or whose knee contradicts its trials.
func Parse(data []byte) (record.Result, error) {
	parsed, err := record.Decode(data)
	if err != nil {
		return record.Result{}, err
	}
	if err := knee.CheckSaved(parsed); err != nil {
		return record.Result{}, fmt.Errorf("the result is damaged: %w; fetch it again with `kneepoint runs get`", err)
	}
	return parsed, nil
}
