// Package bench measures the searches against simulated servers, prints Markdown tables,
// and fails if the adaptive search misses a target. About 2.2 points of the sweep's error come from rounding down to its grid.
package bench

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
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
	checked := 0
	for _, section := range sections() {
		if !strings.Contains(section.title, only) {
			continue
		}
		fmt.Printf("%s (%d searches a row)\n\n", section.title, searches/section.divisor)
		fmt.Println("| Case | Trials | Load s | Without aborts s | Bias % | RMS error % | Half-width % | Coverage % | Worst curve % | Safe rate passes % | Bounds |")
		fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
		for _, s := range section.scenarios {
			f, err := measure(s, searches/section.divisor, seed)
			if err != nil {
				return err
			}
			printRow(s.name, f)
			if s.target != nil {
				checked++
				for _, miss := range s.target.misses(f) {
					misses = append(misses, fmt.Errorf("missed a target: %s: %s", s.name, miss))
				}
			}
		}
		fmt.Println()
	}
	if checked > 0 && len(misses) == 0 {
		fmt.Printf("All %d rows with targets meet them.\n", checked)
	}
	return errors.Join(misses...)
}

func printRow(name string, f figures) {
	safe := ""
	if !math.IsNaN(f.safePasses) {
		safe = fmt.Sprintf("%.0f", 100*f.safePasses)
	}
	fmt.Printf("| %s | %.1f | %.0f | %.0f | %+.2f | %.2f | %.2f | %.1f | %.1f | %s | %d |\n",
		name, f.trials, f.loadS, f.fullLoadS, 100*f.bias, 100*f.rms, 100*f.halfWidth, 100*f.coverage, 100*f.leastCoverage, safe, f.bounds)
}
