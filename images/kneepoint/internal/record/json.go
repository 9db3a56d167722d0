package record

import (
	"encoding/json"
	"errors"
	"fmt"
)

// JSON returns result.json.
func JSON(r Saved) ([]byte, error) {
	data, err := json.MarshalIndent(r, "", "  ")
	return append(data, '\n'), err
}

// Decode reads a result.json into a record. It refuses one that is past a limit, or of a later format.
func Decode(data []byte, into any) error {
	var header struct {
		SchemaVersion *int `json:"schema_version"`
	}
	if err := new(Size).Add(data); err != nil {
		return err
	}
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return fmt.Errorf("not a Kneepoint result: %w", err)
	case header.SchemaVersion == nil || *header.SchemaVersion < 1:
		return errors.New("not a Kneepoint result: it has no schema_version")
	case *header.SchemaVersion > SchemaVersion:
		return fmt.Errorf("the result has format %d, and this build reads up to %d: use a newer kneepoint",
			*header.SchemaVersion, SchemaVersion)
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("the result is damaged: %w", err)
	}
	return nil
}
