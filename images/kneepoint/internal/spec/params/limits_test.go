package params_test

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/spec/params"
)

func TestEachLimitIsReachedAndThenRefusedByName(t *testing.T) {
	for _, c := range []struct{ name, most, over, with, limit string }{
		{"start-rate", "1M", "1000001", "", "1000000"},
		{"max-rate", "1M", "1000001", "", "1000000"},
		{"rates", "1k,1M", "1k,1000001", "search=sweep", "1000000"},
		{"calibration-capacity", "1M", "1000001", "app=calibration", "1000000"},
		{"bracket-trials", "500", "501", "search=bracket", "500"},
		{"repeats", "500", "501", "search=sweep rates=1k", "500"},
		{"duration", "6h", "6h1s", "", "6h"},
		{"load-pods", "64", "65", "", "64"},
		{"users", "500000", "500001", "", "500000"},
		{"posts-per-user", "1000", "1001", "", "1000"},
		{"traces-per-trial", "10000", "10001", "", "10000"},
	} {
		values, _ := params.ParseAssignments(append(strings.Fields(c.with), c.name+"="+c.most))
		mustParse(t, values)
		values[c.name] = c.over
		if _, problems := params.Parse(values); len(problems) != 1 || !names(problems, c.name) || !strings.Contains(problems.Error(), " "+c.limit) {
			t.Errorf("%s=%s gives %v", c.name, c.over, problems)
		}
	}
}
