package record

import (
	"fmt"
	"strings"
)

// Reports know these notes by their opening words. Saved results hold them, so they must not change.
const (
	NoPowerNote        = "Power is not measured"
	EstimatedPowerNote = "Power is an estimate"
	NoIdlePowerNote    = "Idle power is not measured"
)

// RestartNote names the pods that restarted in the trial. The run's note on them opens with it.
func (t Trial) RestartNote() string {
	return fmt.Sprintf("Pods restarted in trial %d: %s.", t.Number, strings.Join(t.Restarts, ", "))
}
