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
	return checkAgainst(ctx, objects, slices.DeleteFunc(lo.Must(fs.Glob(policies.Files, "*.rego")), func(name string) bool {
		return strings.HasSuffix(name, "_test.rego")
	}))
}

// checkHarm applies only the policies that protect the cluster, and allows none of their exceptions.
func checkHarm(ctx context.Context, objects []*unstructured.Unstructured) error {
	noExceptions := rego.Module("exceptions.rego", "package main\nhost_access_allowed := set()")
	return checkAgainst(ctx, objects, []string{"pods.rego", "host_access.rego", "services.rego"}, noExceptions)
}

func checkAgainst(ctx context.Context, objects []*unstructured.Unstructured, files []string, options ...func(*rego.Rego)) error {
	options = append(options, rego.Query("data.main.deny[message]"))
	for _, name := range files {
		options = append(options, rego.Module(name, string(lo.Must(policies.Files.ReadFile(name)))))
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
