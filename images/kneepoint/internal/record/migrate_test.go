package record

import "testing"

func TestTheReasonsInSavedResultsAreRecognised(t *testing.T) {
	for reason, want := range map[string][2]bool{
		"the generator was saturated, using 0.95 of 1 cores":                                                               {true, true},
		"load pod 1: the generator was throttled in 50% of periods":                                                        {true, true},
		"the load pod got no CPU for 50% of the trial":                                                                     {true, true},
		"the generator did not keep up: 9 requests were never sent":                                                        {true, true},
		"the generator stalled and then sent 9 overdue requests":                                                           {true, true},
		"too few connections: 2 cannot carry 100/s":                                                                        {false, true},
		"wrk2 needs 2036 open files and the load pod may have 1024":                                                        {false, true},
		"could not make its connections; add load pods, or check its DNS and open-file limit: socket: too many open files": {false, true},
		"could not make its connections; add load pods, or check its DNS and open-file limit: lookup a: no such host":      {false, false},
		"load pod 0 left no result: it was evicted, ran out of memory or never started":                                    {false, false},
		"too few samples: 9, where p99 needs at least 50":                                                                  {false, false},
	} {
		o := Outcome{Verdict: Invalid, Reasons: []string{"another reason", reason}}
		o.Migrate()
		if got := [2]bool{o.GeneratorLackedCPU(), o.GeneratorWasTheLimit()}; got != want {
			t.Errorf("%q gives %v", reason, got)
		}
	}
}
