package record

import "slices"

// Where returns the wanted trials.
func Where(trials []Trial, wanted func(Trial) bool) []Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return !wanted(t) })
}

// Measured returns a figure of each trial that has it.
func Measured(trials []Trial, figure func(Trial) *float64) (values []float64) {
	for _, t := range trials {
		if value := figure(t); value != nil {
			values = append(values, *value)
		}
	}
	return values
}

// CPUMSPerRequest is nil if it wasn't measured.
func (t Trial) CPUMSPerRequest() *float64 {
	if t.Usage == nil {
		return nil
	}
	return t.Usage.CPUMSPerRequest
}

// Watts is nil if it wasn't measured.
func (t Trial) Watts() *float64 {
	if t.Power == nil {
		return nil
	}
	return &t.Power.Watts
}

// RequestsPerWatt is nil unless the trial passed, as late and failed replies are not useful work.
func (t Trial) RequestsPerWatt() *float64 {
	if t.Verdict != Pass || t.AchievedRPS == nil || t.Power == nil || t.Power.Watts <= 0 {
		return nil
	}
	return new(*t.AchievedRPS / t.Power.Watts)
}

// PricePerHour is the given price of all the measured nodes, or 0.
func (r Result) PricePerHour() float64 {
	return r.Plan.System.PricePerHour * float64(r.Plan.Deployment.Nodes)
}
