package cluster_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func unzip(t *testing.T, packed []byte) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))(t)))(t)
}

func parseJSON(t *testing.T, text []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// requireKept fails for each value that was saved, and is now missing or different. Fields may have been added.
func requireKept(t *testing.T, path string, saved, now any) {
	t.Helper()
	switch saved := saved.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range saved {
			if _, kept := fields[name]; !kept {
				t.Errorf("%s.%s is lost, and was %v", path, name, value)
				continue
			}
			requireKept(t, path+"."+name, value, fields[name])
		}
	case []any:
		items, isList := now.([]any)
		if !isList || len(items) != len(saved) {
			t.Errorf("%s had %d items, and is now %v", path, len(saved), now)
			return
		}
		for i := range saved {
			requireKept(t, fmt.Sprintf("%s[%d]", path, i), saved[i], items[i])
		}
	default:
		if saved != now {
			t.Errorf("%s was %v, and is now %v", path, saved, now)
		}
	}
}

func TestTheConfigMapsOfAnEarlierReleaseOpenWhole(t *testing.T) {
	var stored corev1.ConfigMapList
	if err := json.Unmarshal(unzip(t, must(os.ReadFile("testdata/dear-in-cluster.json.gz"))(t)), &stored); err != nil {
		t.Fatal(err)
	}
	client := fake.NewClientset()
	var header map[string]any
	var traces []byte
	trials := make([]any, 12)
	for _, item := range stored.Items {
		must(client.CoreV1().ConfigMaps("home").Create(t.Context(), &item, metav1.CreateOptions{}))(t)
		switch packed := item.BinaryData["content.json.gz"]; item.Labels[cluster.RecordLabel] {
		case "run":
			header = parseJSON(t, []byte(item.Data["run.json"])).(map[string]any)
		case "trial":
			trial := parseJSON(t, unzip(t, packed)).(map[string]any)
			trials[int(trial["trial"].(float64))-1] = trial
		case "traces":
			traces = unzip(t, packed)
		}
	}
	header["trials"] = trials

	runs, folder := cluster.NewRuns(client, "home"), t.TempDir()
	loaded := must(runs.Load(t.Context(), "dear"))(t)
	if err := runs.Export(t.Context(), loaded, folder); err != nil {
		t.Fatal(err)
	}
	exported := func(name string) []byte { return must(os.ReadFile(filepath.Join(folder, name)))(t) }
	requireKept(t, "result", header, parseJSON(t, exported("result.json")))
	if len(traces) == 0 || !bytes.Equal(bytes.TrimSpace(traces), exported("traces/trial-7.json")) {
		t.Error("the exported traces are not those that were saved")
	}

	want := must(results.Parse(unzip(t, must(os.ReadFile("../cli/testdata/runs/dear.json.gz"))(t))))(t).Knee
	run := must(results.Parse(exported("result.json")))(t)
	fromTrials := must(knee.Estimate(run.Plan.Search, knee.History(run)))(t)
	if !reflect.DeepEqual(loaded.Common().Knee, want) || !reflect.DeepEqual(run.Knee, want) || fromTrials.String() != want.String() {
		t.Errorf("loaded %v, exported %v, and the trials give %v; want %v", loaded.Common().Knee, run.Knee, fromTrials, want)
	}
}

func TestAWriteThatTimesOutIsNotTakenForDone(t *testing.T) {
	client := fake.NewClientset()
	client.PrependReactor("get", "configmaps", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, context.DeadlineExceeded
	})
	runs := cluster.NewRuns(client, "home")
	_, enqueueErr := runs.Enqueue(t.Context(), cluster.Claim{Run: "a"})
	for _, err := range []error{enqueueErr, runs.Update(t.Context(), "a", func(*record.Result) {})} {
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
}
