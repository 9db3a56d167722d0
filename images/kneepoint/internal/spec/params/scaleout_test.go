package params_test

import (
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/spec/params"
	"kneepoint/workflows"
)

func TestParseSizes(t *testing.T) {
	if sizes, err := params.ParseSizes("[3, 1,2,2]"); err != nil || !slices.Equal(sizes, []int{1, 2, 3}) {
		t.Error(sizes, err)
	}
	for _, bad := range []string{"", "0,1", "1,two", "1.5", "1,2,3,4,5,6,7,8,9"} {
		if sizes, err := params.ParseSizes(bad); err == nil {
			t.Errorf("%q gives %v", bad, sizes)
		}
	}
}

func TestTheScaleOutTemplateHasTheDefaultSizes(t *testing.T) {
	template, err := workflows.Files.ReadFile("scale-out.yaml")
	if err != nil || !strings.Contains(string(template), "kneepoint.io/nodes-value: "+params.DefaultSizes+"\n") {
		t.Error("the template has other default sizes", err)
	}
}
