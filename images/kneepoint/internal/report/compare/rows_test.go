package compare_test

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// forms all end with one system: 18,000/s at 1,500 ms, on 3 servers that draw 1,290.7 W and cost 1.536 an hour.
var forms = map[string]string{
	"plain":               "name,rps,p99_ms,watts,price_per_hour,servers\nm6i.4xlarge,18000,1500,1290.7,1.536,3",
	"a spreadsheet's":     "Q3 bids,,\n\nSystem,Throughput (RPS),P99 (s),Power (kW),Price per hour ($),Nodes,\nm6i.4xlarge,\"18,000\",1.5,1.2907,$1.536,3,\nTotal,18000,,,,3\n",
	"decimal commas":      "name;rps;p99_ms;watts;price_per_hour;servers\nm6i.4xlarge;18.000;1.500;1.290,7;1,536 €;3\n",
	"units in cells":      "name\trps\tp99\twatts\tprice_per_hour\tservers\nm6i.4xlarge\t18k rps\t1.5s\t1290.7 W\tUSD 1.536/h\t3.0\n",
	"Markdown":            "| name | rps | p99 ms | watts | price/hour | servers |\n|---|--:|--:|--:|--:|--:|\n| m6i.4xlarge | 18 000 | 1500 | 1290.7 | 1.536 | 3 |\n",
	"names like a total":  "name,rps,p99_ms,watts,price_per_hour,servers\nmax boost,1,,,,\n#2,1,n/a,-,,\nm6i.4xlarge,18000,1500,1290.7,1.536,3",
	"names like a number": "name;rps;p99_ms;watts;price_per_hour;servers\n1,5;1;;;;\nm6i.4xlarge;18000;1500;1290.7;1.536;3",
}

func TestRowsAsPeopleSaveThem(t *testing.T) {
	for name, text := range forms {
		systems, err := compare.Read("file", text, units.Either)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		s := systems[len(systems)-1]
		if s.Name != "m6i.4xlarge" || s.Servers != 3 || (name == "names like a total" && len(systems) != 3) {
			t.Errorf("%s: got %+v", name, systems)
		}
		for want, got := range map[float64]*float64{18000: &s.Knee.RPS, 1500: s.AtKnee.P99MS, 1290.7: &s.Power.Watts, 1.536: s.PricePerHour} {
			wantFigure(t, name, got, want)
		}
	}
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	wantWords(t, must(t, usual, "name,rps,severs\na,1,3\nb,,\nAverage,1,3"), "not read: severs", "Line 3 was skipped as a comment or a total: b", "Line 4")
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                     "file1: the file is empty",
		"hello\n":                                 "columns name and rps",
		"name,rps\n":                              "no systems under the header",
		"rate,p99_ms\n100,5\n":                    "kneepoint analyze",
		"name,speed\na,5\n":                       "no column is named rps",
		"name,rps,RPS\na,5,5\n":                   "mean the same",
		"name,rps\n,5\n":                          `line 2, column "name"`,
		"name,rps,watts\na,,5\n":                  `line 2, column "rps": the value is empty`,
		"name,rps\na,0\n":                         "must be above 0",
		"name,rps\na,1e300\n":                     "is not from",
		"name,rps\na,18,000\n":                    "line 2 has 3 cells",
		"name;rps\na;18,000\n":                    "--decimal point",
		"name,rps\na,1\nb,2\na,3\n":               `lines 2 and 4 are both "a"`,
		"name,rps,watts\na,1,0\n":                 `column "watts": must be above 0`,
		"name,rps,watts\na,1,5 hp\n":              "unknown unit",
		"name,rps,watts\na,1,#REF!\n":             "not a number",
		"name,rps,p99\na,1,5\n":                   "has no unit",
		"name,rps,servers\na,1,1.5\n":             "not a whole number",
		"name,rps,price_per_hour\na,1,-$5\n":      "negative",
		"name,rps,price_per_hour\na,1,$5/month\n": "not a number",
		"name,rps,price_per_hour\na,1,$5\nb,1,€5": "one currency",
		"name,rps,rps_low\na,10,9\n":              "both rps_low and rps_high",
		"name,rps,watts,power_scope\na,1,5,cpu\n": "want machine",
		`{"schema_version":1,"knee":{"rps":0}}`:   "damaged",
		`{"systems":[]}`:                          "no schema_version",
	} {
		if _, err := try(t, usual, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzCompare(f *testing.F) {
	for _, text := range forms {
		f.Add(text)
	}
	f.Add("name,rps,watts,price_per_hour,servers,units_per_server,bound\na,1e-9,1e15,1e-9,2000000000,1e-9,\nb,1e15,1e-9,1e15,1,1e15,\nb,5,5,5,2,,below")
	f.Add(`{"schema_version":1,"knee":{"rps":5,"bound":"exact"},"trials":[{"rate":5,"verdict":"pass"}]}`)
	options := with(func(o *compare.Options) { o.TargetRPS = 1000 })
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := try(t, options, text); err == nil {
			if figures := render(t, c, compare.JSON); !strings.Contains(render(t, c, compare.Text), "THROUGHPUT") {
				t.Errorf("%q gave %s", text, figures)
			}
		}
	})
}
