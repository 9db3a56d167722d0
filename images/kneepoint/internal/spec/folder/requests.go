package folder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/net/http/httpguts"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// Request is one item of the document's list.
type Request struct {
	Name, Weight string
	Method, Path string
	Headers      map[string]string
	Body         Structure
	Expect       Expect
	SLA          string `yaml:"sla"`
}

// Expect is the right reply. With no Status, any from 200 to 299 is right.
type Expect struct {
	Status   list[int] `json:"status"`
	Contains string    `json:"contains"`
}

// List is the requests as the generators' scripts read them. All escaping has been done.
type List struct {
	Requests []Template `json:"requests"`
	// Rows holds each file's values, once for each way in which they are escaped.
	Rows [][]string `json:"rows"`
}

// Template is a request, with gaps for the values that are drawn.
type Template struct {
	Name    string             `json:"name"`
	Method  string             `json:"method"`
	Path    []Piece            `json:"path"`
	Headers map[string][]Piece `json:"headers"`
	Body    []Piece            `json:"body"`
	// Draws has the size of each range and file that the request uses. Each is drawn from once for a request, so
	// that a name means the same wherever it stands, and the columns of a file come from one row.
	Draws []int64 `json:"draws"`
	Expect
}

// Piece is Text if Draw is 0. Otherwise it is that draw's row of Rows, or if Rows is 0 too, the draw plus From. Both count from 1.
type Piece struct {
	Text string `json:"text"`
	Draw int    `json:"draw"`
	Rows int    `json:"rows"`
	From int64  `json:"from"`
}

func (d Document) requestTypes() (types []spec.RequestType, err error) {
	var p spec.Checks
	for i, r := range d.Requests {
		route, _, _ := strings.Cut(r.Path, "?")
		request, field := spec.RequestType{Name: cmp.Or(r.Name, r.Method+" "+route)}, fmt.Sprintf("requests[%d]", i)
		request.Weight, err = params.ParseWeight(cmp.Or(r.Weight, "1"))
		p.Blame(field+".weight", err)
		if r.SLA != "" {
			request.LatencyMS, err = params.ParseLimitMS(r.SLA)
			p.Blame(field+".sla", err)
		}
		p.Require(plainName.MatchString(request.Name), field+".name", "give one line of at most 80 characters, with no comma or =")
		p.Require(!slices.ContainsFunc(types, func(earlier spec.RequestType) bool { return earlier.Name == request.Name }),
			field+".name", "another request is called %q too", request.Name)
		types = append(types, request)
	}
	p.Require(len(types) <= spec.MaxRequestTypes, "requests", "the limit is %d; draw paths from a file, or write a k6 script", spec.MaxRequestTypes)
	p.Require(len(p) > 0 || len(types) == 0 || slices.ContainsFunc(types, func(request spec.RequestType) bool { return request.Weight > 0 }),
		"requests", "at least one weight must be above 0")
	return types, errors.Join(p...)
}

// Compile checks the document's requests, and returns them for the scripts. getenv reads the Secrets' variables.
func (f *Folder) Compile(getenv func(string) string) (List, error) {
	types, err := f.Document.requestTypes()
	if err != nil {
		return List{}, err
	}
	c := compiler{folder: f, constants: f.Document.Constants(getenv), rowsAt: map[[2]string]int{}}
	for i, request := range f.Document.Requests {
		c.add(types[i].Name, request)
	}
	return c.List, errors.Join(c.problems...)
}

// A place is where in a request a value stands, which decides how it is escaped.
type place struct {
	name   string
	escape func(string) string
}

var (
	unescaped = place{"text", func(text string) string { return text }}
	inPath    = place{"path", url.PathEscape}
	inForm    = place{"form", url.QueryEscape}
	inXML     = place{"xml", html.EscapeString}
	inJSON    = place{"json", func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted[1 : len(quoted)-1])
	}}
	// wholeURL leaves slashes, a query and earlier escapes as they are.
	wholeURL = place{"url", func(text string) string { return notInURL.ReplaceAllStringFunc(text, url.PathEscape) }}

	notInURL = regexp.MustCompile(`[^!-~]|["#<>\\^{|}]`)
	// gap matches $(name), and $$(name), which is that text itself.
	gap      = regexp.MustCompile(`\$?\$\(([A-Za-z_][\w-]*)\)`)
	otherGap = regexp.MustCompile(`(?:\$\{|\{\{) *\.?([\w-]+) *\}`)
	formBody = regexp.MustCompile(`^[\w.%\[\]-]+=`)
)

type compiler struct {
	List
	folder    *Folder
	constants map[string]string
	problems  spec.Checks
	// rowsAt finds a list of Rows by its value's name and its place's.
	rowsAt map[[2]string]int
	// sources names the draws of the request that is being added.
	sources []string
}

