package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/plumbing/textfile"
)

func refusal(command *cobra.Command, stdin io.Reader, args ...string) string {
	command.SilenceUsage, command.SilenceErrors = true, true
	command.SetIn(stdin)
	command.SetOut(io.Discard)
	command.SetArgs(args)
	return fmt.Sprint(command.Execute())
}

// readers are the commands that take a file, which comes after their arguments.
func readers(t *testing.T) map[string]func(stdin io.Reader, file string) string {
	grafana := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a refused file was published") }))
	t.Cleanup(grafana.Close)
	reader := func(command func() *cobra.Command, args ...string) func(io.Reader, string) string {
		return func(stdin io.Reader, file string) string { return refusal(command(), stdin, append(args, file)...) }
	}
	return map[string]func(io.Reader, string) string{
		"trial read":  reader(trialCommand, "read", "--rate=100"),
		"analyze":     reader(analyzeCommand, "--sla=1s"),
		"compare":     reader(compareCommand),
		"report":      reader(reportCommand),
		"publish":     reader(publishCommand, "--grafana-url", grafana.URL),
		"search next": reader(searchCommand, "next"),
	}
}

func TestEveryCommandRefusesAFileThatIsTooLarge(t *testing.T) {
	sparse := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(os.WriteFile(sparse, nil, 0o600), os.Truncate(sparse, textfile.MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	for name, read := range readers(t) {
		if got := read(nil, sparse); !strings.Contains(got, "huge: the text is larger than 64 MiB") {
			t.Errorf("%s: %s", name, got)
		}
	}
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestEndlessInputIsCutOff(t *testing.T) {
	if got := readers(t)["search next"](endless{}, "-"); !strings.Contains(got, "standard input: the text is larger than 64 MiB") {
		t.Error(got)
	}
}

func TestTooManyTrialsOrSystemsAreRefused(t *testing.T) {
	const tooManyTrials = "the limit is 10000 trials"
	trials := `"trials":[` + strings.Repeat("{},", 100_000) + "{}]}"
	saved := `{"schema_version":1,"run":"a","plan":{"load":{"sla":{"latency_ms":1}}},` + trials
	for _, c := range []struct{ command, text, want string }{
		{"search next", `{"start_rps":1,"duration_s":1,` + trials, tooManyTrials},
		{"analyze", "rate,p99_ms\n" + strings.Repeat("1,1\n", 100_001), tooManyTrials},
		{"analyze", saved, tooManyTrials},
		{"compare", saved, tooManyTrials},
		{"report", saved, tooManyTrials},
		{"publish", saved, tooManyTrials},
		{"compare", "name,rps\n" + strings.Repeat("a,1\n", 1001), "line 1002: the limit is 1000 systems"},
	} {
		if got := readers(t)[c.command](strings.NewReader(c.text), "-"); !strings.Contains(got, c.want) {
			t.Errorf("%s of %.30q: %.200s", c.command, c.text, got)
		}
	}
}

func TestTheFilesOfAComparisonShareTheLimits(t *testing.T) {
	dense := filepath.Join(t.TempDir(), "dense.json")
	if err := os.WriteFile(dense, []byte(`{"schema_version":1,"trials":[`+strings.Repeat("{},", 9000)+"{}]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for count, want := range map[int]string{40: "with the files before it: there is too much JSON", 1001: "from 1 to 1000 files"} {
		if got := refusal(compareCommand(), nil, slices.Repeat([]string{dense}, count)...); !strings.Contains(got, want) {
			t.Errorf("%d files: %.200s", count, got)
		}
	}
}

func TestTooManyKindsOfNodeAreRefused(t *testing.T) {
	var nodes []string
	for cpus := range 101 {
		nodes = append(nodes, fmt.Sprintf(`{"cpus":%d}`, cpus))
	}
	saved := `{"schema_version":1,"plan":{"node_benchmarks":{}},"nodes":{"measured":[` + strings.Join(nodes, ",") + "]}}"
	if got := readers(t)["compare"](strings.NewReader(saved), "-"); !strings.Contains(got, "the limit is 100 kinds of node") {
		t.Error(got)
	}
}
