package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
)

func next(input string, args ...string) (string, error) {
	var out strings.Builder
	cmd := searchCommand()
	cmd.SetArgs(append([]string{"next"}, args...))
	cmd.SetIn(strings.NewReader(input))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	err := cmd.Execute()
	return out.String(), err
}

func TestAScriptCanDriveASearch(t *testing.T) {
	var trials []string
	for range 60 {
		out, err := next(`{"start_rps":5000,"duration_s":300,"rate_step":10,"trials":[`+strings.Join(trials, ",")+`]}`, "-o", "json")
		var step struct {
			Done      bool
			Rate      int
			DurationS int `json:"duration_s"`
			Knee      struct {
				RPS, Low, High float64
				Bound          string
			}
		}
		if err != nil || json.Unmarshal([]byte(out), &step) != nil {
			t.Fatal(out, err)
		}
		if knee := step.Knee; step.Done {
			if knee.Bound != "exact" || knee.Low > 12345 || knee.High < 12345 || knee.RPS < 12200 || knee.RPS > 12500 {
				t.Errorf("got %s", out)
			}
			return
		}
		verdict := map[bool]string{true: "pass", false: "fail"}[step.Rate <= 12345]
		trials = append(trials, fmt.Sprintf(`{"rate":%d,"duration_s":%d,"verdict":%q}`, step.Rate, step.DurationS, verdict))
	}
	t.Error("the search did not end")
}

func TestInputMayHaveUnitsAndTrialsMayHaveMoreFields(t *testing.T) {
	const input = `{"start_rps":"5k","duration_s":"5m","max_rps":9000.5,"rate_step":null,
		"trials":[{"rate":5000.0,"duration_s":"20","verdict":"PASS","p99_ms":4}]}`
	for format, want := range map[string]string{
		"json": `{"done":false,"rate":9000,"duration_s":20,"phase":"probe"}` + "\n",
		"text": "Next: 9000 requests/s for 20 s (probe)\n",
	} {
		if out, err := next(input, "-o", format); err != nil || out != want {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
	}
}

func TestLanesGiveSeveralRates(t *testing.T) {
	const input = `{"start_rps":1000,"duration_s":300,"lanes":"3","precision":"10%","trials":[]}`
	for format, want := range map[string]string{
		"json": `{"done":false,"rate":1000,"rates":[1000,1414,2000],"duration_s":20,"phase":"probe"}` + "\n",
		"text": "Next: 1000, 1414, 2000 requests/s for 20 s (probe)\n",
	} {
		if out, err := next(input, "-o", format); err != nil || out != want {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	const head = `{"start_rps":5000,"duration_s":300,`
	for input, want := range map[string]string{
		"":                                  "empty",
		"[]":                                "JSON object",
		"{\n\"start_rps\":,}":               "line 2",
		`{"duration_s":300}`:                "start_rps is missing",
		`{"start_rps":0,"duration_s":300}`:  "start_rps is missing or zero",
		`{"start_rps":"","duration_s":300}`: "start_rps: the value is empty",
		`{"start_rps":5,"duration_s":-1}`:   "negative",
		head + `"max_rate":9}`:              `unknown field "max_rate"`,
		head + `"max_rps":0.5}`:             "max_rps",
		head + `"max_rps":5,"rate_step":9}`: "max_rps: 5 is below",
		head + `"max_trials":"x"}`:          `max_trials: "x" is not a number`,
		head + `"lanes":17}`:                "lanes: ",
		head + `"precision":10}`:            "with its sign (10%)",
		head + `"precision":0.001}`:         "precision: must be from 0.5% to 50%, not 0.1%",
		head + `"trials":[{"rate":5,"duration_s":20,"verdict":"pass","lane":17}]}`: "trial 1: the lane must be from 1 to 16",
		head + `"strategy":5}`:                          "strategy: must be a string",
		head + `"strategy":"quick"}`:                    `strategy: unknown strategy "quick"`,
		head + `"rates":[1.5]}`:                         "rates: must be a list of whole numbers",
		head + `"sla":"2s"}`:                            "sla: must be an object",
		head + `"trials":[`:                             "line 1 is not valid JSON",
		head + `"trials":[5]}`:                          "list of objects",
		head + `"trials":[{},{"lost":"yes"}]}`:          "trial 2: lost: must be true or false",
		head + `"trials":{}}`:                           "list of objects",
		head + `"trials":[{"rate":5,"duration_s":20}]}`: "trial 1: verdict is missing",
		head + `"trials":[{"rate":5,"duration_s":20,"verdict":"maybe"}]}`:  `trial 1: unknown verdict "maybe"`,
		head + `"trials":[{"rate":"x","duration_s":20,"verdict":"pass"}]}`: "trial 1: rate",
	} {
		if out, err := next(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %q", input, out, err, want)
		}
	}
}
