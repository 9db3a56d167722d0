package record

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"kneepoint/images/kneepoint/internal/spec"
)

// Limits on a result's JSON. A trial on one node has about 460 values, of which 60 are objects or lists,
// each further node adds about 15, and a timeline up to 1,500.
// The file's size alone would not do: "{}," takes hundreds of bytes once decoded.
const (
	MaxValues  = 2_000_000
	MaxObjects = 300_000
	// MaxEntries caps one list or object, such as the trials.
	MaxEntries = spec.HistoryLimit
	MaxDepth   = 32
	// MaxTextBytes caps one string. It is all that a ConfigMap holds.
	MaxTextBytes = 1 << 20
)

// Size is how much the JSON that it has been shown holds.
type Size struct{ values, objects int }

// Add counts a result's JSON without decoding it, and fails as soon as a limit is passed.
// It leaves bad syntax to the decoder, which checks that before it builds anything.
func (s *Size) Add(data []byte) error {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		start := tokens.InputOffset()
		token, err := tokens.ReadToken()
		depth := tokens.StackDepth()
		if err != nil || depth == 0 {
			return nil
		}
		// In an object, names and values are counted alike.
		within, entries := tokens.StackIndex(depth)
		isName := within == '{' && entries%2 == 1
		if within == '{' {
			entries /= 2
		}
		switch kind := token.Kind(); {
		case kind == '{' || kind == '[' || (kind == 'n' && within == '['):
			// A null in a list is decoded as an empty object.
			s.objects++
			s.values++
		case kind != '}' && kind != ']' && !isName:
			s.values++
		}
		switch {
		case entries > MaxEntries && tokens.StackPointer().Parent() == "/trials":
			return CheckHistory(int(entries))
		case entries > MaxEntries:
			return fmt.Errorf("%q has too many entries: the limit is %d", strings.TrimPrefix(string(tokens.StackPointer().Parent()), "/"), MaxEntries)
		case depth > MaxDepth:
			return fmt.Errorf("the JSON is nested too deeply: the limit is %d levels", MaxDepth)
		case tokens.InputOffset()-start > MaxTextBytes:
			return fmt.Errorf("%q is too long: the limit is %d MiB", strings.TrimPrefix(string(tokens.StackPointer()), "/"), MaxTextBytes>>20)
		case s.values > MaxValues || s.objects > MaxObjects:
			return fmt.Errorf("there is too much JSON: the limit is %d values, of which %d may be objects or lists", MaxValues, MaxObjects)
		}
	}
}

// CheckHistory refuses a file of too many trials.
func CheckHistory(trials int) error {
	if trials > spec.HistoryLimit {
		return fmt.Errorf("the limit is %d trials in a file", spec.HistoryLimit)
	}
	return nil
}
