package result_test

import (
	"testing"

	"kneepoint/images/kneepoint/internal/result"
)

func TestTheSavedDiagnosisStandsOnlyWhereTheTrialsLackFigures(t *testing.T) {
	saved := &result.Diagnosis{Cause: "network", Sentence: "As saved."}
	for name, hasFigures := range map[string]bool{"v1-bracket-k6.json": false, "v1-node-benchmarks.json": false, "v1-explained-k6.json": true} {
		run, err := result.Parse([]byte(fileText(t, "testdata/"+name)))
		if err != nil {
			t.Fatal(err)
		}
		if run.Diagnosis = nil; (run.Diagnose() != nil) != hasFigures {
			t.Errorf("%s with no saved diagnosis gives %+v", name, run.Diagnose())
		}
		if run.Diagnosis = saved; (run.Diagnose() != saved) != hasFigures {
			t.Errorf("%s gives %+v", name, run.Diagnose())
		}
		if compared, found := run.CompareLoads(); found != hasFigures || (found && compared.Light.Rate >= compared.Heavy.Rate) {
			t.Errorf("%s: trials %d and %d were compared", name, compared.Light.Number, compared.Heavy.Number)
		}
	}
}
