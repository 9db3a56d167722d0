package page

import "testing"

func TestABoxLeavesOutOnlyAGoImportPath(t *testing.T) {
	for name, want := range map[string]string{
		"github.com/a/b-c/rpc.(*Server).Serve": "rpc.(*Server).Serve",
		"slices.Sort[net/http.Header]":         "slices.Sort[net/http.Header]",
		"kworker/0:1":                          "kworker/0:1",
		"Matrix::operator/":                    "Matrix::operator/",
	} {
		if got := (box{Frame: Frame{Name: name}}).Label(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
