// Package sysfiles reads the small files of /sys and its cgroups, any of which a kernel may lack.
package sysfiles

import (
	"io/fs"
	"strconv"
	"strings"
)

// Tree is a file system that holds such files.
type Tree struct{ fs.FS }

// Text is empty for a file that can't be read.
func (t Tree) Text(name string) string {
	data, _ := fs.ReadFile(t.FS, name)
	return strings.TrimSpace(string(data))
}

// Number reads a file that holds one number.
func (t Tree) Number(name string) (number float64, found bool) {
	number, err := strconv.ParseFloat(t.Text(name), 64)
	return number, err == nil
}

// Counters reads a file such as cpu.stat, which has a name and a number on each line.
func (t Tree) Counters(name string) map[string]float64 {
	counters := map[string]float64{}
	for line := range strings.Lines(t.Text(name)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			counters[key] = number
		}
	}
	return counters
}
