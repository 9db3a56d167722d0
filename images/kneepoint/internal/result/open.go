package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"kneepoint/images/kneepoint/internal/textfile"
)

// FileIn returns the result.json of a folder, and any other path as it is.
func FileIn(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, "result.json")
	}
	return path
}

// Open reads a whole run from a result.json, from its folder, or from stdin if path is "-".
func Open(path string, stdin io.Reader) (Result, error) {
	path = FileIn(path)
	text, err := textfile.ReadFrom(path, stdin)
	if err != nil {
		return Result{}, err
	}
	saved, err := parseRun(strings.TrimSpace(text))
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, err)
	}
	return saved, nil
}

func parseRun(text string) (Result, error) {
	switch {
	case text == "":
		return Result{}, errors.New("the file is empty")
	case text[0] != '{':
		return Result{}, errors.New("not a result.json, which starts with {: for a spreadsheet, use kneepoint analyze or compare")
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
func Parse(data []byte) (Result, error) {
	parsed, err := decode(data)
	if err != nil {
		return Result{}, err
	}
	if err := parsed.checkKnee(); err != nil {
		return Result{}, fmt.Errorf("the result is damaged: %w; fetch it again with `kneepoint runs get`", err)
	}
	return parsed, nil
}

func decode(data []byte) (Result, error) {
	var header struct {
		SchemaVersion *int `json:"schema_version"`
	}
	var parsed Result
	if err := new(Size).Add(data); err != nil {
		return parsed, err
	}
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return parsed, fmt.Errorf("not a Kneepoint result: %w", err)
	case header.SchemaVersion == nil || *header.SchemaVersion < 1:
		return parsed, errors.New("not a Kneepoint result: it has no schema_version")
	case *header.SchemaVersion > SchemaVersion:
		return parsed, fmt.Errorf("the result has format %d, and this build reads up to %d: use a newer kneepoint",
			*header.SchemaVersion, SchemaVersion)
	}
	if err := json.Unmarshal(data, &parsed); err != nil {
		return parsed, fmt.Errorf("the result is damaged: %w", err)
	}
	return parsed, nil
}
