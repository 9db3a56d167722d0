package record

import (
	"encoding/json"
	"errors"
	"fmt"
)

// JSON returns result.json.
func (r Result) JSON() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", "  ")
	return append(data, '\n'), err
}

func Decode(data []byte) (Result, error) {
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
	parsed.migrate()
	return parsed, nil
}
