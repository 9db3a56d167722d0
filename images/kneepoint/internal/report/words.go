package report

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// percentile names the SLA's, such as p99.
func percentile(run record.Result) string { return fmt.Sprintf("p%g", run.Plan.Load.SLA.Percentile) }

// counted is what the run's rates count: Requests, or Iterations.
func counted(run record.Result) string { return lo.Capitalize(run.Plan.Load.Unit()) + "s" }

// numbered names trials: "trial 3", "trials 1, 2 and 5", "trials 1 to 9".
func numbered(trials []record.Trial) string {
	const most = 12
	var names []string
	for i := 0; i < len(trials); i++ {
		last := i
		for last+1 < len(trials) && trials[last+1].Number == trials[last].Number+1 {
			last++
		}
		switch {
		case len(names) == most:
			names, i = append(names, fmt.Sprintf("%d more", len(trials)-i)), len(trials)
		case last-i >= 2:
			names, i = append(names, fmt.Sprintf("%d to %d", trials[i].Number, trials[last].Number)), last
		default:
			names = append(names, strconv.Itoa(trials[i].Number))
		}
	}
	return english.PluralWord(len(trials), "trial", "") + " " + english.WordSeries(names, "and")
}

// byRemark returns a sentence for each different remark, about the trials that share it.
func byRemark(trials []record.Trial, remarks func(record.Trial) []string, sentence func(remark, trials string) string) []string {
	var order []string
	sharing := map[string][]record.Trial{}
	for _, t := range trials {
		for _, remark := range remarks(t) {
			order = append(order, remark)
			sharing[remark] = append(sharing[remark], t)
		}
	}
	return lo.Map(lo.Uniq(order), func(remark string, _ int) string { return sentence(remark, numbered(sharing[remark])) })
}

// gaps gives the saved reasons why figures are absent.
func gaps(run record.Result, reasons func(record.Trial) []string) []page.Block {
	const most = 5
	sentences := byRemark(run.Trials, reasons, func(reason, trials string) string { return fmt.Sprintf("In %s: %s", trials, reason) })
	if len(sentences) > most {
		sentences = append(sentences[:most], fmt.Sprintf("result.json has %d more such remarks, under not_measured.", len(sentences)-most))
	}
	return lo.Map(sentences, func(sentence string, _ int) page.Block { return page.Note(sentence) })
}

func scaled(value *float64, unit float64) string {
	if value == nil {
		return page.Absent
	}
	return page.Number(*value / unit)
}
