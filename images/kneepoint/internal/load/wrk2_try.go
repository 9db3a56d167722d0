package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/record"
)

// tryScript sends a few of the Lua script's requests, on one connection. The first ones may well be refused, as when
// the script logs in, so it is enough that some succeed.
func (w wrk2Driver) tryScript(ctx context.Context, _ *record.Part) error {
	const rate, runS = 4, 3
	settings := w.scriptSettings("try")
	settings["KNEEPOINT_RUN_S"], settings["KNEEPOINT_LEAD_IN_S"], settings["KNEEPOINT_SLA_S"] = runS, 0, w.SLA.Latency().Seconds()
	plan := wrk2Process{threads: 1, rate: rate, thread: wrk2.Thread{Fork: w.fork, Rate: rate, Connections: 1}}
	w.processes = []wrk2Process{plan}
	run := w.runOne(ctx, plan, runS, settings, &schedulerWatch{}, nil)
	if run.refused() {
		return unanswered{run.err}
	}
	var printed wrk2Record
	if run.err != nil || json.Unmarshal(run.record, &printed) != nil || len(printed.Threads) != 1 {
		return lo.CoalesceOrEmpty(run.err, errors.New("wrk2 printed a record that cannot be read"))
	}
	switch replies := int64(printed.Threads[0].Replies); {
	case replies == 0:
		return unanswered{fmt.Errorf("none of the script's requests was answered in %d s", runS)}
	case lo.Sum(lo.Values(printed.Errors)) == replies:
		return unanswered{fmt.Errorf("every request of the script failed (%s)", record.Outcome{Errors: printed.Errors}.DescribeErrors())}
	}
	return nil
}
