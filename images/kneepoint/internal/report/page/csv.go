package page

import (
	"bytes"
	"encoding/csv"
	"strconv"
)

// CSV encodes rows. Cells of text must have been through escape.Cell, so that no spreadsheet takes one for a formula.
func CSV(rows [][]string) ([]byte, error) {
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(rows)
	return out.Bytes(), err
}

// NumberCell returns a function that writes a figure as strconv.FormatFloat does, and leaves an unknown one empty.
func NumberCell(format byte, precision int) func(*float64) string {
	return func(value *float64) string {
		if value == nil {
			return ""
		}
		return strconv.FormatFloat(*value, format, precision, 64)
	}
}
