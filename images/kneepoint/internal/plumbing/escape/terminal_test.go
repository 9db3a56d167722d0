package escape_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
)

func TestControlCharactersAreSpeltOut(t *testing.T) {
	if got, want := escape.Visible("a\x1b[2J\r\u009b\u202eµs\tb\n"), `a\u001b[2J\u000d\u009b\u202eµs`+"\tb\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	const name = "a\\\u009b\x7f"
	encoded, _ := json.Marshal(name)
	var reread string
	if err := json.Unmarshal([]byte(escape.Visible(string(encoded))), &reread); err != nil || reread != name {
		t.Errorf("JSON changed to %q: %v", reread, err)
	}
}

func TestAMessageKeepsItsPlaceAndItsRemedy(t *testing.T) {
	const plain = "the run can't start:\n  - sla: \"2\" has no unit\n  - write 2s"
	if got := escape.Message(plain); got != plain {
		t.Errorf("a short message became %q", got)
	}
	for _, c := range []struct {
		value   string
		longest int
	}{
		{fmt.Sprintf("%q", strings.Repeat("é \"", 100_000)), 150},
		{fmt.Sprintf("%q", strings.Repeat("a b", 100)), 150},
		{strings.Repeat("\x1b\xff", 100_000), 350},
		{strings.Repeat("é ", 100_000), 1050},
		{strings.Repeat("a\n", 100_000), 200},
	} {
		got := escape.Message("line 2: " + c.value + " is no number; write 5")
		if len(got) > c.longest || !strings.HasPrefix(got, "line 2: ") || !strings.HasSuffix(got, " is no number; write 5") ||
			strings.Contains(got, "\x1b") || !utf8.ValidString(got) {
			t.Errorf("%.20q gives %d bytes: %.400q", c.value, len(got), got)
		}
	}
}
