package record_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"k8s.io/apimachinery/pkg/api/resource"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

const schemaPath = "../../../../docs/reference/result.schema.json"

var updateSchema = flag.Bool("update", false, "rewrite docs/reference/result.schema.json")

// inferSchema describes exactly what this build writes.
func inferSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	oneOf := func(values ...any) *jsonschema.Schema { return &jsonschema.Schema{Type: "string", Enum: values} }
	schema, err := jsonschema.For[nodebench.Stored](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[resource.Quantity](): {Type: "string"},
		reflect.TypeFor[json.RawMessage]():   {Type: "object"},
		reflect.TypeFor[record.Status]():     oneOf(string(record.Running), string(record.Complete), string(record.Incomplete)),
		reflect.TypeFor[record.Bound]():      oneOf(string(record.Exact), string(record.AtLeast), string(record.Below)),
		reflect.TypeFor[record.Verdict]():    oneOf(string(record.Pass), string(record.Fail), string(record.Invalid)),
	}})
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// publishedSchema also fits earlier and later releases, which have fewer or more fields.
func publishedSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema := inferSchema(t)
	loosen(schema)
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "Kneepoint result"
	schema.Description = "One run's result.json. A figure that wasn't measured is null or absent. " +
		"Generated from the Go types by `make docs`."
	schema.Required = []string{"schema_version", "run", "status", "knee", "plan", "trials"}
	schema.Properties["schema_version"].Minimum = new(1.0)
	schema.Properties["schema_version"].Maximum = new(float64(record.SchemaVersion))
	schema.Properties["knee"].Required = []string{"rps", "low", "high", "bound", "method"}
	schema.Properties["trials"].Items.Required = []string{"trial", "phase", "rate", "duration_s", "verdict", "achieved_rps", "p99_ms"}
	return schema
}

func loosen(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if schema.Properties != nil {
		schema.Required, schema.AdditionalProperties = nil, nil
	} else if schema.Type == "object" {
		// Go writes a nil map as null.
		schema.Type, schema.Types = "", []string{"null", "object"}
	}
	for _, property := range schema.Properties {
		loosen(property)
	}
	loosen(schema.Items)
	loosen(schema.AdditionalProperties)
}

func validate(t *testing.T, schema *jsonschema.Schema, text string) error {
	t.Helper()
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	var instance any
	if err := json.Unmarshal([]byte(text), &instance); err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(instance)
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func schemaOnDisk(t *testing.T) *jsonschema.Schema {
	t.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(fileText(t, schemaPath)), &schema); err != nil {
		t.Fatal(err)
	}
	return &schema
}

func TestTheSchemaIsUpToDate(t *testing.T) {
	data, err := json.MarshalIndent(publishedSchema(t), "", "  ")
	if data = append(data, '\n'); err == nil && *updateSchema {
		err = os.WriteFile(schemaPath, data, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if fileText(t, schemaPath) != string(data) {
		t.Error("docs/reference/result.schema.json is out of date: run `make docs`")
	}
}

func TestSavedResultsFitTheSchema(t *testing.T) {
	for path, text := range savedResults(t) {
		if err := validate(t, schemaOnDisk(t), text); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		// The exact schema allows no unknown field, so this shows that it names each as encoding/json does.
		run, parseErr := results.ParseAny([]byte(text))
		written, writeErr := record.JSON(run)
		if parseErr != nil || writeErr != nil {
			t.Fatal(parseErr, writeErr)
		}
		if err := validate(t, inferSchema(t), string(written)); err != nil {
			t.Errorf("%s, written again: %v", path, err)
		}
	}
	justStarted, err := record.JSON(record.Result{SchemaVersion: record.SchemaVersion, Status: record.Running})
	if err == nil {
		err = validate(t, schemaOnDisk(t), string(justStarted))
	}
	if err != nil {
		t.Errorf("a run with no knee and no trials: %v", err)
	}
}

func TestTheSchemaAllowsNewFieldsButNotWrongOnes(t *testing.T) {
	saved := fileText(t, "testdata/v1-bracket-k6.json")
	for _, c := range []struct {
		old, new string
		valid    bool
	}{
		{`"rps": 400,`, `"rps": 400, "added_later": [1],`, true},
		{`"rps": 400,`, `"rps": "400",`, false},
		{`"rps": 400,`, ``, false},
		{`"bound": "exact"`, `"bound": "roughly"`, false},
		{`"verdict": "pass"`, `"verdict": "ok"`, false},
		{`"schema_version": 1`, `"schema_version": 99`, false},
	} {
		if !strings.Contains(saved, c.old) {
			t.Fatalf("the result has no %s", c.old)
		}
		if err := validate(t, schemaOnDisk(t), strings.Replace(saved, c.old, c.new, 1)); (err == nil) != c.valid {
			t.Errorf("with %q for %q: got %v", c.new, c.old, err)
		}
	}
}