func (c *compiler) add(name string, r Request) {
	c.Requests, c.sources = append(c.Requests, Template{Name: name, Method: r.Method, Headers: map[string][]Piece{}, Expect: r.Expect}), nil
	t, field := &c.Requests[len(c.Requests)-1], "requests."+name
	c.problems.Require(slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}, t.Method),
		field+".method", "must be GET, POST, PUT, PATCH, DELETE or OPTIONS")
	for _, status := range t.Status {
		c.problems.Require(status >= 200 && status <= 599, field+".expect.status", "must be from 200 to 599, not %d", status)
	}

	route, query, hasQuery := strings.Cut(r.Path, "?")
	t.Path = c.pieces(t, field+".path", route, wholeURL, lo.Ternary(isOneGap(route), wholeURL, inPath))
	if hasQuery {
		t.Path = append(t.Path, c.pieces(t, field+".path", "?"+query, wholeURL, inForm)...)
	}
	c.problems.Require(len(t.Path) > 0 && lo.EveryBy(c.texts(t.Path[0]), func(text string) bool { return strings.HasPrefix(text, "/") }),
		field+".path", "must start with /, and have no host")

	headers := lo.MapKeys(r.Headers, func(_, header string) string { return http.CanonicalHeaderKey(header) })
	delete(headers, "Content-Length")
	if r.Body.Text != "" {
		headers["Content-Type"] = cmp.Or(headers["Content-Type"], c.contentType(r.Body.Text))
		t.Body = c.pieces(t, field+".body", r.Body.Text, unescaped, placeInBody(r.Body.Text, headers["Content-Type"]))
	}
	c.problems.Require(t.Contains == "" || cmp.Or(headers["Accept-Encoding"], "identity") == "identity",
		field+".expect.contains", "can't be found in a compressed reply: leave it or Accept-Encoding out")
	for _, header := range slices.Sorted(maps.Keys(headers)) {
		t.Headers[header] = c.pieces(t, field+".headers", headers[header], unescaped, unescaped)
		valid := lo.EveryBy(t.Headers[header], func(piece Piece) bool { return lo.EveryBy(c.texts(piece), httpguts.ValidHeaderFieldValue) })
		c.problems.Require(valid && httpguts.ValidHeaderFieldName(header), field+".headers", "%q has a character that no header can hold", header)
	}
}

func isOneGap(text string) bool { return text != "" && gap.FindString(text) == text }

func (c *compiler) contentType(body string) string {
	if isOneGap(body) {
		rows, _ := c.folder.rows(c.folder.Document.Values[gap.FindStringSubmatch(body)[1]])
		body = lo.FirstOr(rows, body)
	}
	switch body = strings.TrimSpace(body); {
	case strings.HasPrefix(body, "{") || strings.HasPrefix(body, "["):
		return "application/json"
	case formBody.MatchString(body):
		return "application/x-www-form-urlencoded"
	}
	return "text/plain"
}

func placeInBody(body, contentType string) place {
	if !isOneGap(strings.TrimSpace(body)) {
		for _, where := range []place{inJSON, inXML} {
			if strings.Contains(contentType, where.name) {
				return where
			}
		}
		if strings.Contains(contentType, "urlencoded") {
			return inForm
		}
	}
	return unescaped
}

// texts returns all that a piece can be, with one number for a range.
func (c *compiler) texts(piece Piece) []string {
	if piece.Rows > 0 {
		return c.Rows[piece.Rows-1]
	}
	return []string{lo.Ternary(piece.Draw > 0, "0", piece.Text)}
}

// pieces splits a text at its gaps. What is written around them stands in one place, and their values in another.
func (c *compiler) pieces(t *Template, field, text string, around, inside place) (pieces []Piece) {
	values := c.folder.Document.Values
	for _, match := range otherGap.FindAllStringSubmatch(text, -1) {
		c.problems.Require(!lo.HasKey(values, match[1]), field, "write $(%s) for that value", match[1])
	}
	write := func(text string) {
		if last := len(pieces) - 1; last >= 0 && pieces[last].Draw == 0 {
			pieces[last].Text += text
		} else if text != "" {
			pieces = append(pieces, Piece{Text: text})
		}
	}
	done := 0
	for _, at := range gap.FindAllStringSubmatchIndex(text, -1) {
		write(around.escape(text[done:at[0]]))
		done = at[1]
		name := text[at[2]:at[3]]
		switch value, known := values[name]; {
		case strings.HasPrefix(text[at[0]:], "$$"):
			write(text[at[0]+1 : done])
		case !known:
			c.problems.Blame(field, fmt.Errorf("values has no %s; for the text itself, write $$(%[1]s)", name))
		case value.From != nil:
			pieces = append(pieces, Piece{Draw: c.draw(t, "range "+name, *value.To-*value.From+1), From: *value.From})
		case value.File != "":
			rows := c.escapedRows(name, inside)
			pieces = append(pieces, Piece{Draw: c.draw(t, fmt.Sprint(value.File, len(c.Rows[rows-1])), int64(len(c.Rows[rows-1]))), Rows: rows})
		default:
			write(inside.escape(c.constants[name]))
		}
	}
	write(around.escape(text[done:]))
	return pieces
}

func (c *compiler) draw(t *Template, source string, size int64) int {
	if !slices.Contains(c.sources, source) {
		c.sources, t.Draws = append(c.sources, source), append(t.Draws, size)
	}
	return slices.Index(c.sources, source) + 1
}

func (c *compiler) escapedRows(name string, where place) int {
	key := [2]string{name, where.name}
	if c.rowsAt[key] == 0 {
		rows, _ := c.folder.rows(c.folder.Document.Values[name]) // Open has refused a file that is wrong.
		c.Rows = append(c.Rows, lo.Map(rows, func(row string, _ int) string { return where.escape(row) }))
		c.rowsAt[key] = len(c.Rows)
	}
	return c.rowsAt[key]
}
