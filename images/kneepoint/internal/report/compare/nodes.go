package compare

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/intake/systemsheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// NodeComparison sets runs of node benchmarks against a baseline, test by test.
type NodeComparison struct {
	Baseline  string       `json:"baseline"`
	Currency  string       `json:"currency"`
	Systems   []NodeSystem `json:"systems"`
	Contrasts []Contrast   `json:"differences,omitempty"`
	Forced    bool         `json:"forced,omitempty"`
	Gate      *knee.Gate   `json:"gate,omitempty"`
	Notes     []string     `json:"notes,omitempty"`

	// common has the systems as the code that is shared with knees needs them.
	common Comparison
}

// NodeSystem is one kind of node of one run.
type NodeSystem struct {
	Name  string   `json:"name"`
	File  string   `json:"file"`
	Run   string   `json:"run"`
	Nodes []string `json:"nodes"`
	// Scores has the same tests, in the same order, for every system.
	Scores []NodeFigure `json:"scores"`
	Notes  []string     `json:"notes,omitempty"`
}

// Limits on a comparison of node benchmarks, which has a figure for every test of every kind of node.
const (
	maxKinds   = 100
	maxFigures = 50_000
)

// systemsOfNodes returns a system for each kind of node in a run.
func systemsOfNodes(run nodebench.Result) (systems []System, err error) {
	kinds := run.Twins()
	if len(kinds) > maxKinds || len(kinds)*(len(run.Scores)+len(run.Nodes.Measured)) > maxFigures {
		return nil, fmt.Errorf("the limit is %d kinds of node in a run, and %d figures for them all", maxKinds, maxFigures)
	}
	for _, names := range kinds {
		kind := run
		kind.Nodes.Measured = slices.DeleteFunc(slices.Clone(run.Nodes.Measured), func(n record.Node) bool { return !slices.Contains(names, n.Name) })
		s := System{
			Name: cmp.Or(escape.Line(run.Plan.System.Name), run.Run), Run: run.Run, Servers: len(names), Notes: slices.Clone(run.Notes),
			saved: &kind.Result, nodes: &kind, hasOutcome: true, givenName: escape.Line(run.Plan.System.Name), currency: systemsheet.Dollar,
		}
		if len(kinds) == 1 {
			s.PricePerHour = positive(run.Plan.System.PricePerHour * float64(s.Servers))
		} else {
			// A test of all the nodes together is no one kind's.
			kind.Scores = lo.Filter(run.Scores, func(own nodebench.Score, _ int) bool { return slices.Contains(names, own.Node) })
			s.Name += " (" + names[0] + ")"
		}
		if run.Status != record.Complete {
			s.note("The run is %s, so tests are missing and no node was checked against its twins.", run.Status)
		}
		systems = append(systems, s)
	}
	return systems, nil
}

// HasScores reports whether the system comes from a run of node benchmarks.
func (s System) HasScores() bool { return s.nodes != nil }

// Nodes is Compare for node benchmarks.
func Nodes(systems []System, options Options) (NodeComparison, error) {
	c := NodeComparison{common: Comparison{Systems: slices.Clone(systems), Rack: options.Rack}}
	if i := slices.IndexFunc(systems, func(s System) bool { return !s.HasScores() }); i >= 0 {
		return c, fmt.Errorf("%s holds no node benchmarks, which can be compared only with one another", systems[i].File)
	}
	if options.AtRate > 0 || options.TargetRPS > 0 {
		return c, errors.New("--at-rate and --target-rate are for knees, not node benchmarks")
	}
	base, err := c.common.prepare(options)
	if err != nil {
		return c, err
	}
	if unlike := unlikeTests(c.common.Systems, *base); len(unlike) > 0 {
		complaint := "these tests were not run as the baseline's were, with the same commands, time, client threads and cluster size: " + strings.Join(unlike, ", ")
		if !options.Force {
			return c, process.Invalid.Errorf("%s (--force compares them anyway)", complaint)
		}
		c.Forced, c.Notes = true, append(c.Notes, "Not measured alike: "+complaint+".")
	}
	c.common.findContrasts()
	c.Baseline, c.Currency, c.Contrasts = base.Name, c.common.Currency, c.common.Contrasts

	var all []nodebench.Score
	for _, s := range c.common.Systems {
		if all = append(all, s.nodes.Scores...); len(all) > maxFigures {
			return c, fmt.Errorf("the limit is %d figures in a comparison", maxFigures)
		}
	}
	nodebench.Sort(all)
	tests := nodebench.ByTest(all)
	if len(tests)*len(systems) > maxFigures {
		return c, fmt.Errorf("the limit is %d figures in a comparison, and there are %d tests of %d systems", maxFigures, len(tests), len(systems))
	}
	for _, s := range c.common.Systems {
		system := NodeSystem{Name: s.Name, File: s.File, Run: s.Run, Nodes: record.NodeNames(s.saved.Nodes.Measured), Notes: s.Notes}
		if other := otherImages(*s.nodes, *base.nodes); len(other) > 0 {
			system.Notes = append(system.Notes, "These images differ from the baseline's, and a tool's figures can move with its version: "+strings.Join(other, ", ")+".")
		}
		for _, test := range tests {
			figure, ofBase := figureOf(s, test[0]), figureOf(*base, test[0])
			figure.setAgainst(ofBase, s.Name == base.Name)
			if figure.isFact() && figure.Summary != nil && ofBase.Summary != nil && figure.Summary.Mean != ofBase.Summary.Mean {
				system.Notes = append(system.Notes, fmt.Sprintf("%s is %g %s, and the baseline's is %g, which can move the other figures.",
					figure.title, figure.Summary.Mean, figure.Unit, ofBase.Summary.Mean))
			}
			system.Scores = append(system.Scores, figure)
		}
		c.Systems = append(c.Systems, system)
	}
	if options.AllowedLoss != nil {
		c.applyGate(*options.AllowedLoss)
	}
	return c, nil
}

