package load

import (
	"fmt"
	"strings"
	"testing"
)

func TestLongOutputKeepsItsStartAndEnd(t *testing.T) {
	records := 0
	o := &output{limit: mostLogBytes, onRecord: func([]byte) { records++ }}
	_, _ = fmt.Fprint(o, "first\n", strings.Repeat("reconnect_socket\n", 100_000), "report\n")
	for i := range 20_000 {
		_, _ = fmt.Fprint(o, "knee") // A line may come in pieces.
		_, _ = fmt.Fprintf(o, "point {\"now\":%d}\n", i)
	}
	_, _ = fmt.Fprint(o, "kneepoint {\"cut")
	log, messages := o.finish()
	if len(log) < mostLogBytes || len(log) > mostLogBytes+100 || records != 20_000 || strings.Contains(messages, "kneepoint") {
		t.Errorf("kept %d bytes, %d records and the messages %q", len(log), records, messages)
	}
	for _, want := range []string{"first\n", "came 99997 more times)\nreport\n", "bytes are left out", "19999}\nkneepoint {\"cut"} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q", want)
		}
	}
}
