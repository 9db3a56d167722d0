package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/units"
)

const dollar = "$"

// System is one run, or one row of a CSV file. Its figures are totals over Servers, and nil if they are unknown.
type System struct {
	Name string `json:"name"`
	File string `json:"file"`
	Run  string `json:"run,omitempty"`
	// Knee is nil for a run that didn't finish.
	Knee           *record.Knee `json:"knee"`
	Servers        int          `json:"servers"`
	UnitsPerServer *float64     `json:"units_per_server"`
	PricePerHour   *float64     `json:"price_per_hour"`
	Power          *Power       `json:"power"`
	AtKnee         *Latency     `json:"at_knee"`
	// Bottleneck is a run's diagnosis.
	Bottleneck string `json:"bottleneck,omitempty"`

	// Compare fills in the rest.
	AtCommonRate      *Latency   `json:"at_common_rate"`
	RequestsPerDollar *float64   `json:"requests_per_dollar"`
	VsBaseline        VsBaseline `json:"vs_baseline"`
	Rack              Rack       `json:"rack"`
	Target            *Target    `json:"target,omitempty"`
	Notes             []string   `json:"notes,omitempty"`

	// saved is nil for a row.
	saved *record.Result
	// givenName is the user's, before it was made unique. It is empty for a run that has none.
	givenName string
	// currency is empty if the price is a bare number.
	currency string
	// method and dataSet describe how it was measured and what the stores were seeded with, where that is known.
	method, dataSet string
	// forced marks a row from the CSV of a forced comparison.
	forced bool
}

// Power is watts, and the rate at which they are drawn.
type Power struct {
	Watts      float64 `json:"watts"`
	WattsRange Range   `json:"watts_range,omitzero"`
	RPS        float64 `json:"rps"`
	// RequestsPerWatt is requests a second for each watt.
	RequestsPerWatt float64           `json:"requests_per_watt"`
	Source          string            `json:"source,omitempty"`
	Scope           record.PowerScope `json:"scope"`
	Estimated       bool              `json:"estimated"`
}

// Read returns the systems in the text of a result.json or a CSV file.
func Read(file, text string, notation units.Notation) (systems []System, err error) {
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		err = errors.New("the file is empty")
	case trimmed[0] == '{':
		var run record.Result
		if run, err = results.Parse([]byte(text)); err == nil && run.IsNodeBenchmarks() {
			systems, err = systemsOfNodes(run)
		} else if err == nil {
			systems = make([]System, 1)
			systems[0], err = FromRun(run)
		}
	default:
		systems, err = readRows(text, notation)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for i := range systems {
		systems[i].File, systems[i].Name = file, cmp.Or(systems[i].Name, file)
	}
	return systems, nil
}

// FromRun takes a run's figures.
func FromRun(run record.Result) (System, error) {
	if err := record.CheckHistory(len(run.Trials)); err != nil {
		return System{}, err
	}
	given := run.Plan.System
	s := System{
		Name: cmp.Or(escape.Line(given.Name), run.Run), Run: run.Run, Servers: max(run.Plan.Deployment.Nodes, 1),
		UnitsPerServer: positive(given.UnitsPerServer), saved: &run, givenName: escape.Line(given.Name), currency: dollar,
	}
	s.PricePerHour = positive(given.PricePerHour * float64(s.Servers))
	if run.Knee == nil || run.Status == record.Running || run.Status == record.Incomplete {
		s.note("The run has no knee, as it didn't finish, and is left out.")
		return s, nil
	}
	knee := *run.Knee
	if checkSize(knee.RPS) != nil || !slices.Contains([]record.Bound{record.Exact, record.AtLeast, record.Below}, knee.Bound) {
		return s, fmt.Errorf("the result is damaged: its knee is %g requests/s, with the bound %q", knee.RPS, knee.Bound)
	}
	s.Knee, s.Notes = &knee, slices.Clone(run.AllNotes())
	if knee.Bound == record.Exact && !encloses(knee.Low, knee.High, knee.RPS) {
		if knee.Low != nil || knee.High != nil {
			s.note("The saved interval doesn't hold the knee, and is left out.")
		}
		knee.Low, knee.High, knee.Confidence = nil, nil, nil
	}
	if knee.SafeRPS != nil && (checkSize(*knee.SafeRPS) != nil || *knee.SafeRPS > knee.RPS) {
		return s, fmt.Errorf("the result is damaged: its safe rate is %g requests/s, and its knee %g", *knee.SafeRPS, knee.RPS)
	}
	if diagnosis := diagnosis.Of(run); diagnosis != nil {
		s.Bottleneck, s.Notes = escape.Line(diagnosis.Sentence), distinct(append(s.Notes, diagnosis.Doubt))
	}
	s.method, s.dataSet = describeMethod(run), describeData(run)
	s.takeTrialsAtKnee(run)
	return s, nil
}

func (s *System) takeTrialsAtKnee(run record.Result) {
	if len(knee.NearKnee(run)) == 0 && s.Knee.Bound != record.Below {
		s.note("No full-length trial ran near the knee, so there is no latency or power at the knee.")
	}
	s.AtKnee = latencyAtKnee(run)
	if meter, watts := run.ShownMeter(), knee.FigureAtKnee(run, record.Trial.Watts); meter != nil && watts != nil {
		s.Power = &Power{
			Watts: watts.Value, WattsRange: interval(watts.Low, watts.High), RPS: watts.RPS, RequestsPerWatt: watts.RPS / watts.Value,
			Source: meter.Source, Scope: meter.Scope, Estimated: meter.Estimated,
		}
		if run.PowerIsSimulated() {
			s.note("Its watts are the lab's simulated ones, and are marked as estimates.")
		}
	}
}

func (s *System) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// exact is false if the knee is missing, or is only a bound.
func (s System) exact() bool { return s.Knee != nil && s.Knee.Bound == record.Exact }

// interval is empty without both ends.
func interval(low, high *float64) Range {
	if low == nil || high == nil {
		return Range{}
	}
	return Range{low, high, new(knee.Confidence)}
}

func encloses(low, high *float64, value float64) bool {
	return low != nil && high != nil && 0 < *low && *low <= value && value <= *high
}

func positive(value float64) *float64 {
	if value <= 0 {
		return nil
	}
	return &value
}
