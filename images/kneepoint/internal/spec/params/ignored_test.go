package params

import (
	"slices"
	"testing"
)

func TestConditionalParametersAreTheTemplates(t *testing.T) {
	for _, use := range conditions() {
		for _, name := range use.Uses {
			if _, known := Defaults()[name]; !known {
				t.Errorf("there is no parameter %s", name)
			}
		}
		chooser := Parameters()[slices.IndexFunc(Parameters(), func(p Parameter) bool { return p.Name == use.When })]
		for _, value := range use.Is {
			if value != chooser.Default && !slices.Contains(chooser.Enum, value) && (use.When != "app" || (value != ownApp && CheckApp(value) != nil)) {
				t.Errorf("%s can't be %s", use.When, value)
			}
		}
	}
}

func TestOfAWholeFormOnlyChangedParametersAreNamed(t *testing.T) {
	form := defaultsOf(Form())
	form["repeats"] = "5"
	p, _ := Parse(form)
	if got, want := ignored(p, form), []string{"search=adaptive ignores repeats, which only search=sweep uses."}; !slices.Equal(got, want) {
		t.Error(got)
	}
}

func TestHelmImageIsIgnoredWithoutAChart(t *testing.T) {
	for stores, notes := range map[string]int{"official": 1, "bitnami": 0} {
		given := map[string]string{"stores": stores, "mongodb": "sharded", "helm-image": "example.com/helm:3"}
		if p, _ := Parse(given); len(ignored(p, given)) != notes {
			t.Errorf("stores=%s gives %q", stores, ignored(p, given))
		}
	}
}
