package deploy

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// sampleLua has the layout of upstream's Lua, which the tests can't download.
var sampleLua = archivedFiles{
	"socialNetwork/gen-lua/stub.lua":                                       []byte("return 'stub'\n"),
	"socialNetwork/nginx-web-server/lua-scripts/wrk2-api/post/compose.lua": []byte("return 'compose'\n"),
	"socialNetwork/docker/openresty-thrift/lua-thrift/Thrift.lua":          []byte("return 'thrift'\n"),
	"socialNetwork/media-frontend/lua-scripts/get-media.lua":               []byte("return 'media'\n"),
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one with %q", err, words)
	}
}

// parameters reads "name=value name=value".
func parameters(text string) map[string]string {
	values := map[string]string{}
	for _, pair := range strings.Fields(text) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return values
}

func options(t *testing.T, text string) spec.Deployment {
	t.Helper()
	o, problems := params.ParseDeployment(nil, parameters(text))
	must(t, errors.Join(problems...))
	o.Namespace = "run-7"
	return o
}

func writeFiles(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, contents := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o644))
	}
	return dir
}

func archive(t *testing.T, prefix string, files archivedFiles) []byte {
	t.Helper()
	var buffer bytes.Buffer
	zipped := gzip.NewWriter(&buffer)
	writer := tar.NewWriter(zipped)
	for name, contents := range files {
		must(t, writer.WriteHeader(&tar.Header{Name: prefix + name, Size: int64(len(contents)), Mode: 0o644}))
		_, err := writer.Write(contents)
		must(t, err)
	}
	must(t, errors.Join(writer.Close(), zipped.Close()))
	return buffer.Bytes()
}

func serve(t *testing.T, status int, body []byte) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/source.tar.gz"
}

// rendering is the output of a render, indexed for assertions. A StatefulSet is read as a Deployment, whose fields
// of interest are the same.
type rendering struct {
	objects   []*unstructured.Unstructured
	workloads map[string]appsv1.Deployment
	services  map[string]corev1.Service
	// data holds ConfigMaps and decoded Secrets, by Kind/name.
	data map[string]map[string]string
}

func mustRender(t *testing.T, o spec.Deployment) rendering {
	t.Helper()
	if o.App == "upstream" {
		o.UpstreamSource = serve(t, http.StatusOK, archive(t, "DeathStarBench-6ecb097/", sampleLua))
	}
	objects, err := render(t.Context(), o, sampleManifests(o))
	must(t, err)
	return index(t, objects)
}

func index(t *testing.T, objects []*unstructured.Unstructured) rendering {
	t.Helper()
	r := rendering{objects, map[string]appsv1.Deployment{}, map[string]corev1.Service{}, map[string]map[string]string{}}
	for _, object := range objects {
		switch kind, name := object.GetKind(), object.GetName(); kind {
		case "Deployment":
			r.workloads[name] = typed[appsv1.Deployment](t, object)
		case "StatefulSet":
			set := typed[appsv1.StatefulSet](t, object)
			r.workloads[name] = appsv1.Deployment{
				TypeMeta: set.TypeMeta, ObjectMeta: set.ObjectMeta,
				Spec: appsv1.DeploymentSpec{Replicas: set.Spec.Replicas, Selector: set.Spec.Selector, Template: set.Spec.Template},
			}
		case "Service":
			r.services[name] = typed[corev1.Service](t, object)
		case "ConfigMap", "Secret":
			data, _, err := unstructured.NestedStringMap(object.Object, "data")
			must(t, err)
			for key, value := range data {
				if kind == "Secret" {
					decoded, err := base64.StdEncoding.DecodeString(value)
					must(t, err)
					data[key] = string(decoded)
				}
			}
			r.data[kind+"/"+name] = data
		}
	}
	return r
}

// typed fails on a field that the kind doesn't have, as the API server would.
func typed[T any](t *testing.T, object *unstructured.Unstructured) T {
	t.Helper()
	var value T
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &value, true))
	return value
}

func (r rendering) pod(name string) corev1.PodSpec { return r.workloads[name].Spec.Template.Spec }

func (r rendering) replicas(name string) int { return int(*r.workloads[name].Spec.Replicas) }

func (r rendering) env(workload, name string) string {
	for _, variable := range r.pod(workload).Containers[0].Env {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}

func (r rendering) affinity(name string) []corev1.NodeSelectorRequirement {
	return r.pod(name).Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchExpressions
}

const frontend, keeper = "nginx-thrift", "keeper"

func sampleManifests(o spec.Deployment) spec.Manifests {
	manifests := o.Application().Deploy
	manifests.Archive.Checksum = sampleLua.checksum()
	return manifests
}
