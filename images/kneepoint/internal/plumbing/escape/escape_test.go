package escape_test

import (
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
)

func rendered(t *testing.T, markdown string) string {
	t.Helper()
	var out strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "\u200b", "")
}

func TestMarkdownShowsTextAsItIs(t *testing.T) {
	for _, text := range []string{
		"a | b", `a \| b\`, "*bold* _it_ ~~gone~~ `code`", "[x](http://example.com) ![y](z)", "<b>x</b> <!-- y", "&amp; &#35;",
		"# one", "> two", "- three", "+ four", "1. five", "22) six", "---", "-", "===", "[ ] task", "$x$", "-5% and 1.5",
		"https://example.com", "www.example.com", "me@example.com", "```",
	} {
		escaped := escape.Markdown(text)
		for frame, element := range map[string]string{"%": "p", "- %": "li", "## %": "h2", "| h |\n|---|\n| % |": "td"} {
			got := rendered(t, strings.Replace(frame, "%", escaped, 1))
			_, inside, _ := strings.Cut(got, "<"+element+">")
			inside, _, _ = strings.Cut(inside, "</"+element+">")
			if strings.Contains(inside, "<") || html.UnescapeString(inside) != text {
				t.Errorf("%q in %q became %s", text, frame, got)
			}
		}
	}
}

func TestMarkdownIsOneLineAndNotifiesNobody(t *testing.T) {
	got := escape.Markdown("    ask @team\r\n\nabout #12, GH-3 :tada: mongo:8.0")
	want := `ask @&#8203;team about \#&#8203;12, GH-&#8203;3 :&#8203;tada: mongo:8.0`
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestCodeCannotLeaveItsFence(t *testing.T) {
	if got := rendered(t, escape.Fenced("a\n````\n# b")); got != "<pre><code>a\n````\n# b\n</code></pre>" {
		t.Error(got)
	}
}

func TestCellsAreNeverFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-x": "'-x", "@SUM(A1)": "'@SUM(A1)", "\u00a0=1": "'\u00a0=1", "\tx": "'\tx", "＝1": "'＝1",
		"": "", "a=b": "a=b", "c7g.large": "c7g.large",
	} {
		if got := escape.Cell(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
