package compare

import (
	"encoding/csv"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
)

// savedForm is one file of a comparison, with the patterns that tell it from a user's own and find a gate's verdict in it.
// The patterns must match what every release has written.
type savedForm struct {
	format     Format
	name       string
	signature  *regexp.Regexp
	gateResult *regexp.Regexp
}

var savedForms = []savedForm{
	{
		HTML, "comparison.html",
		regexp.MustCompile(`<p class="kind">Kneepoint · Comparison</p>`), regexp.MustCompile(`>Gate: \w`),
	},
	{
		Markdown, "comparison.md",
		regexp.MustCompile(`(?s)\A## (Node benchmarks against .*\n### Scores\n|.*\n### Throughput\n.*\nFrom [^\n]*\.\n\z)`), regexp.MustCompile(`\*\*Gate: \w`),
	},
	{
		JSON, "comparison.json",
		regexp.MustCompile(`(?s)\A\{\n  "baseline": ".*\n  "systems": \[\n    \{\n      "name": [^\n]*\n      "file": `), regexp.MustCompile(`\n  "gate": \{`),
	},
	{
		CSV, "comparison.csv",
		regexp.MustCompile(`\Aname,(rps,.*,throughput_ratio|test,.*,ratio_low),`), nil,
	},
}

// Write saves comparison.html, .md, .json and .csv in a folder. They replace any earlier comparison, of whatever systems,
// so that a job can write each day's to one place, but never one of the inputs.
func Write(c Document, folder string, inputs ...outfile.Input) error {
	var files []outfile.File
	for _, form := range savedForms {
		path := filepath.Join(folder, form.name)
		if isInput(path, inputs) {
			return fmt.Errorf("won't replace %s: it is an input of this comparison. Choose another --out", path)
		}
		content, err := Render(c, form.format)
		if err != nil {
			return err
		}
		files = append(files, outfile.File{Path: path, Content: content, MayReplace: func(earlier string) error {
			if !form.signature.MatchString(earlier) {
				return errors.New("it is not a comparison as Kneepoint wrote it")
			}
			if form.format == CSV && wasEdited(earlier) {
				return errors.New("it has been edited since Kneepoint wrote it")
			}
			return nil
		}})
	}
	return outfile.Write(files...)
}

const checksumHeading = "checksum"

// checksum starts with a letter, so that a spreadsheet doesn't take it for a number.
func checksum(cells []string) string {
	return fmt.Sprintf("c%08x", crc32.ChecksumIEEE([]byte(strings.Join(cells, ","))))
}

// withChecksums ends each row with a checksum, by which --out knows a file that someone has since edited.
func withChecksums(rows [][]string) [][]string {
	rows[0] = append(rows[0], checksumHeading)
	for i, row := range rows[1:] {
		rows[i+1] = append(row, checksum(row))
	}
	return rows
}

// wasEdited can tell only if the file has checksums.
func wasEdited(text string) bool {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	return err != nil || slices.Contains(rows[0], checksumHeading) && slices.ContainsFunc(rows[1:], func(row []string) bool {
		return row[len(row)-1] != checksum(row[:len(row)-1])
	})
}

// WithdrawGate removes the files that hold an earlier comparison's gate, so that its verdict isn't taken for that of
// a comparison that gave none. The CSV file has no verdict, and keeps the earlier figures.
func WithdrawGate(folder string, inputs ...outfile.Input) (problems error) {
	for _, form := range savedForms {
		path := filepath.Join(folder, form.name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || form.gateResult == nil || isInput(path, inputs) {
			continue
		}
		if text, _ := textfile.Read(path); form.signature.MatchString(text) && form.gateResult.MatchString(text) {
			problems = errors.Join(problems, os.Remove(path))
		}
	}
	return problems
}

func isInput(path string, inputs []outfile.Input) bool {
	return slices.ContainsFunc(inputs, func(input outfile.Input) bool { return input.Is(path) })
}
