// Package gzipjson packs a value as compressed JSON, so that more fits in a ConfigMap.
package gzipjson

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
)

// Pack returns the value's compressed JSON.
func Pack(value any) ([]byte, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(zipper).Encode(value), zipper.Close())
	return packed.Bytes(), err
}

// Unpack reads what Pack returned, and fails if its JSON is longer than mostBytes.
func Unpack(packed []byte, mostBytes int64, into any) error {
	unzipper, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	return json.NewDecoder(io.LimitReader(unzipper, mostBytes)).Decode(into)
}
