package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/intake/systemsheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/cpuprofile"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// System is one run, or one row of a CSV file. Its figures are totals over Servers, and nil if they are unknown.
type System struct {
	Name string `json:"name"`
	File string `json:"file"`
	Run  string `json:"run,omitempty"`
	// Knee is nil for a run that didn't finish.
	Knee           *record.Knee       `json:"knee"`
	Servers        int                `json:"servers"`
	UnitsPerServer *float64           `json:"units_per_server"`
	PricePerHour   *float64           `json:"price_per_hour"`
	Power          *systemsheet.Power `json:"power"`
	AtKnee         *Latency           `json:"at_knee"`
	// Bottleneck is a run's diagnosis.
	Bottleneck string `json:"bottleneck,omitempty"`

	// Compare fills in the rest.
	AtCommonRate      *Latency   `json:"at_common_rate"`
	RequestsPerDollar *float64   `json:"requests_per_dollar"`
	VsBaseline        VsBaseline `json:"vs_baseline"`
	Rack              Rack       `json:"rack"`
	Target            *Target    `json:"target,omitempty"`
	Notes             []string   `json:"notes,omitempty"`
	// CPUVsBaseline is absent unless the system and the baseline have profiles that can be compared.
	CPUVsBaseline *cpuprofile.Difference `json:"cpu_vs_baseline,omitempty"`

	// saved is nil for a row.
	saved *record.Result
	// nodes is set with saved, for node benchmarks.
	nodes *nodebench.Result
	// hasOutcome means that saved has figures to compare, and so a method and hardware that must be checked.
	hasOutcome bool
	// givenName is the user's, before it was made unique. It is empty for a run that has none.
	givenName string
	// currency is empty if the price is a bare number.
	currency string
	// method and dataSet describe how it was measured and what data the application held, where that is known.
	method, dataSet string
	// forced marks a row from the CSV of a forced comparison.
	forced bool
}

// Read returns the systems in the text of a result.json or a CSV file.
func Read(file, text string, notation units.Notation) (systems []System, err error) {
	switch kind := results.KindOf(text); {
	case kind == results.Empty:
		err = errors.New("the file is empty")
	case kind != results.NotJSON:
		var saved record.Saved
		saved, err = results.ParseAny([]byte(text))
		switch run := saved.(type) {
		case nodebench.Result:
			systems, err = systemsOfNodes(run)
		case record.Result:
			systems = make([]System, 1)
			systems[0], err = FromRun(run)
		}
	default:
		var rows []systemsheet.Row
		rows, err = systemsheet.Read(text, notation, MaxSystems)
		for _, row := range rows {
			systems = append(systems, fromRow(row))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for i := range systems {
		systems[i].File, systems[i].Name = file, cmp.Or(systems[i].Name, file)
	}
	return systems, nil
}

func fromRow(row systemsheet.Row) System {
	s := System{
		Name: row.Name, Knee: row.Knee, Servers: row.Servers, UnitsPerServer: row.UnitsPerServer, PricePerHour: row.PricePerHour, Power: row.Power,
		Notes: row.Notes, givenName: row.Name, currency: row.Currency, method: row.Method, dataSet: row.DataSet, forced: row.Forced,
	}
	if row.P99MS != nil {
		s.AtKnee = &Latency{P99MS: row.P99MS}
	}
	return s
}

// FromRun takes the figures of a run that has passed knee.CheckSaved, as every result does when it is read.
func FromRun(run record.Result) (System, error) {
	given := run.Plan.System
	s := System{
		Name: cmp.Or(escape.Line(given.Name), run.Run), Run: run.Run, Servers: max(run.Plan.Deployment.Nodes, 1),
		UnitsPerServer: positive(given.UnitsPerServer), saved: &run, givenName: escape.Line(given.Name), currency: systemsheet.Dollar,
	}
	s.PricePerHour = positive(given.PricePerHour * float64(s.Servers))
	if run.Knee == nil || run.Status == record.Running || run.Status == record.Incomplete {
		s.note("The run has no knee, as it didn't finish, and is left out.")
		return s, nil
	}
	measured := *run.Knee
	if systemsheet.CheckSize(measured.RPS) != nil || !slices.Contains([]record.Bound{record.Exact, record.AtLeast, record.Below}, measured.Bound) {
		return s, fmt.Errorf("the result is damaged: its knee is %g/s, with the bound %q", measured.RPS, measured.Bound)
	}
	s.Knee, s.hasOutcome, s.Notes = &measured, true, slices.Clone(run.AllNotes())
	if measured.Bound == record.Exact && (measured.Low == nil || measured.High == nil) {
		if measured.Low != nil || measured.High != nil {
			s.note("The saved interval doesn't hold the knee, and is left out.")
		}
		measured.Low, measured.High, measured.Confidence = nil, nil, nil
	}
	if measured.SafeRPS != nil && systemsheet.CheckSize(*measured.SafeRPS) != nil {
		return s, fmt.Errorf("the result is damaged: its safe rate is %g/s, and its knee %g", *measured.SafeRPS, measured.RPS)
	}
	if bottleneck := diagnosis.Of(run); bottleneck != nil {
		s.Bottleneck, s.Notes = escape.Line(bottleneck.Sentence), distinct(append(s.Notes, bottleneck.Doubt))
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
		s.Power = &systemsheet.Power{
			Watts: watts.Value, WattsRange: knee.Interval(watts.Low, watts.High), RPS: watts.RPS, RequestsPerWatt: watts.RPS / watts.Value,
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

func positive(value float64) *float64 {
	if value <= 0 {
		return nil
	}
	return &value
}
