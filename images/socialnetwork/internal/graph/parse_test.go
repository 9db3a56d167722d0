package graph

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// Each of these is a triangle with a tail.
var sameGraph = map[string]string{
	"plain":                  "0 1\n0 2\n1 2\n2 3\n",
	"from 1, no final break": "1 2\n1 3\n2 3\n3 4",
	"sparse ids":             "10 200\n10 3000\n200 3000\n3000 9007199254740993\n",
	"repeats and loops":      "1 0\n0 1\n0 1\n2 0\n2 1\n3 3\n3 2\n9 9\n",
	"SNAP":                   "# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n0\t1\n0\t2\n1\t2\n2\t3\n",
	"KONECT":                 "% sym\n% 4 4 4\n1 2 1 1100\n1 3 1 1200\n2 3 -1 1300\n3 4 1 1400\n",
	"comments and gaps":      "// made by hand\n\n  0   1  # first\n0\t2\r\n1 2\t\n\n2 3\n",
	"Markdown":               "```\n0 1\n0 2\n1 2\n2 3\n```\n",
	"header":                 "Source,Target\n0,1\n0, 2\n1,2\n2,3\n",
	"title and empty rows":   "Friends of Reed College, 2005;;\n;;\nfrom;to;weight\n0;1;0,5\n0;2;1,5\n;;\n1;2;\n2;3;1\n",
	"title with a date":      "Exported 2024-03-01\n0 1\n0 2\n1 2\n2 3\n",
	"quotes":                 "\"a\",\"b\"\n\"0\",\"1\"\n\"0\",\"2\"\n'1','2'\n\"2\",\"3\"\n",
	"quoted notes":           "a,b,note\n0,1,\"x; y\"\n0,2,\"z, z\"\n1,2,\n2,3,ok\n",
	"columns in any order":   "weight,label,target,source,year\n7,a,1,0,1\n7,b,2,0,1\n8,c,2,1,1\n9,d,3,2,1\n",
	"pandas index":           ",u,v\n0,0.0,1.0\n1,0.0,2.0\n2,1.0,2.0\n3,2.0,3.0\n",
	"numbered rows":          "#,u,v\n1,0,1\n2,0,2\n3,1,2\n4,2,3\n",
	"R row names":            "\"from\" \"to\"\n\"1\" 0 1\n\"2\" 0 2\n\"3\" 1 2\n\"4\" 2 3\n",
	"names with spaces":      "node 1,node 2\n0,1\n0,2\n1,2\n2,3\n",
	"empty first column":     ",0,1\n,0,2\n,1,2\n,2,3\n",
	"joined files":           "a|b\n0|1\n0|2\na|b\n1|2\n2|3\n",
	"NetworkX":               "0 1 {}\n0 2 {'weight': 2, 'x': 1}\n1 2 {}\n2 3 {}\n",
	"NumPy":                  "0.000000000000000000e+00 1.000000000000000000e+00\n0 2\n1 2\n2 3\n",
	"count line":             "4 8\n0 1\n0 2\n1 2\n2 3\n1 0\n2 0\n2 1\n3 2\n",
	"Matrix Market":          "%%MatrixMarket matrix coordinate real symmetric\n% note\n5 5 4\n2 1 .5\n3 1 1\n3 2 1\n4 3 1\n",
	"one percent sign":       "%MatrixMarket matrix coordinate pattern symmetric\n4 4 4\n2 1\n3 1\n3 2\n4 3\n",
	"no banner":              "4 4 4\n2 1\n3 1\n3 2\n4 3\n",
}

const matrixMarket = "%%MatrixMarket matrix coordinate pattern general\n"

var refused = map[string]string{
	"":                               "empty",
	"# nothing\n":                    "only comments",
	"source,target\n":                "line 1: no edges",
	"alice bob\nbob carol\n":         "line 1: no edges",
	"1 1\n":                          "no edge joins",
	"0 1\n2\n":                       "line 2: an edge needs two user ids",
	"962\n0 1\n":                     "line 1: an edge needs two user ids",
	"0,1\n,2\n":                      "line 2: an edge needs two user ids",
	"0,1,5\n2,,5\n":                  "line 2: an edge needs two user ids",
	"2,,5\n0,1,5\n":                  "line 1: an edge needs two user ids",
	",2,5\n0,1,5\n":                  "line 2: column 1 is filled here",
	"0 1\n\n2 x\n":                   `line 3: "x" is not a user id`,
	"2 x\n0 1\n":                     `line 1: "x" is not a user id`,
	"O 1\n0 2\n":                     `line 1: "O" is not a user id`,
	"-1 -2\n0 1\n":                   `line 1: "-1" is not`,
	"0,1\n#N/A,2\n":                  `line 2: "#N/A" is not`,
	"#REF!\t1\n0\t2\n":               `line 1: "#REF!" is not`,
	"0 1\n1.5 2\n":                   `line 2: "1.5" is not`,
	"0;1\n1.000;2\n":                 `line 2: "1.000" is not`,
	"0\t1\n1,234\t2\n":               `line 2: "1,234" is not`,
	"0,1\n1.23457E+11,2\n":           `line 2: "1.23457E+11" is not`,
	"0 1\n1 99999999999999999999\n":  "line 2",
	"0 1\n1 2 3 4 5\n":               "line 2: 5 values",
	"0 1 1\n1 0 1\n1 1 0\n0 1 0 1 1": "adjacency",
	matrixMarket:                     "no size line",
	matrixMarket + "2 1\n":           "line 2: expected Matrix Market's size line",
	matrixMarket + "3 4 1\n2 1\n":    "line 2: the matrix is 3 by 4",
	matrixMarket + "3 3 2\n2 1\n":    "announces 2 entries, but 1 follow",
	matrixMarket + "3 3 1\n0 1\n":    "line 3: 0 1 is outside",
	"%%MatrixMarket matrix array\n":  "coordinate format",
}

func TestParseReadsFilesAsPeopleSaveThem(t *testing.T) {
	want := Graph{Users: 4, Edges: []Edge{{0, 1}, {0, 2}, {1, 2}, {2, 3}}}
	for name, text := range sameGraph {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestParseNamesTheCauseAndTheLine(t *testing.T) {
	for text, want := range refused {
		if got, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestALargeGraphIsRefusedBeforeTheRestIsRead(t *testing.T) {
	const users, lines = 4, 3
	for text, want := range map[string]string{
		"1 2\n3 4\n5 6\n":              "the limit is 4 users",
		"1 2\n1 2\n1 2\n1 2\nunread\n": "line 4: the limit is 3 edges",
		"%%MatrixMarket matrix coordinate\n9 9 9\n1 2\n1 3\n1 4\n2 3\nunread\n": "line 6: the limit is 3 edges",
	} {
		if _, err := parse(text, users, lines); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
	if _, err := parse("1 2\n3 4\n5 6\n7 8\nunread\n", users, 100); err == nil || !strings.Contains(err.Error(), "line 4: the limit is 4 users") {
		t.Errorf("too many users give %v", err)
	}
	if g, err := parse("1 2\n3 4\n9 9\n", users, lines); err != nil || g.Users != users {
		t.Errorf("a graph at the limits gives %v and %v", g, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range sameGraph {
		f.Add(text)
	}
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, err := Parse(text)
		if err != nil {
			return
		}
		checkWellFormed(t, g)
		var written strings.Builder
		for _, e := range g.Edges {
			_, _ = fmt.Fprintln(&written, e.B, e.A)
		}
		if again, err := Parse(written.String()); err != nil || again.Digest() != g.Digest() {
			t.Fatalf("%v was read back as %v, %v", g, again, err)
		}
	})
}
