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
	"kneepoint/images/kneepoint/internal/nodebench"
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

// Open reads a whole run of any kind from a result.json, from its folder, or from stdin if path is "-".
func Open(path string, stdin io.Reader) (record.Saved, error) {
	path = FileIn(path)
	text, err := textfile.ReadFrom(path, stdin)
	if err != nil {
		return nil, err
	}
	saved, err := ParseAny([]byte(text))
	search, isSearch := saved.(record.Result)
	switch kind := KindOf(text); {
	case kind == Empty:
		err = errors.New("the file is empty")
	case kind == NotJSON:
		err = errors.New("not a result.json, which starts with {: for a spreadsheet, use kneepoint analyze or compare")
	case err != nil:
	case saved.Common().Run == "":
		err = errors.New("the result is damaged: it lacks its run")
	case isSearch && search.Plan.Load.SLA.LatencyMS <= 0:
		err = errors.New("the result is damaged: it lacks its plan")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return saved, nil
}

// ParseAny reads a result.json. It refuses one that is past a limit, or whose knee contradicts its trials.
func ParseAny(data []byte) (record.Saved, error) {
	saved, err := nodebench.Decode(data)
	if err != nil {
		return nil, err
	}
	if err := knee.CheckSaved(saved.Common()); err != nil {
		return nil, fmt.Errorf("the result is damaged: %w; fetch it again with `kneepoint runs get`", err)
	}
	return saved, nil
}

// Parse is ParseAny for a caller that wants trials.
func Parse(data []byte) (record.Result, error) {
	saved, err := ParseAny(data)
	if err != nil {
		return record.Result{}, err
	}
	return saved.Common(), nil
}