func unlikeTests(systems []System, base System) (names []string) {
	method := func(t nodebench.Test) nodebench.Test {
		t.Suite, t.Metric, t.Skip, t.Caveat = "", "", "", ""
		return t.WithImages(func(string) string { return "" })
	}
	for _, s := range systems {
		for _, test := range s.nodes.Benchmarks.Tests {
			if slices.ContainsFunc(base.nodes.Benchmarks.Tests, func(other nodebench.Test) bool {
				return other.Name == test.Name && other.Skip == "" && test.Skip == "" &&
					(!reflect.DeepEqual(method(other), method(test)) || !loadedAlike(test, s, base))
			}) {
				names = append(names, test.Name)
			}
		}
	}
	return distinct(names)
}

// loadedAlike is false if a command that is the same as written differs in the client's threads or the cluster's size.
func loadedAlike(test nodebench.Test, a, b System) bool {
	if test.Scope == nodebench.OnCluster && a.Servers != b.Servers {
		return false
	}
	threads := func(s System) int {
		score, _ := lo.Find(s.nodes.Scores, func(own nodebench.Score) bool { return own.Test == test.Name && own.Threads > 0 })
		return score.Threads
	}
	followsClient := test.Scope != nodebench.OnNode && strings.Contains(strings.Join(test.Command, " "), ".Threads")
	return !followsClient || min(threads(a), threads(b)) == 0 || threads(a) == threads(b)
}

// otherImages goes by name alone, since one image has another digest on each architecture in some runtimes.
func otherImages(run, base nodebench.Result) (images []string) {
	for _, test := range run.Benchmarks.Tests {
		for _, other := range base.Benchmarks.Tests {
			if other.Name == test.Name {
				images = append(images, lo.Without(test.Images(), other.Images()...)...)
			}
		}
	}
	return distinct(images)
}

func (c NodeComparison) baseline() NodeSystem {
	return c.Systems[slices.IndexFunc(c.Systems, func(s NodeSystem) bool { return s.Name == c.Baseline })]
}

// applyGate judges each test that the baseline has a figure for, but no fact.
func (c *NodeComparison) applyGate(allowed float64) {
	c.Gate = &knee.Gate{Allowed: allowed, Verdict: knee.GatePass}
	judged := false
	for _, s := range c.Systems {
		for i, f := range s.Scores {
			if s.Name == c.Baseline || f.isFact() || c.baseline().Scores[i].Summary == nil {
				continue
			}
			judged = true
			if f.Ratio == nil {
				c.Gate.Add(knee.GateInvalid, "%s: %s has no figure.", s.Name, f.title)
				continue
			}
			doubt := knee.Range{Low: f.Ratio, High: f.Ratio}
			if f.Difference != knee.Unknown {
				doubt = knee.Range{Low: cmp.Or(f.Range.Low, new(0.0)), High: f.Range.High, Confidence: new(knee.Confidence)}
			}
			if verdict, why := weigh(c.Gate, *f.Ratio, doubt); verdict == knee.GateInconclusive {
				c.Gate.Add(verdict, "%s, %s: %s. Run more iterations.", s.Name, f.title, why)
			} else if verdict != knee.GatePass {
				c.Gate.Add(verdict, "%s, %s: %s.", s.Name, f.title, why)
			}
		}
	}
	if !judged {
		c.Gate.Add(knee.GateInvalid, "The baseline has no figure.")
	} else if c.Gate.Verdict == knee.GatePass {
		c.Gate.Add(knee.GatePass, "No test lost more than %s, and a loss of %s is ruled out in each.", page.Percent(allowed), page.Percent(2*allowed))
	}
}

// Err is what the comparison should end its command with, once it has been shown.
func (c NodeComparison) Err() error { return c.Gate.Err() }
