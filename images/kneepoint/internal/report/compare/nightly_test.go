package compare_test

import (
	"os"
	"testing"

	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/spec/params"
)

// argo lint checks the example's form, and not its parameters.
func TestTheNightlyExampleIsAPlanWithAGate(t *testing.T) {
	var cron struct {
		Spec struct {
			WorkflowSpec struct {
				Arguments struct {
					Parameters []struct{ Name, Value string }
				}
			}
		}
	}
	data, err := os.ReadFile("../../../../../workflows/examples/nightly.yaml")
	if err == nil {
		err = yaml.Unmarshal(data, &cron)
	}
	if err != nil {
		t.Fatal(err)
	}
	given := map[string]string{}
	for _, parameter := range cron.Spec.WorkflowSpec.Arguments.Parameters {
		given[parameter.Name] = parameter.Value
	}
	if parsed, problems := params.Parse(given); problems != nil || parsed.MinKneeRPS == 0 {
		t.Errorf("got a min-knee of %d, and %v", parsed.MinKneeRPS, problems)
	}
}
