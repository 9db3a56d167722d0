package page_test

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/report/page"
)

func htmlOf(t *testing.T, blocks ...page.Block) string {
	t.Helper()
	content, err := page.Page{Title: "T", Sections: []page.Section{{Title: "Section", Blocks: blocks}}}.HTML()
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(string(content), "</style>")
	return body
}

func TestNumbers(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 1.5: "1.5", 4.2849: "4.28", 99.96: "100", 201.32: "201", 18000: "18,000", 1234567.8: "1,234,568",
		0.012345: "0.0123", -2.5: "-2.5", math.Inf(1): page.Absent,
	} {
		if got := page.Number(value); got != want {
			t.Errorf("%g gives %s, want %s", value, got, want)
		}
	}
}

func TestEveryBlockEscapesItsText(t *testing.T) {
	const x = "<x>"
	table := page.Table{Title: x, Caption: x, Columns: page.Columns(1, x)}
	table.Add(x).Remark = x
	for _, block := range []page.Block{
		page.Text(x), page.Note(x), page.Heading(x), page.List{x}, page.Headline{Label: x, Value: x, Unit: x, Detail: x},
		page.Stats{{Label: x, Value: x, Detail: x}}, page.Callout{Title: x, Text: x, Items: []string{x}}, page.Facts{{Name: x, Value: x}},
		page.Links{{Name: x, URL: "https://example.com/" + x}}, table,
		page.Bars{Title: x, Unit: x, Caption: x, Legend: []page.Key{{Name: x}}, Groups: []page.Group{{Label: x, Bars: []page.Bar{{Value: new(1.0), Text: x}}}}},
		page.Flame{Title: x, Caption: x, MostBoxes: 1, Legend: []page.Key{{Name: x}}, Root: page.Frame{Name: x, Detail: x, Value: 1}},
		page.Plot{Title: x, X: page.Axis{Label: x, Ticks: []page.Tick{{Value: 1, Label: x}}}, Y: page.Axis{Label: x},
			Series: []page.Series{{Name: x, Points: []page.Point{{X: 1, Y: 1}}}}},
	} {
		if html := htmlOf(t, block); strings.Contains(html, x) || !strings.Contains(html, "&lt;x&gt;") {
			t.Errorf("%T in HTML: %s", block, html)
		}
		whole := page.Page{Title: x, Subtitle: x, Footer: x, Sections: []page.Section{{Title: x, Folded: true, Blocks: []page.Block{block}}}}
		if markdown := string(whole.Markdown()); strings.Contains(markdown, x) {
			t.Errorf("%T in Markdown: %s", block, markdown)
		}
	}
}

func TestBlocksWithNothingToShowAreLeftOut(t *testing.T) {
	html := htmlOf(t, nil, page.Text(""), page.Table{Title: "t"}, page.Facts{{Name: "n"}}, page.Callout{Title: "c"},
		page.Links{{Name: "a", URL: "javascript:void(0)"}, {Name: "b", URL: "https://me:secret@example.com"}},
		page.Plot{Series: []page.Series{{Points: []page.Point{{X: 1, Y: math.NaN()}}}}},
		page.Bars{Groups: []page.Group{{Label: "l", Bars: []page.Bar{{}}}}})
	if strings.Contains(html, "Section") {
		t.Error(html)
	}
}

func TestAwkwardRangesAreDrawn(t *testing.T) {
	for name, ys := range map[string][]float64{
		"one value": {5}, "all zero": {0, 0}, "negative": {-3, 2}, "off scale only": {page.OffTop, page.OffBottom}, "vast": {1e-9, 1e15},
	} {
		series, group := page.Series{Line: page.Solid}, page.Group{Bars: []page.Bar{{Value: new(0.0)}}}
		for _, y := range ys {
			series.Points, group.Bars = append(series.Points, page.Point{X: 7, Y: y}), append(group.Bars, page.Bar{Value: &y})
		}
		html := htmlOf(t, page.Plot{Series: []page.Series{series}}, page.Plot{Y: page.Axis{Log: true}, Series: []page.Series{series}},
			page.Bars{Groups: []page.Group{group}})
		if strings.Count(html, "<figure") != 3 || strings.Contains(html, "NaN") || strings.Contains(html, "Inf") {
			t.Errorf("%s: %s", name, html)
		}
	}
}

func TestBarsAreInProportionAndAbsentOnesSaySo(t *testing.T) {
	html := htmlOf(t, page.Bars{Groups: []page.Group{{Label: "g", Bars: []page.Bar{{Value: new(100.0)}, {Value: new(110.0)}, {}}}}})
	var lengths []float64
	for _, bar := range regexp.MustCompile(`d="M([\d.]+),[\d.]+L([\d.]+),[^"]*Z" style="fill:#1F6FB2`).FindAllStringSubmatch(html, 2) {
		left, _ := strconv.ParseFloat(bar[1], 64)
		right, _ := strconv.ParseFloat(bar[2], 64)
		lengths = append(lengths, right-left)
	}
	if len(lengths) != 2 || math.Abs(lengths[1]/lengths[0]-1.1) > 0.001 || !strings.Contains(html, ">not measured<") {
		t.Errorf("the bars are %v long:\n%s", lengths, html)
	}
}
