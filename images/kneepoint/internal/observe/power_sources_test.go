//go:build integration

package observe_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/observe/promtest"
	"kneepoint/images/kneepoint/internal/record"
)

// The trial lasts from second 100 to second 400.
func sensorHistory() *promtest.History {
	history := &promtest.History{Origin: time.Now().Add(-time.Hour)}
	gauge := func(series string, watts float64) {
		history.Add(series, func(second float64) float64 {
			if second <= 100 || second > 400 {
				return watts / 3
			}
			return watts
		}, promtest.Every(60, 10, 500))
	}
	counter := func(series string, watts float64) {
		history.Add(series, promtest.Growing(watts, 100, 400), promtest.Every(15, 2, 500))
	}
	rapl := func(node, zone, folder string, watts float64) {
		counter(fmt.Sprintf(`node_rapl_%s_joules_total{instance=%q,path="/host/sys/class/powercap/intel-rapl:%s"}`, zone, node, folder), watts)
	}

	gauge(`ipmi_dcmi_power_consumption_watts{instance="bmc"}`, 310)
	gauge(`ipmi_dcmi_power_consumption_watts{instance="10.0.0.2:9290"}`, 290)
	gauge(`ipmi_dcmi_power_consumption_watts{instance="unmeasured"}`, 999)
	rapl("bmc", "package", "0", 120)
	rapl("bmc", "dram", "0:0", 20)

	history.Add(`ipmi_dcmi_power_consumption_watts{instance="blinking"}`, func(second float64) float64 {
		if second == 250 {
			return 0
		}
		return 200
	}, promtest.Every(60, 10, 500))

	gauge(`idrac_power_control_consumed_watts{instance="dell",id="0",name="Server Power Control"}`, 166)
	gauge(`idrac_power_control_consumed_watts{instance="dell",id="1",name="CPU Sub-system Power"}`, 90)
	gauge(`idrac_power_control_consumed_watts{instance="dell",id="2",name="Memory Sub-system Power"}`, 0)
	gauge(`idrac_power_control_max_consumed_watts{instance="dell",id="0",name="Server Power Control"}`, 400)

	gauge(`ipmi_dcmi_power_consumption_watts{instance="epyc"}`, 0)
	rapl("epyc", "package", "0", 200)
	rapl("epyc", "core", "0:0", 150)
	rapl("dies", "package_0_die_0", "0", 70)
	rapl("dies", "package_0_die_1", "1", 80)
	rapl("laptop", "psys", "1", 35)
	rapl("vm", "package", "0", 0)
	history.Add(`node_rapl_package_joules_total{instance="gone",path="/sys/class/powercap/intel-rapl:0"}`, promtest.Growing(90, 100, 400), promtest.Every(15, 2, 170))

	for zone, watts := range map[string]float64{"package": 140, "dram": 18, "core": 100, "psys": 230} {
		counter(fmt.Sprintf(`kepler_node_cpu_joules_total{instance="10.244.0.7:28282",node_name="kepler",zone=%[1]q,path="aggregated-%[1]s"}`, zone), watts)
		counter(fmt.Sprintf(`kepler_node_cpu_active_joules_total{node_name="kepler",zone=%q}`, zone), watts/2)
	}
	return history
}

func hosts(names ...string) []observe.Host {
	var all []observe.Host
	for _, name := range names {
		all = append(all, observe.Host{Name: name, Addresses: map[string][]string{"by-address": {"10.0.0.2"}}[name]})
	}
	return all
}

func TestEachSourceOnItsRealSeries(t *testing.T) {
	history := sensorHistory()
	prometheus := promtest.Holding(t, history)
	before, trial := history.At(95), observe.Window{Start: history.At(100), End: history.At(400)}

	for _, c := range []struct {
		asked, nodes, source string
		scope                record.PowerScope
		watts                float64
	}{
		{observe.AutoSensor, "bmc by-address", "ipmi", record.WholeMachine, 600},
		{observe.AutoSensor, "blinking", "ipmi", record.WholeMachine, 200},
		{"rapl", "bmc", "rapl", record.PackageAndDRAM, 140},
		{observe.AutoSensor, "dell", "redfish", record.WholeMachine, 166},
		{observe.AutoSensor, "bmc epyc", "rapl", record.CPUPackage, 320},
		{observe.AutoSensor, "dies", "rapl", record.CPUPackage, 150},
		{observe.AutoSensor, "laptop", "rapl", record.Platform, 35},
		{observe.AutoSensor, "kepler", "kepler", record.PackageAndDRAM, 158},
	} {
		measured := hosts(strings.Fields(c.nodes)...)
		meter, err := observe.FindMeter(t.Context(), prometheus, c.asked, measured, before)
		if err != nil || meter.Source != c.source || meter.Scope != c.scope {
			t.Errorf("%s: found %+v: %v", c.nodes, meter, err)
			continue
		}
		reading, err := observe.MeasurePower(t.Context(), prometheus, meter, measured, trial)
		if err != nil || math.Abs(reading.Watts-c.watts) > 1e-6 || len(reading.ByNode) != len(measured) {
			t.Errorf("%s: read %+v, not %g W: %v", c.nodes, reading, c.watts, err)
		}
	}

	for _, c := range []struct{ asked, nodes, says string }{
		{observe.AutoSensor, "vm", "node_rapl_package_joules_total for vm"},
		{observe.AutoSensor, "dell epyc", "idrac_power_control_consumed_watts for epyc"},
		{"ipmi", "bmc epyc", "ipmi_dcmi_power_consumption_watts for epyc"},
	} {
		_, err := observe.FindMeter(t.Context(), prometheus, c.asked, hosts(strings.Fields(c.nodes)...), before)
		if !errors.As(err, new(observe.NoSensor)) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", c.nodes, err)
		}
	}

	packages := record.Meter{Source: "rapl", Scope: record.CPUPackage}
	for node, says := range map[string]string{"gone": "less than half", "vm": "0 W", "dell": "no sample"} {
		reading, err := observe.MeasurePower(t.Context(), prometheus, packages, hosts("epyc", node), trial)
		if reading != nil || err == nil || !strings.Contains(err.Error(), "on "+node) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: a part passed for the whole: %+v, %v", node, reading, err)
		}
	}
}
