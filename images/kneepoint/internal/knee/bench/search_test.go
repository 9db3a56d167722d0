// Package bench measures the searches against simulated servers, prints Markdown tables,
// and fails if the adaptive search misses a target. About 2.2 points of the sweep's error come from rounding down to its grid.
package bench

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"
)

var (
	searchesFlag = flag.Int("searches", 3600, "searches for each row that has a target; other rows get fewer")
	seedFlag     = flag.Uint64("seed", 1, "seed of the simulation")
	onlyFlag     = flag.String("only", "", "run only the sections whose title contains this")
)

func BenchmarkSearches(b *testing.B) {
	for b.Loop() {
		if err := run(*searchesFlag, *seedFlag, *onlyFlag); err != nil {
			b.Fatal(err)
		}
	}
}

func run(searches int, seed uint64, only string) error {
	var misses []error
	for _, section := range sections() {
		if strings.Contains(section.title, only) {
			misses = append(misses, section.run(searches/section.divisor, seed))
		}
	}
	if strings.Contains(studiesTitle, only) {
		misses = append(misses, runStudies(searches/studiesDivisor, seed))
	}
	err := errors.Join(misses...)
	if err == nil {
		fmt.Println("Every row meets its targets.")
	}
	return err
}

func (sec section) run(searches int, seed uint64) error {
	misses := make([]error, len(sec.scenarios))
	rows := parallel.Map(sec.scenarios, func(s scenario, i int) []string {
		f, err := measure(s, searches, seed)
		for _, target := range s.targets {
			err = errors.Join(err, target(s, f))
		}
		misses[i] = err
		return append([]string{s.name}, lo.Map(sec.columns, func(c column, _ int) string { return c.cell(s, f) })...)
	})
	printTable(fmt.Sprintf("%s (%d searches a row)", sec.title, searches), lo.Map(sec.columns, func(c column, _ int) string { return c.heading }), rows)
	return errors.Join(misses...)
}

func printTable(title string, headings []string, rows [][]string) {
	fmt.Printf("%s\n\n| Case | %s |\n|---|%s\n", title, strings.Join(headings, " | "), strings.Repeat("--:|", len(headings)))
	for _, row := range rows {
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
	fmt.Println()
}
