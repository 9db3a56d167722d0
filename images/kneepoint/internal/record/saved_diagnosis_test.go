package record_test

import (
	"testing"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/record"
)

func TestTheSavedDiagnosisStandsOnlyWhereTheTrialsLackFigures(t *testing.T) {
	saved := &record.Diagnosis{Cause: "network", Sentence: "As saved."}
	for name, hasFigures := range map[string]bool{"v1-bracket-k6.json": false, "v1-node-benchmarks.json": false, "v1-explained-k6.json": true} {
		run, err := results.Parse([]byte(fileText(t, "testdata/"+name)))
		if err != nil {
			t.Fatal(err)
		}
		if run.Diagnosis = nil; (diagnosis.Of(run) != nil) != hasFigures {
			t.Errorf("%s with no saved diagnosis gives %+v", name, diagnosis.Of(run))
		}
		if run.Diagnosis = saved; (diagnosis.Of(run) != saved) != hasFigures {
			t.Errorf("%s gives %+v", name, diagnosis.Of(run))
		}
		if compared, found := diagnosis.CompareLoads(run); found != hasFigures || (found && compared.Light.Rate >= compared.Heavy.Rate) {
			t.Errorf("%s: trials %d and %d were compared", name, compared.Light.Number, compared.Heavy.Number)
		}
	}
}
