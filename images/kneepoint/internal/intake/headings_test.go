package intake

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// A misspelt pattern, form or list in headings.yaml would leave an empty expression, which matches every heading.
func TestEveryNameInTheVocabularyIsKnown(t *testing.T) {
	for section, patterns := range map[string]any{"rates": rateHeading, "losses": lossHeading, "others": otherHeading} {
		if got, want := len(vocabulary.Patterns[section]), reflect.TypeOf(patterns).NumField(); got != want {
			t.Errorf("%s has %d patterns, and the code uses %d", section, got, want)
		}
		for field, value := range reflect.ValueOf(patterns).Fields() {
			if pattern := value.Interface().(*regexp.Regexp); pattern.MatchString("") || strings.Contains(pattern.String(), "(?:)") {
				t.Errorf("%s.%s is %s", section, field.Name, pattern)
			}
		}
	}
}
