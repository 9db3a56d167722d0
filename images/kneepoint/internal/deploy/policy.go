package deploy

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/policies"
)

// CheckPolicies returns an error that lists every violation, or nil if there is none.
func CheckPolicies(ctx context.Context, objects []*unstructured.Unstructured) error {
	options := []func(*rego.Rego){rego.Query("data.main.deny[message]")}
	for _, name := range lo.Must(fs.Glob(policies.Files, "*.rego")) {
		if !strings.HasSuffix(name, "_test.rego") {
			options = append(options, rego.Module(name, string(lo.Must(policies.Files.ReadFile(name)))))
		}
	}
	query, err := rego.New(options...).PrepareForEval(ctx)
	if err != nil {
		return fmt.Errorf("loading the policies: %w", err)
	}
	var violations []string
	for _, object := range objects {
		results, err := query.Eval(ctx, rego.EvalInput(object.Object))
		if err != nil {
			return fmt.Errorf("checking %s/%s: %w", object.GetKind(), object.GetName(), err)
		}
		for _, result := range results {
			violations = append(violations, fmt.Sprint(result.Bindings["message"]))
		}
	}
	if len(violations) == 0 {
		return nil
	}
	slices.Sort(violations)
	return fmt.Errorf("the manifests break the policies:\n  %s", strings.Join(violations, "\n  "))
}
