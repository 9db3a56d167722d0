package report

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"sync"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/record"
)

// signature finds the run's name in the footer with which every release ends a report, as Markdown or as HTML.
var signature = regexp.MustCompile(`(?m)(?:^|>)Run (\S+), measured by Kneepoint .*\n(?:</\w+>\n)*\z`)

// Files returns result.json, trials.csv, report.html report.md and any profiles for a folder. The run need not be complete.
func Files(folder string, run record.Saved) ([]outfile.File, error) {
	asJSON, jsonErr := record.JSON(run)
	asCSV, csvErr := CSV(run)
	laidOut := layoutOf(run).page()
	asHTML, htmlErr := laidOut.HTML()
	resultPath := filepath.Join(folder, "result.json")
	beside := sync.OnceValues(func() (record.Saved, error) {
		text, _ := textfile.Read(resultPath)
		return results.ParseAny([]byte(text))
	})

	ownReport := func(earlier string) error {
		const longestEnding = 4096
		switch signed := signature.FindStringSubmatch(earlier[max(0, len(earlier)-longestEnding):]); {
		case signed == nil:
			return errors.New("it is not a report as Kneepoint wrote it")
		case signed[1] != run.Common().Run && signed[1] != escape.Markdown(run.Common().Run):
			return fmt.Errorf("it is the report of another run, %q", signed[1])
		}
		return nil
	}
	ownTable := func(earlier string) error {
		if holdsCSV(run, earlier) {
			return nil
		}
		// Scores gain ratios and remarks as a run goes on, so the table may match only the result that was saved with it.
		if saved, err := beside(); err == nil && holdsCSV(saved, earlier) {
			return nil
		}
		return errors.New("it is not this run's table, or it has been edited")
	}
	var earlierProfile *record.Profile
	if saved, err := beside(); err == nil {
		earlierProfile = saved.Common().Profile
	}
	return append([]outfile.File{
		{Path: resultPath, Content: asJSON, MayReplace: func(text string) error { return results.MayReplaceJSON(run, text) }},
		{Path: filepath.Join(folder, layoutOf(run).csvName), Content: asCSV, MayReplace: ownTable},
		{Path: filepath.Join(folder, "report.html"), Content: asHTML, MayReplace: ownReport},
		{Path: filepath.Join(folder, "report.md"), Content: asComment(laidOut), MayReplace: ownReport},
	}, profileFiles(folder, run.Common(), earlierProfile)...), errors.Join(jsonErr, csvErr, htmlErr)
}
